// How assembly writes each opcode. LLVM keeps that only as code, so each opcode is printed with
// one operand changed at a time, to see which place in the text that operand has.
#include "common.h"

#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/TargetRegistry.h"


#include <map>

using namespace llvm;

namespace {

/// One processor of each family, in the order of `Family` in gpu.rs.
const char *const FAMILIES[] = {"gfx600",  "gfx700",  "gfx803",  "gfx906", "gfx908",
                                "gfx90a",  "gfx942",  "gfx950",  "gfx1010", "gfx1030",
                                "gfx1100", "gfx1201", "gfx1250"};

/// The words after the operands that tell one opcode from another of the same mnemonic.
const char *const MARKERS[] = {"offen", "idxen", "addr64", "lds"};

struct Printed {
  std::string mnemonic;
  std::vector<std::string> places;
  std::string markers;
};

Printed print(MCInstPrinter &printer, const MCInst &instruction, const MCSubtargetInfo &subtarget) {
  std::string text;
  raw_string_ostream out(text);
  printer.printInst(&instruction, 0, "", subtarget, out);
  for (size_t start; (start = text.find("/*")) != std::string::npos;)
    text.erase(start, text.find("*/", start) + 2 - start);

  Printed printed;
  std::string word;
  int depth = 0;
  bool isList = false, startsPlace = true;
  auto endWord = [&] {
    if (printed.mnemonic.empty())
      printed.mnemonic = word;
    else if (StringRef(word).starts_with("v_dual_"))
      printed.mnemonic += "::" + word, startsPlace = true;
    else if (is_contained(MARKERS, word))
      printed.markers += " " + word;
    else if (!word.empty() && std::exchange(startsPlace, false))
      printed.places.push_back(word);
    word.clear();
  };
  for (char character : text + " ") {
    // The registers of an image's address list are operands of their own.
    if (depth == 0 && character == (isList ? ']' : '[') && (isList || word.empty())) {
      isList = !isList;
      continue;
    }
    depth += (character == '(' || character == '[') - (character == ')' || character == ']');
    if (depth > 0 || !(isSpace(character) || character == ','))
      word += character;
    else
      endWord();
    // An export's target has no comma after it.
    startsPlace |= depth == 0 && (character == ',' || (printed.places.size() == 1 &&
                                                       StringRef(printed.mnemonic).starts_with("exp")));
  }
  return printed;
}

/// The places of an encoding, each as an operand's index, `off`, or `-` for a fixed word.
std::string describe(MCInstPrinter &printer, const TargetSubtargetInfo &subtarget,
                     unsigned encoding, unsigned operands, Printed &plain) {
  const MCInstrDesc &description = subtarget.getInstrInfo()->get(encoding);
  MCInst example = exampleOf(encoding, subtarget, 0), other = exampleOf(encoding, subtarget, 1);
  // An export prints only the sources that its last operand enables.
  if (subtarget.getInstrInfo()->getName(encoding).starts_with("EXP"))
    example.getOperand(example.size() - 1).setImm(15);
  plain = print(printer, example, subtarget);

  std::vector<std::string> places;
  for (const std::string &word : plain.places)
    places.push_back(word == "off" ? "off" : "-");
  // Registers first, since a modifier changes how its register is printed.
  for (bool wantsRegister : {true, false})
    for (unsigned index = 0; index < std::min(operands, description.getNumOperands()); ++index) {
      if (example.getOperand(index).isReg() != wantsRegister)
        continue;
      MCInst changed = example;
      changed.getOperand(index) = other.getOperand(index);
      for (auto [place, before, after] : zip(places, plain.places, print(printer, changed, subtarget).places))
        if (place == "-" && before != after) {
          place = std::to_string(index);
          break;
        }
    }
  return join(places, " ");
}

} // namespace

void writeSyntax(const TargetMachine &machine, const std::vector<Subtarget> &subtargets) {
  const MCInstrInfo &info = *machine.getMCInstrInfo();
  std::unique_ptr<MCInstPrinter> printer(machine.getTarget().createMCInstPrinter(
      machine.getTargetTriple(), 0, *machine.getMCAsmInfo(), info, *machine.getMCRegisterInfo()));

  std::vector<unsigned> opcodes;
  for (unsigned opcode = 0; opcode < info.getNumOpcodes(); ++opcode)
    if (appearsInMir(info, opcode))
      opcodes.push_back(opcode);

  // By mnemonic, then by what tells the rows apart: the opcode, its layout and its families.
  struct Row {
    unsigned opcode;
    std::string layout;
    unsigned families;
  };
  std::map<std::string, std::map<std::string, Row>> rows;
  for (auto [family, gpu] : enumerate(FAMILIES)) {
    const auto &subtarget = *find_if(subtargets, [&, gpu = gpu](auto &each) { return each.gpu == gpu; })->info;
    // Several pseudos can share an encoding, and the one with the shortest name is the plain one.
    std::map<int, unsigned> plainest;
    for (unsigned opcode : opcodes) {
      int encoding = encodingOf(opcode, subtarget);
      if (encoding < 0 || info.get(encoding).isPseudo() || info.get(encoding).getSize() == 0)
        continue;
      auto [known, isNew] = plainest.emplace(encoding, opcode);
      if (info.getName(opcode).size() < info.getName(known->second).size())
        known->second = opcode;
    }
    for (auto [encoding, opcode] : plainest) {
      Printed plain;
      unsigned operands = info.get(opcode).getNumOperands();
      std::string places = describe(*printer, subtarget, encoding, operands, plain);
      StringRef stem = plain.mnemonic;
      stem.consume_back("_dpp") || stem.consume_back("_sdwa");
      stem.consume_back("_e32") || stem.consume_back("_e64");
      std::string layout = plain.mnemonic.substr(stem.size()) + " | " + places + " |" + plain.markers;
      // Image opcodes differ in the sizes of their operands, which the text gives anyway.
      bool isImage = stem.starts_with("image_");
      std::string key = layout + (isImage ? std::to_string(info.get(opcode).getNumDefs()) : info.getName(opcode).str());
      if (!stem.empty())
        rows[stem.str()].emplace(key, Row{opcode, layout, 0}).first->second.families |= 1 << family;
    }
  }

  auto out = createDataFile(
      "syntax.txt", "# A mnemonic, an opcode, a bit for each family that has it, and its suffix |\n"
                    "# the operand at each place of the text | words that must follow.\n");
  for (const auto &[mnemonic, ofMnemonic] : rows)
    for (const auto &[key, row] : ofMnemonic)
      out << mnemonic << ' ' << info.getName(row.opcode).str() << ' ' << row.families << ' '
          << row.layout << '\n';
}
