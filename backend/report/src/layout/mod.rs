//! The layouts of one matrix instruction, as the command line, the API and the page get them.

mod table;
mod usage;

use std::fmt;

use mirscope_amdgpu::{
    Family, Gpu, Layout, LayoutError, Matrix, MatrixInstruction, MatrixKind, MatrixModifiers,
    Subtarget, WaveSize,
};
use schemars::JsonSchema;
use serde::Serialize;

use table::Table;
pub use usage::{FirstRegister, MatrixUse};

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LayoutReport {
    pub gpu: Gpu,
    pub wave: WaveSize,
    pub mnemonic: String,
    /// The shape and types in words.
    pub description: String,
    pub instruction: MatrixInstruction,
    pub cycles: Option<u32>,
    pub modifiers: MatrixModifiers,
    /// The modifiers that this kind of instruction has.
    pub fields: &'static [&'static str],
    pub matrices: Vec<Layout>,
    /// Why a matrix is missing from `matrices`.
    pub problems: Vec<String>,
    /// What the layouts rest on.
    pub basis: &'static str,
}

/// A processor whose layouts are known, with its matrix instructions.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct LayoutCatalogue {
    pub gpu: Gpu,
    pub family: &'static str,
    pub waves: &'static [WaveSize],
    pub mnemonics: Vec<String>,
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum LayoutRequestError {
    #[error("`{name}` is not a matrix instruction of {gpu}. {}", advice(.name, *.gpu))]
    Opcode { name: String, gpu: Gpu },
    #[error("{0} has no wave32 mode. Leave the wave size out, or give 64.")]
    Wave(Gpu),
    #[error(transparent)]
    Layout(#[from] LayoutError),
}

impl LayoutReport {
    /// Lays out one matrix, or else all that the instruction has. Without a wave size, a MIR
    /// opcode's own `_w64` is used, and then the GPU's default.
    pub fn new(
        name: &str,
        gpu: Gpu,
        wave: Option<WaveSize>,
        matrix: Option<Matrix>,
        modifiers: MatrixModifiers,
    ) -> Result<LayoutReport, LayoutRequestError> {
        if !Layout::is_known_for(gpu) {
            return Err(LayoutError::Gpu(gpu).into());
        }
        let instruction = MatrixInstruction::find(name, gpu)
            .ok_or_else(|| LayoutRequestError::Opcode { name: name.to_owned(), gpu })?
            .with_modifiers(modifiers);
        let wave = wave.or(name.contains("_w64").then_some(WaveSize::Wave64));
        let wave = wave.unwrap_or(gpu.wave_sizes()[0]);
        if !gpu.wave_sizes().contains(&wave) {
            return Err(LayoutRequestError::Wave(gpu));
        }
        let subtarget = Subtarget { wave_size: wave, ..gpu.into() };
        let third = if instruction.is_sparse() { Matrix::K } else { Matrix::C };
        let wanted = matrix.map_or(vec![Matrix::A, Matrix::B, third, Matrix::D], |one| vec![one]);
        let (mut matrices, mut problems) = (Vec::new(), Vec::new());
        for each in wanted {
            match Layout::new(instruction, subtarget, each, modifiers) {
                Ok(layout) => matrices.push(layout),
                Err(error) if matrix.is_some() => return Err(error.into()),
                Err(error) => problems.push(format!("{each} is not shown. {error}")),
            }
        }
        Ok(LayoutReport {
            gpu,
            wave,
            mnemonic: instruction.mnemonic(gpu),
            description: instruction.to_string(),
            instruction,
            cycles: instruction.cycles(gpu),
            modifiers,
            fields: match instruction.kind {
                MatrixKind::Mfma if instruction.has_formats => &["cbsz", "blgp"],
                MatrixKind::Mfma => &["cbsz", "abid", "blgp"],
                MatrixKind::Smfmac => &["cbsz", "abid"],
                MatrixKind::Wmma | MatrixKind::Swmmac => &["opsel", "neg", "neg_hi"],
            },
            matrices,
            problems,
            basis: basis(gpu),
        })
    }

    /// What AMD's calculator prints for `--matrix-layout --csv`, for each matrix.
    pub fn csv(&self) -> String {
        let tables = self.matrices.iter().map(|layout| Table::new(layout).csv());
        tables.collect::<Vec<_>>().join("\n")
    }
}

impl fmt::Display for LayoutReport {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let LayoutReport { mnemonic, gpu, wave, description, .. } = self;
        write!(out, "{mnemonic} on {gpu}, wave{}: {description}", wave.lanes())?;
        self.cycles.iter().try_for_each(|cycles| write!(out, ", {cycles} cycles"))?;
        writeln!(out, ".\n{}", self.basis)?;
        self.problems.iter().try_for_each(|problem| writeln!(out, "{problem}"))?;
        for layout in &self.matrices {
            let Layout { matrix, rows, columns, registers, .. } = layout;
            let plural = if *registers == 1 { "" } else { "s" };
            writeln!(out, "\n{matrix} is {rows}×{columns}, in {registers} register{plural}.")?;
            layout.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
            write!(out, "{}", Table::new(layout))?;
        }
        Ok(())
    }
}

impl LayoutCatalogue {
    pub fn all() -> Vec<LayoutCatalogue> {
        let catalogue = |gpu: Gpu| LayoutCatalogue {
            gpu,
            family: gpu.family().name(),
            waves: gpu.wave_sizes(),
            mnemonics: MatrixInstruction::all_on(gpu)
                .iter()
                .map(|each| each.mnemonic(gpu))
                .collect(),
        };
        Gpu::all().filter(|&gpu| Layout::is_known_for(gpu)).map(catalogue).collect()
    }
}

fn basis(gpu: Gpu) -> &'static str {
    match gpu.family() {
        Family::Cdna4 => {
            "AMD's matrix instruction calculator lacks gfx950. These layouts follow AMD's rocjitsu \
             emulator, and have not been checked on hardware."
        }
        _ => "These layouts follow AMD's matrix instruction calculator.",
    }
}

fn advice(name: &str, gpu: Gpu) -> String {
    let known = [Gpu::GFX908, Gpu::GFX90A, Gpu::GFX942, Gpu::GFX950, Gpu::GFX1100, Gpu::GFX1201];
    let others = known.into_iter().filter(|&other| MatrixInstruction::find(name, other).is_some());
    let others: Vec<_> = others.map(Gpu::name).collect();
    if !others.is_empty() {
        return format!("It exists on {}.", others.join(", "));
    }
    let lower = name.to_ascii_lowercase();
    let shared =
        |known: &String| known.bytes().zip(lower.bytes()).take_while(|(a, b)| a == b).count();
    let mnemonics = MatrixInstruction::all_on(gpu).into_iter().map(|each| each.mnemonic(gpu));
    let nearest = mnemonics.rev().max_by_key(shared).unwrap_or_default();
    format!("Give a MIR opcode or a mnemonic, such as {nearest}.")
}
