// What the parts of the fact generator share. `cargo xtask facts` builds and runs it.
#pragma once

#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetRegisterInfo.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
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

void writeOpcodes(const llvm::TargetMachine &machine, const std::vector<Subtarget> &subtargets);
void writeRegisterClasses(const llvm::TargetRegisterInfo &registers);
void writeSubRegisters(const llvm::TargetRegisterInfo &registers);
void writeRegisterMasks(const llvm::TargetRegisterInfo &registers);
