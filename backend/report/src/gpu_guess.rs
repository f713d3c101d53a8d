//! Guesses the GPU and the wave size from the code alone.

use mirscope_amdgpu::{Gpu, Opcode, PhysicalRegister, RegisterFile, WaveSize};
use mirscope_mir::{Function, Instruction};

use crate::GpuOrigin;

pub(crate) struct Guess {
    pub gpu: Gpu,
    pub origin: GpuOrigin,
}

impl Guess {
    /// A file is compiled for one GPU, so all of its functions are evidence.
    pub fn from_code(functions: &[&Function]) -> Self {
        let instructions = || functions.iter().copied().flat_map(Function::instructions);
        let mut opcodes: Vec<Opcode> = instructions().filter_map(Instruction::opcode).collect();
        opcodes.sort_unstable();
        opcodes.dedup();
        let mut classes: Vec<_> = functions
            .iter()
            .flat_map(|function| function.virtuals())
            .filter_map(|register| register.class())
            .collect();
        classes.sort_unstable();
        classes.dedup();
        let physicals = || {
            instructions()
                .flat_map(Instruction::registers)
                .filter_map(|(_, operand)| operand.as_physical())
        };

        let has_agprs = physicals().any(|register| register.file() == RegisterFile::Agpr)
            || classes
                .iter()
                .any(|class| class.allows(RegisterFile::Agpr) && !class.allows(RegisterFile::Vgpr));
        let has_high_vgprs = physicals()
            .any(|register| register.file() == RegisterFile::Vgpr && register.indices().end > 256);
        let vector_tuples = || {
            classes.iter().filter(|class| {
                class.bits() > 32
                    && !class.allows(RegisterFile::Sgpr)
                    && class.allows(RegisterFile::Vgpr)
            })
        };
        let aligns_tuples =
            vector_tuples().next().map(|_| vector_tuples().any(|class| class.alignment() > 1));
        let is_wave32 =
            functions.iter().any(|function| wave_size_of_code(function) == Some(WaveSize::Wave32));

        let misfits = |gpu: &Gpu| {
            let clashes = [
                has_agprs && !gpu.has_agprs(),
                has_high_vgprs && *gpu != Gpu::GFX1250,
                aligns_tuples.is_some_and(|aligns| aligns != gpu.needs_aligned_tuples()),
                is_wave32 && !gpu.wave_sizes().contains(&WaveSize::Wave32),
            ];
            let missing = opcodes.iter().filter(|opcode| !opcode.exists_on(gpu.name()));
            missing.count() + clashes.into_iter().filter(|clashes| *clashes).count()
        };
        let gpu = Gpu::likeliest_first().min_by_key(misfits).unwrap_or(Gpu::GFX900);
        let fits_all = [Gpu::GFX900, Gpu::GFX942, Gpu::GFX1030, Gpu::GFX1201]
            .iter()
            .all(|other| misfits(other) == misfits(&gpu));
        Self { gpu, origin: if fits_all { GpuOrigin::Default } else { GpuOrigin::Opcodes } }
    }
}

/// Code that handles the exec mask shows how wide it is.
pub(crate) fn wave_size_of_code(function: &Function) -> Option<WaveSize> {
    let mut has_low_half = false;
    for (_, operand) in function.instructions().iter().flat_map(Instruction::registers) {
        match (operand.as_physical(), operand.is_implicit()) {
            (Some(PhysicalRegister::EXEC | PhysicalRegister::EXEC_HI), false) => {
                return Some(WaveSize::Wave64);
            }
            (Some(PhysicalRegister::EXEC_LO), false) | (Some(PhysicalRegister::VCC_LO), true) => {
                has_low_half = true
            }
            _ => {}
        }
    }
    has_low_half.then_some(WaveSize::Wave32)
}
