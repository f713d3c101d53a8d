//! CHECK lines that have come without their test, and so without RUN lines to group them.

use std::collections::{BTreeMap, BTreeSet};

use mirscope_amdgpu::{HardwareMode, Opcode, OpcodeFlags};

use super::cut;

const MOST_PREFIXES: usize = 32;

/// The prefix and the pattern of a line such as `; GCN-NEXT: pattern`.
pub(super) fn split(line: &str) -> Option<(&str, &str)> {
    let line = cut::without_leading_ellipsis(line.trim_start()).unwrap_or(line).trim_start();
    let comment =
        line.strip_prefix([';', '#', '/'])?.trim_start_matches([';', '#', '/', ' ', '\t']);
    let (name, pattern) = comment.split_once(':')?;
    let is_in_name = |byte: u8| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-');
    let is_other = ["", "RUN", "COM", "NOTE", "TODO", "FIXME"].contains(&name);
    let suffixes = ["-NEXT", "-DAG", "-LABEL"];
    let prefix = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name);
    (name.bytes().all(is_in_name)
        && !is_other
        && !name.ends_with("-NOT")
        && !name.ends_with("-SAME"))
    .then_some((prefix, pattern.trim()))
}

/// The prefixes that are read together. One that uses variables of another goes with that one.
pub(super) fn configurations(text: &str) -> Vec<Vec<&str>> {
    let mut variables: BTreeMap<&str, [BTreeSet<&str>; 2]> = BTreeMap::new();
    for (prefix, pattern) in text.lines().filter_map(split) {
        if variables.len() < MOST_PREFIXES || variables.contains_key(prefix) {
            let [used, defined] = variables.entry(prefix).or_default();
            for (name, is_definition) in variables_in(pattern) {
                if is_definition { &mut *defined } else { &mut *used }.insert(name);
            }
        }
    }
    let leans_on = |prefix: &str, other: &str| {
        let ([used, defined], [_, offered]) = (&variables[prefix], &variables[other]);
        defined.is_disjoint(offered) && !used.is_disjoint(offered)
    };
    let prefixes = || variables.keys().copied();
    let is_shared = |prefix| prefixes().any(|it| leans_on(prefix, it) && !leans_on(it, prefix));
    let own = prefixes().filter(|prefix| !is_shared(prefix));
    own.map(|own| prefixes().filter(|it| leans_on(it, own)).chain([own]).collect()).collect()
}

/// A pattern as MIR, with a register for each variable. Assembly without a variable or a regex is
/// left as it is.
pub(super) fn as_code(pattern: &str) -> String {
    let pattern = pattern.replace("{{$}}", "").replace("{{^}}", "").replace("{{ }}", "");
    let is_open = pattern.contains("[[") || pattern.contains("{{");
    is_open.then(|| assembly_as_mir(pattern.trim())).flatten().unwrap_or_else(|| {
        let pattern = pattern.replace("%{{[0-9]+}}", "%any");
        let mut parts = pattern.split("[[");
        let start = parts.next().unwrap_or_default().to_owned();
        parts.fold(start, |code, part| {
            // A regex ends in a bracket of its own, as in `[[X:%[0-9]]]`.
            let (variable, rest) = part.rsplit_once("]]").unwrap_or((part, ""));
            let name = variable.split(':').next().unwrap_or_default();
            // A variable that is cut short leaves its ellipsis.
            let cut = if rest.is_empty() && variable.ends_with('…') && name != variable {
                "…"
            } else {
                ""
            };
            code + "%" + name + rest + cut
        })
    })
}

/// Each variable's name, and whether it is defined there.
fn variables_in(pattern: &str) -> impl Iterator<Item = (&str, bool)> {
    pattern.split("[[").skip(1).filter_map(|part| {
        let part = part.trim_start_matches('[');
        let end = part.find(|next: char| !next.is_ascii_alphanumeric() && next != '_')?;
        (end > 0).then(|| (&part[..end], part[end..].starts_with(':')))
    })
}

/// The pattern does not say which registers these are, so each operand is its first variable, or
/// else `$noreg`.
fn assembly_as_mir(pattern: &str) -> Option<String> {
    let (mnemonic, rest) = pattern.split_once([' ', '\t']).filter(|(it, _)| it.contains('_'))?;
    let name = mnemonic.to_uppercase().replace("_E32", "_e32").replace("_E64", "_e64");
    let is_assembly = mnemonic.starts_with(|first: char| first.is_ascii_lowercase());
    let mut spellings = ["", "_e64", "_e32"].into_iter().filter(|_| is_assembly);
    let opcode = spellings.find_map(|suffix| Opcode::from_name(&format!("{name}{suffix}")))?;

    let mut given = rest.split(", ").map(|operand| variables_in(operand).next());
    let mut operands: Vec<String> = Vec::new();
    for (index, facts) in opcode.operands().iter().enumerate() {
        let modifier = facts.name().and_then(|name| {
            let key = format!("{name:?}:").to_lowercase();
            rest.split(' ').find_map(|word| word.strip_prefix(&key)?.parse::<i64>().ok())
        });
        let tied = facts.tied_to().and_then(|def| operands.get(def)).cloned();
        let class = facts.class(HardwareMode::new("gfx942", 64));
        let is_result = index == 0 && opcode.has(OpcodeFlags::MAI);
        operands.push(tied.unwrap_or_else(|| match (class, class.and_then(|_| given.next()?)) {
            (Some(class), Some((name, _))) if is_result && class.bits() > 32 => {
                format!("%{name}:{}", class.name())
            }
            (Some(_), Some((name, _))) => format!("%{name}"),
            (Some(_), None) => "$noreg".to_owned(),
            (None, _) => modifier.unwrap_or(0).to_string(),
        }));
    }
    let (defs, uses) = operands.split_at(opcode.explicit_defs().min(operands.len()));
    let equals = if defs.is_empty() { "" } else { " = " };
    Some(format!("{}{equals}{} {}", defs.join(", "), opcode.name(), uses.join(", ")))
}
