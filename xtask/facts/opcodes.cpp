// Opcodes: their flags, operands, implicit registers and related opcodes.
#include "common.h"

#include "llvm/Support/Regex.h"

#include <map>

using namespace llvm;

// LLVM installs no header for these, but its static libraries export them.
namespace llvm::AMDGPU {
enum class OpName : uint8_t;
OpName getOperandIdxName(uint16_t opcode, int16_t index);
int getCommuteRev(uint16_t), getCommuteOrig(uint16_t), getVOPe32(uint16_t), getVOPe64(uint16_t);
int getMFMAEarlyClobberOp(uint16_t), getMFMASrcCVDstAGPROp(uint16_t);
unsigned mapWMMA2AddrTo3AddrOpcode(unsigned), mapWMMA3AddrTo2AddrOpcode(unsigned);
bool getMAIIsDGEMM(unsigned), getMAIIsGFX940XDL(unsigned), getWMMAIsXDL(unsigned);
} // namespace llvm::AMDGPU

namespace {

const std::pair<unsigned, const char *> GENERAL_FLAGS[] = {
    {MCID::PreISelOpcode, "GENERIC"}, {MCID::Variadic, "VARIADIC"}, {MCID::Branch, "BRANCH"},
    {MCID::IndirectBranch, "INDIRECT_BRANCH"}, {MCID::Barrier, "BARRIER"},
    {MCID::Terminator, "TERMINATOR"}, {MCID::Return, "RETURN"}, {MCID::Call, "CALL"},
    {MCID::Meta, "META"}, {MCID::MayLoad, "MAY_LOAD"}, {MCID::MayStore, "MAY_STORE"},
    {MCID::UnmodeledSideEffects, "SIDE_EFFECTS"}, {MCID::Commutable, "COMMUTABLE"},
    {MCID::MoveImm, "MOVE_IMMEDIATE"}, {MCID::Rematerializable, "REMATERIALIZABLE"},
    {MCID::Convergent, "CONVERGENT"}, {MCID::ConvertibleTo3Addr, "CONVERTIBLE_TO_THREE_ADDRESS"},
    {MCID::MayRaiseFPException, "MAY_RAISE_FP_EXCEPTION"}, {MCID::MoveReg, "MOVE_REGISTER"}};

/// By their bit in TSFlags.
const std::pair<unsigned, const char *> TARGET_FLAGS[] = {
    {0, "SALU"}, {1, "VALU"}, {2, "SOP1"}, {3, "SOP2"}, {4, "SOPC"}, {5, "SOPK"}, {6, "SOPP"},
    {7, "VOP1"}, {8, "VOP2"}, {9, "VOPC"}, {10, "VOP3"}, {12, "VOP3P"}, {13, "VINTRP"},
    {14, "SDWA"}, {15, "DPP"}, {16, "TRANS"}, {17, "MUBUF"}, {18, "MTBUF"}, {19, "SMEM"},
    {20, "MIMG"}, {21, "VIMAGE"}, {22, "VSAMPLE"}, {23, "EXP"}, {24, "FLAT"}, {25, "DS"},
    {26, "SPILL"}, {28, "LDSDIR"}, {29, "VINTERP"}, {34, "LGKM_COUNT"}, {42, "VOP3_OPSEL"},
    {49, "PACKED"}, {51, "FLAT_GLOBAL"}, {53, "FP_ATOMIC"}, {54, "MAI"}, {55, "DOT"},
    {56, "FLAT_SCRATCH"}, {57, "ATOMIC"}, {58, "ATOMIC"}, {59, "WMMA"},
    {60, "TIED_SOURCE_NOT_READ"}, {62, "GWS"}, {63, "SWMMAC"}};

/// By MCOperandInfo::OperandType.
const char *const OPERAND_TYPES[] = {
    "Unknown", "Immediate", "Register", "Unknown", "Block", "Unknown", "Generic", "Generic",
    "Generic", "Generic", "Generic", "Generic", "Immediate", "Source(I32)", "Source(I64)",
    "Source(I16)", "Source(F32)", "Source(F64)", "Source(Bf16)", "Source(F16)", "Source(V2Bf16)",
    "Source(V2F16)", "Source(V2F16)", "Source(V2I16)", "LiteralSource(V2F16)", "Source(V2I32)",
    "Source(V2F32)", "InlineSource(I16)", "InlineSource(I32)", "InlineSource(I64)",
    "InlineSource(Bf16)", "InlineSource(F16)", "InlineSource(F32)", "InlineSource(F64)",
    "InlineSource(V2I16)", "InlineSource(V2Bf16)", "InlineSource(V2F16)", "InlineSource(I32)",
    "Literal(I32)", "Literal(I16)", "Literal(I64)", "InlineSource(I32)", "InlineSource(F32)",
    "InlineSource(F64)", "InlineSource(I64)", "Modifiers", "Register"};

/// LLVM numbers operand names without saying which is which, so these opcodes teach us.
const std::map<StringRef, StringRef> NAMED_EXAMPLES = {
    {"V_FMA_F32_e64", "Vdst Src0Modifiers Src0 Src1Modifiers Src1 Src2Modifiers Src2 Clamp Omod"},
    {"V_DOT2_F32_BF16", "- - - - - - - - OpSel OpSelHi NegLo NegHi"},
    {"V_ADDC_U32_sdwa", "- - - - - - DstSel DstUnused Src0Sel Src1Sel"},
    {"V_ADD3_U32_e64_dpp", "- Old - - - DppCtrl RowMask BankMask BoundCtrl"},
    {"V_MFMA_F32_16X16X16BF16_1K_e64", "- - - - Cbsz Abid Blgp"},
    {"V_MFMA_SCALE_F32_16X16X128_F8F6F4_f4_f4_e64", "- - - - - - ScaleSrc0 ScaleSrc1"},
    {"V_CVT_F16_BF8_e64", "- - - ByteSel"},
    {"V_BITOP3_B16_e64", "- - - - - - - Bitop3"},
    {"V_PERMLANE16_SWAP_B32_e64", "- Src0Out VdstIn - Fi"},
    {"V_INTERP_P10_F16_F32_inreg_fake16", "- - - - - - - - - Waitexp"},
    {"BUFFER_ATOMIC_ADD_ADDR64_RTN", "Vdata VdataIn Vaddr Srsrc Soffset Offset Cpol"},
    {"CLUSTER_LOAD_ASYNC_TO_LDS_B128_SADDR", "- Saddr"},
    {"DS_BVH_STACK_PUSH8_POP1_RTN_B32", "- Addr - Data0 Data1"},
    {"DS_READ2ST64_B32", "- - Offset0 Offset1 Gds"},
    {"DS_DIRECT_LOAD", "- Waitvdst Waitvsrc"},
    {"EXP", "Tgt - - - Src3"},
    {"SI_SPILL_S1024_RESTORE", "Data"},
    {"S_ADDK_I32", "Sdst - Simm16"},
    {"S_ATC_PROBE_BUFFER_IMM", "Sdata Sbase"},
    {"S_FMAAK_F32", "- - - Imm"},
    {"IMAGE_SAMPLE_V4_V2_nsa_gfx10", "- Vaddr0 Vaddr1 - Ssamp Dmask"},
    {"IMAGE_SAMPLE_V4_V2_gfx12", "- - - Rsrc Samp"}};

/// Numbers lines in the order in which they first occur, and writes each once.
class Table {
  std::ofstream file;
  std::map<std::string, size_t> numbers;

public:
  Table(const std::string &name, const char *description)
      : file(createDataFile(name, description)) {}

