//! The GPU and the wave size of a file of assembly.

use mirscope_amdgpu::{Gpu, RegisterFile, Syntax};
use mirscope_mir::Statement;
use rustc_hash::FxHashSet;

use super::scan::Listing;

pub(super) struct FileTarget {
    pub gpu: Gpu,
    pub is_guess: bool,
    /// As `-mattr` writes them.
    pub features: String,
    pub triple: Option<String>,
}

pub(super) fn choose(listing: &Listing) -> FileTarget {
    // The processor comes after the empty environment, and can have dashes of its own.
    let (triple, processor) = listing.descriptors.target.and_then(|id| id.split_once("--")).unzip();
    let processor = processor.map(|processor| processor.trim_start_matches('-'));
    let named = processor.and_then(|processor| processor.split('+').next()?.parse().ok());
    let settings = processor.into_iter().flat_map(|processor| processor.split(':').skip(1));
    let mut features: Vec<String> = settings
        .filter_map(|setting| {
            Some(format!(
                "{}{}",
                setting.get(setting.len().checked_sub(1)?..)?,
                setting.trim_end_matches(['+', '-'])
            ))
        })
        .collect();
    let wave_size = wave_size(listing);
    features.extend(wave_size.map(|lanes| format!("+wavefrontsize{lanes}")));
    let gpu = named.unwrap_or_else(|| guess(listing, wave_size));
    FileTarget {
        gpu,
        is_guess: named.is_none(),
        features: features.join(","),
        triple: triple.map(str::to_owned),
    }
}

/// A vector instruction's lane mask, and the exec mask, are as wide as the wave.
fn wave_size(listing: &Listing) -> Option<u32> {
    listing.statements.iter().map(|code| code.line.text).find_map(|text| {
        let takes_mask =
            ["v_cmp_", "v_cndmask", "v_add_co"].iter().any(|start| text.starts_with(start));
        let mut words = text.split([' ', ',']);
        match words.find(|word| matches!(*word, "vcc" | "vcc_lo")).filter(|_| takes_mask) {
            Some(mask) => Some(if mask == "vcc" { 64 } else { 32 }),
            None => text.split_once("_saveexec_b")?.1.get(..2)?.parse().ok(),
        }
    })
}

/// Mnemonics differ between generations far more than opcodes do.
fn guess(listing: &Listing, wave_size: Option<u32>) -> Gpu {
    let mut stems = FxHashSet::default();
    let (mut has_agprs, mut has_odd_tuples, mut loads_agprs) = (false, false, false);
    for code in &listing.statements {
        let statement = Statement::new(code.line.text);
        for register in
            statement.places.iter().filter_map(|word| listing.symbols.register(word).ok()?)
        {
            let is_agpr = register.file() == RegisterFile::Agpr;
            has_agprs |= is_agpr;
            loads_agprs |= is_agpr && !statement.stem.starts_with("v_");
            has_odd_tuples |= (is_agpr || register.file() == RegisterFile::Vgpr)
                && register.count() > 1
                && register.index() % 2 == 1;
        }
        stems.insert(statement.stem);
    }
    let misfits = |gpu: &Gpu| {
        let clashes = [
            has_agprs && !gpu.has_agprs(),
            loads_agprs && !gpu.has_unified_vector_file(),
            has_odd_tuples && gpu.needs_aligned_tuples(),
            wave_size
                .is_some_and(|lanes| gpu.wave_sizes().iter().all(|size| size.lanes() != lanes)),
        ];
        let missing =
            stems.iter().filter(|stem| !Syntax::of(stem).any(|syntax| syntax.exists_on(*gpu)));
        missing.count() + clashes.into_iter().filter(|clashes| *clashes).count()
    };
    Gpu::likeliest_first().min_by_key(misfits).unwrap_or(Gpu::GFX900)
}
