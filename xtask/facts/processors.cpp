// Which processors have an opcode. LLVM's opcode map only knows encoding families, so the opcode
// is also encoded, and the processor's disassembler has to give the same mnemonic back.
#include "common.h"

#include "llvm/MC/MCCodeEmitter.h"
#include "llvm/MC/MCContext.h"
#include "llvm/MC/MCDisassembler/MCDisassembler.h"
#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/TargetRegistry.h"

#include <set>

using namespace llvm;

namespace llvm {
// LLVM installs no header for the target's own classes.
class SIInstrInfo {
public:
  int pseudoToMCOpcode(int opcode) const;
};
} // namespace llvm

int encodingOf(unsigned opcode, const TargetSubtargetInfo &subtarget) {
  return reinterpret_cast<const SIInstrInfo *>(subtarget.getInstrInfo())->pseudoToMCOpcode(opcode);
}

MCInst exampleOf(unsigned opcode, const TargetSubtargetInfo &subtarget, unsigned variant) {
  const auto &opcodes = *subtarget.getInstrInfo();
  const auto &registers = *subtarget.getRegisterInfo();
  MCInst instruction;
  instruction.setOpcode(opcode);
  for (const MCOperandInfo &operand : opcodes.get(opcode).operands()) {
    int classNumber = opcodes.getOpRegClassID(operand);
    if (classNumber < 0) {
      instruction.addOperand(MCOperand::createImm(variant));
      continue;
    }
    auto members = registers.getRegClass(classNumber)->getRegisters();
    auto numbered = find_if(members, [&](MCPhysReg member) {
      return StringRef(registers.getName(member)).contains("GPR");
    });
    size_t first = numbered == members.end() ? 0 : numbered - members.begin();
    instruction.addOperand(MCOperand::createReg(members[(first + variant) % members.size()]));
  }
  return instruction;
}

namespace {

class RoundTrip {
  const TargetSubtargetInfo &subtarget;
  const TargetInstrInfo &opcodes;
  MCContext context;
  std::unique_ptr<MCCodeEmitter> encoder;
  std::unique_ptr<MCDisassembler> decoder;
  std::unique_ptr<MCInstPrinter> printer;

  StringRef mnemonic(const MCInst &instruction) const {
    return StringRef(printer->getMnemonic(instruction).first).split(' ').first;
  }

public:
  RoundTrip(const TargetMachine &machine, const TargetSubtargetInfo &subtarget)
      : subtarget(subtarget), opcodes(*subtarget.getInstrInfo()),
        context(machine.getTargetTriple(), machine.getMCAsmInfo(), machine.getMCRegisterInfo(),
                &subtarget),
        encoder(machine.getTarget().createMCCodeEmitter(opcodes, context)),
        decoder(machine.getTarget().createMCDisassembler(subtarget, context)),
        printer(machine.getTarget().createMCInstPrinter(machine.getTargetTriple(), 0,
                                                        *machine.getMCAsmInfo(), opcodes,
                                                        *machine.getMCRegisterInfo())) {}

  bool succeeds(unsigned opcode) const {
    MCInst written = exampleOf(opcode, subtarget, 0), read;
    SmallString<32> bytes;
    SmallVector<MCFixup> fixups;
    encoder->encodeInstruction(written, bytes, fixups, subtarget);
    uint64_t size;
    return decoder->getInstruction(read, size, arrayRefFromStringRef(bytes), 0, nulls()) &&
           mnemonic(read) == mnemonic(written);
  }
};

/// LLVM has no disassembler for GFX6 and GFX7.
bool canDisassemble(const TargetSubtargetInfo &subtarget) {
  return subtarget.checkFeatures("+gfx8-insts");
}

} // namespace

std::vector<Availability> findProcessors(const TargetMachine &machine,
                                         const std::vector<Subtarget> &subtargets,
                                         const std::vector<unsigned> &opcodes) {
  struct Candidate {
    const Subtarget *subtarget;
    int encoding;
    bool refused;
  };
  std::vector<std::vector<Candidate>> candidates(opcodes.size());
  std::set<int> decodedSomewhere;
  for (const Subtarget &subtarget : subtargets) {
    const TargetInstrInfo *info = subtarget.info->getInstrInfo();
    std::optional<RoundTrip> roundTrip;
    if (canDisassemble(*subtarget.info))
      roundTrip.emplace(machine, *subtarget.info);
    for (auto [index, opcode] : enumerate(opcodes)) {
      int encoding = encodingOf(opcode, *subtarget.info);
      if (encoding < 0)
        continue;
      const MCInstrDesc &description = info->get(encoding);
      bool tried = roundTrip && !description.isPseudo() && description.getSize() > 0;
      bool decoded = tried && roundTrip->succeeds(encoding);
      if (decoded)
        decodedSomewhere.insert(encoding);
      candidates[index].push_back({&subtarget, encoding, tried && !decoded});
    }
  }

  std::vector<Availability> lists;
  for (const auto &ofOpcode : candidates) {
    std::set<std::string> processors, wholeFamilies;
    for (const Candidate &candidate : ofOpcode) {
      wholeFamilies.insert(" " + candidate.subtarget->gpu);
      // An encoding that no processor decodes says more about our example than about processors.
      if (!candidate.refused || !decodedSomewhere.count(candidate.encoding))
        processors.insert(" " + candidate.subtarget->gpu);
    }
    lists.push_back({join(processors, ""), join(wholeFamilies, "")});
  }
  return lists;
}