  std::string number(const std::string &line) {
    auto [entry, isNew] = numbers.emplace(line, numbers.size());
    if (isNew)
      file << entry->second << line << '\n';
    return " " + std::to_string(entry->second);
  }
};

std::map<AMDGPU::OpName, std::string> learnOperandNames(const MCInstrInfo &info) {
  std::map<AMDGPU::OpName, std::string> names;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
    if (auto example = NAMED_EXAMPLES.find(info.getName(opcode)); example != NAMED_EXAMPLES.end()) {
      int16_t index = 0;
      for (StringRef name : split(example->second, ' ')) {
        if (name != "-")
          names[AMDGPU::getOperandIdxName(opcode, index)] = name.str();
        ++index;
      }
    }
  return names;
}

std::string describeKind(const MCInstrDesc &description, const TargetRegisterInfo &registers) {
  unsigned opcode = description.getOpcode();
  std::string line = " " + std::to_string(description.getNumDefs()) + " |";
  auto flag = [&](bool isSet, const char *name) { line += isSet ? std::string(" ") + name : ""; };
  flag(!isTargetSpecificOpcode(opcode), "TARGET_INDEPENDENT");
  for (auto [bit, name] : GENERAL_FLAGS)
    flag(description.getFlags() >> bit & 1, name);
  for (auto [bit, name] : TARGET_FLAGS)
    flag(description.TSFlags >> bit & 1, name);
  flag(AMDGPU::getMAIIsDGEMM(opcode), "DGEMM");
  flag(AMDGPU::getMAIIsGFX940XDL(opcode), "GFX940_XDL");
  flag(AMDGPU::getWMMAIsXDL(opcode), "WMMA_XDL");
  for (auto implicit : {description.implicit_defs(), description.implicit_uses()}) {
    line += " |";
    for (MCPhysReg member : implicit)
      line += " " + StringRef(registers.getName(member)).lower();
  }
  return line;
}

/// The part of an operand's line after its name.
std::string describeOperand(const MCInstrDesc &description, unsigned index, unsigned modes,
                            const TargetSubtargetInfo &subtarget) {
  const MCOperandInfo &operand = description.operands()[index];
  int tie = description.getOperandConstraint(index, MCOI::TIED_TO);
  bool clobbers = description.getOperandConstraint(index, MCOI::EARLY_CLOBBER) >= 0;
  std::string line = std::string(" ") + OPERAND_TYPES[operand.OperandType] + " " +
                     (tie < 0 ? "-" : std::to_string(tie)) + (clobbers ? " early-clobber" : " -");
  const MCInstrInfo &info = *subtarget.getInstrInfo();
  const auto &registers = *subtarget.getRegisterInfo();
  for (unsigned mode = 0; mode < (operand.isLookupRegClassByHwMode() ? modes : 1); ++mode) {
    int id = info.getOpRegClassID(operand, mode);
    StringRef name = id < 0 ? "-" : registers.getRegClassName(registers.getRegClass(id));
    line += " " + name.lower();
  }
  return line;
}

std::string describeRelatives(const MCInstrInfo &info, unsigned opcode) {
  const std::pair<const char *, int> relatives[] = {
      {"reversed", AMDGPU::getCommuteRev(opcode)},
      {"reversed", AMDGPU::getCommuteOrig(opcode)},
      {"e32", AMDGPU::getVOPe32(opcode)},
      {"e64", AMDGPU::getVOPe64(opcode)},
      {"untied", AMDGPU::getMFMAEarlyClobberOp(opcode)},
      {"untied", AMDGPU::mapWMMA2AddrTo3AddrOpcode(opcode)},
      {"tied", AMDGPU::mapWMMA3AddrTo2AddrOpcode(opcode)},
      {"agpr", AMDGPU::getMFMASrcCVDstAGPROp(opcode)}};
  std::string line;
  for (auto [relation, other] : relatives)
    if (other >= 0 && unsigned(other) < info.getNumOpcodes() && unsigned(other) != opcode &&
        appearsInMir(info, other))
      line += std::string(" ") + relation + "=" + info.getName(other).str();
  return line;
}

} // namespace

