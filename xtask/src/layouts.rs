//! Holds `mirscope layout --format csv` to the files that AMD's calculator printed.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use mirscope_amdgpu::{Gpu, MatrixInstruction, MatrixModifiers};
use mirscope_report::layout::LayoutReport;

#[derive(clap::Args)]
pub struct Options {
    /// Holds GPU/OPCODE.MATRIX.waveN[.MODIFIERS].csv
    folder: PathBuf,
}

pub fn run(options: &Options) -> Result<()> {
    let (mut files, mut mismatches) = (0, 0);
    for gpu in Gpu::all() {
        let Ok(entries) = options.folder.join(gpu.name()).read_dir() else { continue };
        let mut unseen: Vec<_> =
            MatrixInstruction::all_on(gpu).iter().map(|each| each.mnemonic(gpu)).collect();
        for entry in entries {
            let path = entry?.path();
            let report = report_for(&path, gpu).with_context(|| path.display().to_string())?;
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if report.csv() != std::fs::read_to_string(&path)?
                || !name.starts_with(&format!("{}.", report.mnemonic))
            {
                println!("differs: {}", path.display());
                mismatches += 1;
            }
            unseen.retain(|mnemonic| *mnemonic != report.mnemonic);
            files += 1;
        }
        if !unseen.is_empty() {
            println!("{gpu}: no file for {}", unseen.join(", "));
        }
    }
    println!("{} of {files} layouts are the same, byte for byte", files - mismatches);
    ensure!(files > 0, "{} has no folder named after a GPU", options.folder.display());
    ensure!(mismatches == 0, "{mismatches} layouts differ");
    Ok(())
}

fn report_for(path: &Path, gpu: Gpu) -> Result<LayoutReport> {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let [opcode, matrix, wave, settings @ ..] = &stem.split(['.', '-']).collect::<Vec<_>>()[..]
    else {
        bail!("the name is not OPCODE.MATRIX.waveN");
    };
    let mut fields = serde_json::Map::new();
    for setting in settings {
        let name = setting.trim_end_matches(|character: char| character.is_ascii_digit());
        fields.insert(name.to_owned(), setting[name.len()..].parse::<u32>()?.into());
    }
    let modifiers: MatrixModifiers = serde_json::from_value(fields.into())?;
    let matrix = matrix.parse().map_err(anyhow::Error::msg)?;
    let wave = wave.trim_start_matches("wave").parse()?;
    Ok(LayoutReport::new(opcode, gpu, Some(wave), Some(matrix), modifiers)?)
}
