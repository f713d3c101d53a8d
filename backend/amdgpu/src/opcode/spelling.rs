//! Finds today's opcode for a name from another release, by the ways in which names have changed.

use super::Opcode;

/// Parts of a name that say how it is encoded, not what it does.
const VARIANTS: [&str; 3] = ["", "_fake16", "_t16"];
const SIZES: [&str; 3] = ["", "_e64", "_e32"];

/// Old and new spellings of a part of a name.
const RENAMED_PARTS: &[(&str, &str)] = &[
    ("_ATOMIC_FMIN_X2", "_ATOMIC_MIN_F64"),
    ("_ATOMIC_FMAX_X2", "_ATOMIC_MAX_F64"),
    ("V_SET_INACTIVE_B64", "V_SET_INACTIVE_B32"),
    ("S_SETPC_B64_return_gfx", "S_SETPC_B64_return"),
    ("SI_INIT_EXEC_LO", "SI_INIT_EXEC"),
    ("ENTER_WWM", "ENTER_STRICT_WWM"),
    ("EXIT_WWM", "EXIT_STRICT_WWM"),
    ("ENTER_PSEUDO_WM", "ENTER_STRICT_WWM"),
    ("EXIT_PSEUDO_WM", "EXIT_STRICT_WWM"),
    ("WWM", "STRICT_WWM"),
    ("V_INDIRECT_REG_WRITE_B", "V_INDIRECT_REG_WRITE_MOVREL_B"),
    ("S_INDIRECT_REG_WRITE_B", "S_INDIRECT_REG_WRITE_MOVREL_B"),
    ("V_MOV_B32_indirect", "V_MOV_B32_indirect_write"),
    ("G_AMDGPU_ATOMIC_FMIN", "G_ATOMICRMW_FMIN"),
    ("G_AMDGPU_ATOMIC_FMAX", "G_ATOMICRMW_FMAX"),
    ("G_AMDGPU_ATOMIC_INC", "G_ATOMICRMW_UINC_WRAP"),
    ("G_AMDGPU_ATOMIC_DEC", "G_ATOMICRMW_UDEC_WRAP"),
    ("G_FPTRUNC_ROUND_UPWARD", "G_FPTRUNC"),
    ("G_FPTRUNC_ROUND_DOWNWARD", "G_FPTRUNC"),
    // It only marked a place for a later branch. Both are terminators that emit nothing.
    ("SI_MASK_BRANCH", "SI_MASKED_UNREACHABLE"),
];

pub fn find_renamed(name: &str) -> Option<Opcode> {
    let renamed = RENAMED_PARTS
        .iter()
        .filter(|(old, _)| name.contains(old))
        .map(|(old, new)| name.replacen(old, new, 1));
    let mut candidates = [name.to_owned(), without_family(name)].into_iter().chain(renamed);
    candidates.find_map(|name| in_another_encoding(&name)).or_else(|| with_shorter_address(name))
}

/// `S_LOAD_DWORD_IMM_ci` and `V_ADD_F32_e32_gfx10` are encodings of the opcode without the suffix.
fn without_family(name: &str) -> String {
    let is_family = |part: &str| matches!(part, "si" | "ci" | "vi") || part.starts_with("gfx");
    name.split('_').filter(|part| !is_family(part)).collect::<Vec<_>>().join("_")
}

/// Opcodes gain and lose `_e64`, `_e32`, `_t16` and `_fake16`.
fn in_another_encoding(name: &str) -> Option<Opcode> {
    let split = |name, suffixes: [&'static str; 3]| {
        let found = suffixes[1..].iter().find_map(|&s| Some((str::strip_suffix(name, s)?, s)));
        found.unwrap_or((name, ""))
    };
    let (rest, size) = split(name, SIZES);
    let (stem, variant) = split(rest, VARIANTS);
    // An `_e32` has other operands than an `_e64`, so neither stands in for the other.
    let sizes = if size.is_empty() { &SIZES[..] } else { &[size, ""] };
    sizes.iter().find_map(|size| {
        let mut variants = [variant].into_iter().chain(VARIANTS);
        variants.find_map(|variant| Opcode::from_name(&format!("{stem}{variant}{size}")))
    })
}

/// Image addresses were padded to 8 or 16 registers until tuples of every size existed.
fn with_shorter_address(name: &str) -> Option<Opcode> {
    let (stem, rest) = name.strip_prefix("IMAGE_")?.rsplit_once("_V")?;
    let (padded, suffix) = rest.split_at(rest.find('_').unwrap_or(rest.len()));
    let mut sizes = (1..padded.parse::<u8>().ok()?).rev();
    sizes.find_map(|size| Opcode::from_name(&format!("IMAGE_{stem}_V{size}{suffix}")))
}
