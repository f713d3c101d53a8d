//! What LLVM's debug dumps spell differently from MIR inside an instruction.

use mirscope_amdgpu::{PhysicalRegister, RegisterFile, RegisterMask};

use crate::{SourceLine, SourceLocation};

/// Those of the calling conventions, each before any that preserves more.
const CALL_MASKS: [&str; 7] = [
    "csr_amdgpu_noregs",
    "csr_amdgpu",
    "csr_amdgpu_gfx90ainsts",
    "csr_amdgpu_si_gfx",
    "csr_amdgpu_si_gfx_gfx90ainsts",
    "csr_amdgpu_cs_chainpreserve",
    "amdgpu_allallocatablesregs",
];

/// `<regmask $sgpr30 $sgpr31 and 923 more...>` lists only the first registers that are preserved.
pub(super) fn register_mask(text: &str) -> Option<RegisterMask> {
    // A mask that is worked out from the callee's own code starts with what no code ever writes.
    if text.contains(" $exec ") {
        return None;
    }
    let listed = text
        .strip_prefix("<regmask")?
        .split([' ', '>'])
        .filter_map(|word| PhysicalRegister::from_name(word.strip_prefix('$')?))
        .filter(|register| register.file() != RegisterFile::Special);
    let mut masks = CALL_MASKS.into_iter().filter_map(RegisterMask::from_name);
    masks.find(|mask| listed.clone().all(|register| mask.preserves(register)))
}

/// Reads the comment after an instruction: `; a.py:3:9 @[ b.py:40:2 ]`.
pub(crate) fn commented_location(after_instruction: &str) -> Option<SourceLocation<'_>> {
    let comment = after_instruction.lines().next()?.split_once(';')?.1;
    let mut places = comment.split("@[").map(|place| place.trim_matches([' ', '\t', ']', '{']));
    Some(SourceLocation {
        innermost: source_line(places.next()?)?,
        inlined_at: places.last().and_then(source_line),
    })
}

fn source_line(place: &str) -> Option<SourceLine<'_>> {
    let (rest, last) = split_number(place)?;
    let (file, line, column) =
        split_number(rest).map_or((rest, last, 0), |(file, line)| (file, line, last));
    (line != 0).then_some(SourceLine { file: Some(file), line, column })
}

fn split_number(text: &str) -> Option<(&str, u32)> {
    let (rest, number) = text.rsplit_once(':')?;
    Some((rest, number.parse().ok()?))
}
