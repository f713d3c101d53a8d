// What the parts of the fact generator share. `cargo xtask facts` builds and runs it.
#pragma once

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCInst.h"
#include "llvm/Target/TargetMachine.h"

#include <fstream>
#include <string>
#include <vector>

/// One processor in one wave size.
struct Subtarget {
  std::string gpu;
  const llvm::TargetSubtargetInfo *info;

  unsigned hardwareMode() const { return info->getHwMode(llvm::MCSubtargetInfo::HwMode_RegInfo); }
};

/// Opens a data file and writes the comment that describes its lines.
std::ofstream createDataFile(const std::string &name, const char *description);

/// Names of processors, each after a space.
struct Availability {
  std::string processors;
  std::string wholeFamilies;
};

std::vector<Availability> findProcessors(const llvm::TargetMachine &machine,
                                         const std::vector<Subtarget> &subtargets,
                                         const std::vector<unsigned> &opcodes);

/// The opcode that encodes `opcode` on this processor's family, or a negative number.
int encodingOf(unsigned opcode, const llvm::TargetSubtargetInfo &subtarget);

/// An instruction with some value for each operand. Variants 0 and 1 differ in all of them.
llvm::MCInst exampleOf(unsigned opcode, const llvm::TargetSubtargetInfo &subtarget,
                       unsigned variant);

bool appearsInMir(const llvm::MCInstrInfo &info, unsigned opcode);

void writeSyntax(const llvm::TargetMachine &machine, const std::vector<Subtarget> &subtargets);
void writeOpcodes(const llvm::TargetMachine &machine, const std::vector<Subtarget> &subtargets);
void writeRegisterClasses(const llvm::TargetRegisterInfo &registers);
void writeSubRegisters(const llvm::TargetRegisterInfo &registers);
void writeRegisterMasks(const llvm::TargetRegisterInfo &registers);
