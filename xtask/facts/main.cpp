// Writes the files of backend/amdgpu/data into the current directory, from the LLVM it is linked to.
#include "common.h"

#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

extern "C" void LLVMInitializeAMDGPUTargetInfo();
extern "C" void LLVMInitializeAMDGPUTarget();
extern "C" void LLVMInitializeAMDGPUTargetMC();
extern "C" void LLVMInitializeAMDGPUDisassembler();

std::ofstream createDataFile(const std::string &name, const char *description) {
  std::ofstream file;
  file.exceptions(std::ios::failbit | std::ios::badbit);
  file.open(name);
  file << "# Generated from LLVM " << LLVM_VERSION_MAJOR << " by `cargo xtask facts`.\n"
       << description;
  return file;
}

/// Two for each processor: wave32, then wave64.
static std::vector<Subtarget> createSubtargets(const TargetMachine &machine, Module &module) {
  auto *type = FunctionType::get(Type::getVoidTy(module.getContext()), false);
  std::vector<Subtarget> subtargets;
  for (const auto &processor : machine.getMCSubtargetInfo()->getAllProcessorDescriptions()) {
    auto create = [&](const char *features) {
      auto *function = Function::Create(type, Function::ExternalLinkage, "", module);
      function->addFnAttr("target-cpu", processor.Key);
      function->addFnAttr("target-features", features);
      return Subtarget{processor.Key, machine.getSubtargetImpl(*function)};
    };
    // Asking an older processor for wave32 would also take away its generation.
    Subtarget usual = create("");
    bool hasChoice = usual.info->checkFeatures("+gfx10-insts");
    subtargets.push_back(hasChoice ? create("+wavefrontsize32") : usual);
    subtargets.push_back(hasChoice ? create("+wavefrontsize64") : usual);
  }
  return subtargets;
}

int main() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUDisassembler();
  Triple triple("amdgcn-amd-amdhsa");
  std::string error;
  std::unique_ptr<TargetMachine> machine(
      TargetRegistry::lookupTarget(triple, error)->createTargetMachine(triple, "", "", {}, {}));
  LLVMContext context;
  Module module("facts", context);
  auto subtargets = createSubtargets(*machine, module);

  auto modes = createDataFile(
      "hardware-modes.txt",
      "# A processor, then the mode that picks its operands' classes in wave32 and in wave64.\n");
  for (size_t i = 0; i < subtargets.size(); i += 2)
    modes << subtargets[i].gpu << ' ' << subtargets[i].hardwareMode() << ' '
          << subtargets[i + 1].hardwareMode() << '\n';

  writeOpcodes(*machine, subtargets);
  writeSyntax(*machine, subtargets);
  writeRegisterClasses(*subtargets[0].info->getRegisterInfo());
  writeSubRegisters(*subtargets[0].info->getRegisterInfo());
  writeRegisterMasks(*subtargets[0].info->getRegisterInfo());
}
