// Register classes, sub-register indices and call-preserved masks.
#include "common.h"

#include <map>
#include <set>

using namespace llvm;

/// Writes registers as runs such as `vgpr0..252/2x4`, and those without a number by name.
static void writeRuns(std::ostream &out, const TargetRegisterInfo &info,
                      const std::vector<MCRegister> &registers) {
  std::map<std::pair<std::string, std::string>, std::set<unsigned>> firstsByFileAndWidth;
  for (MCRegister member : registers) {
    std::string name = StringRef(info.getName(member)).lower();
    StringRef file = StringRef(name).take_front(4), rest = StringRef(name).substr(4);
    unsigned first;
    if (!is_contained({"sgpr", "vgpr", "agpr", "ttmp"}, file) || rest.consumeInteger(10, first)) {
      out << ' ' << name;
      continue;
    }
    bool isHalf = rest == "_lo16" || rest == "_hi16";
    std::string width = isHalf ? rest.str() : "x" + std::to_string(StringRef(name).count(file));
    firstsByFileAndWidth[{file.str(), width}].insert(first);
  }
  for (const auto &[key, set] : firstsByFileAndWidth) {
    std::vector<unsigned> firsts(set.begin(), set.end());
    for (size_t start = 0, end; start < firsts.size(); start = end) {
      unsigned step = start + 1 < firsts.size() ? firsts[start + 1] - firsts[start] : 1;
      for (end = start + 1; end < firsts.size() && firsts[end] - firsts[end - 1] == step;)
        ++end;
      out << ' ' << key.first << firsts[start] << ".." << firsts[end - 1] << '/' << step
          << key.second;
    }
  }
}

void writeRegisterClasses(const TargetRegisterInfo &info) {
  auto out = createDataFile(
      "register-classes.txt",
      "# number name bits allocatable|reserved | members | numbers of its direct sub-classes\n"
      "# vgpr0..252/2x4 is every tuple of 4 VGPRs that starts at 0, 2, ... 252.\n"
      "# A class comes before its sub-classes.\n");
  for (const TargetRegisterClass *current : info.regclasses()) {
    out << current->getID() << ' ' << StringRef(info.getRegClassName(current)).lower() << ' '
        << info.getRegSizeInBits(*current).getFixedValue()
        << (current->isAllocatable() ? " allocatable |" : " reserved |");
    writeRuns(out, info, {current->begin(), current->end()});
    out << " |";
    std::vector<const TargetRegisterClass *> direct;
    for (const TargetRegisterClass *sub : info.regclasses())
      if (current->hasSubClass(sub) &&
          none_of(direct, [&](auto *listed) { return listed->hasSubClass(sub); })) {
        direct.push_back(sub);
        out << ' ' << sub->getID();
      }
    out << '\n';
  }
}

void writeSubRegisters(const TargetRegisterInfo &info) {
  auto out = createDataFile("sub-registers.txt", "# LLVM's number, first bit, size in bits.\n");
  for (unsigned index = 1; index < info.getNumSubRegIndices(); ++index)
    out << index << ' ' << info.getSubRegIdxOffset(index) << ' ' << info.getSubRegIdxSize(index)
        << '\n';
}

void writeRegisterMasks(const TargetRegisterInfo &info) {
  auto out = createDataFile(
      "register-masks.txt",
      "# A mask, then the 32-bit registers that it preserves, written as in register-classes.txt.\n");
  for (auto [name, mask] : zip(info.getRegMaskNames(), info.getRegMasks())) {
    std::vector<MCRegister> preserved;
    for (unsigned number = 1; number < info.getNumRegs(); ++number)
      if (!MachineOperand::clobbersPhysReg(mask, number) &&
          range_size(info.subregs(number)) == 2) // Its two halves.
        preserved.push_back(number);
    out << StringRef(name).lower();
    writeRuns(out, info, preserved);
    out << '\n';
  }
}