/// Encodings for one family of processors are left out, except those that MIR names.
bool appearsInMir(const MCInstrInfo &info, unsigned opcode) {
  static const Regex family("_(gfx[0-9]+a?|vi|si|ci)(_|$)");
  StringRef name = info.getName(opcode);
  return info.get(opcode).isPseudo() || name.starts_with("IMAGE_") ||
         name.starts_with("V_DUAL_") || !family.match(name);
}

void writeOpcodes(const TargetMachine &machine, const std::vector<Subtarget> &subtargets) {
  auto out = createDataFile(
      "opcodes.txt", "# A name; its numbers in opcode-kinds.txt, operand-lists.txt and\n"
                     "# processor-sets.txt (those that have it, then those whose encoding family\n"
                     "# does); and related opcodes.\n");
  Table kinds("opcode-kinds.txt",
              "# number explicit-defs | flags | implicit defs | implicit uses\n");
  Table operands("operands.txt", "# number name type tied-to early-clobber, then the class,\n"
                                 "# or one class for each hardware mode.\n");
  Table operandLists("operand-lists.txt", "# A number, then numbers in operands.txt.\n");
  Table processorSets("processor-sets.txt", "# A number, then processors.\n");

  const TargetSubtargetInfo &any = *subtargets[0].info;
  const MCInstrInfo &info = *any.getInstrInfo();
  unsigned modes = 0;
  for (const Subtarget &subtarget : subtargets)
    modes = std::max(modes, subtarget.hardwareMode() + 1);
  std::vector<unsigned> opcodes;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
    if (appearsInMir(info, opcode))
      opcodes.push_back(opcode);
  auto names = learnOperandNames(info);

  for (auto [opcode, available] : zip(opcodes, findProcessors(machine, subtargets, opcodes))) {
    const MCInstrDesc &description = info.get(opcode);
    std::string list;
    for (unsigned index = 0; index < description.getNumOperands(); ++index) {
      auto name = names.find(AMDGPU::getOperandIdxName(opcode, index));
      list += operands.number(" " + (name == names.end() ? "-" : name->second) +
                              describeOperand(description, index, modes, any));
    }
    out << info.getName(opcode).str()
        << kinds.number(describeKind(description, *any.getRegisterInfo()))
        << operandLists.number(list) << processorSets.number(available.processors)
        << processorSets.number(available.wholeFamilies) << describeRelatives(info, opcode) << '\n';
  }
}
