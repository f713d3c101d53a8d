//! The tables of register classes and masks.

use crate::register::PhysicalRegister;
use crate::{array, binary_table, columns, name_table, number, words};

pub fn class_tables(lines: &[String]) -> String {
    let rows: Vec<_> = lines.iter().map(|line| columns(line)).collect();
    let (mut classes, mut runs) = (Vec::new(), Vec::new());
    for row in &rows {
        let first_run = runs.len();
        runs.extend(row[1].iter().filter_map(|word| run(word)));
        let (bits, allocatable) = (row[0][2], row[0][3] == "allocatable");
        classes.push(format!(
            "ClassFacts {{ bits: {bits}, allocatable: {allocatable}, runs: {first_run}..{} }}",
            runs.len()
        ));
    }

    // Sub-classes come later, so going backwards finds each one's own set complete.
    let mut sub_classes = vec![vec![0u64; rows.len().div_ceil(64)]; rows.len()];
    for (class, row) in rows.iter().enumerate().rev() {
        sub_classes[class][class / 64] |= 1 << (class % 64);
        for direct in &row[2] {
            let inherited = sub_classes[number(direct)].clone();
            sub_classes[class].iter_mut().zip(inherited).for_each(|(ours, more)| *ours |= more);
        }
    }

    let names: Vec<&str> = rows.iter().map(|row| row[0][1]).collect();
    let mut source = name_table("class", &names);
    source += &array("CLASSES", "ClassFacts", classes);
    source += &array("RUNS", "Run", runs);
    let sets = binary_table("sub-classes", sub_classes.concat().into_iter().map(u64::to_le_bytes));
    source += &format!("static SUB_CLASSES: &[[u8; 8]] = {sets};\nimpl RegisterClass {{\n");
    for (class, name) in names.iter().enumerate() {
        if !name.contains("_with_") && !name.contains("_and_") {
            source += &format!("pub const {}: Self = Self({class});\n", name.to_uppercase());
        }
    }
    source + "}\n"
}

pub fn mask_tables(lines: &[String]) -> String {
    let masks = lines.iter().map(|line| {
        let words = words(line);
        let runs: Vec<String> = words[1..].iter().filter_map(|word| run(word)).collect();
        format!("({:?}, &[{}])", words[0], runs.join(","))
    });
    array("MASKS", "(&str, &[Run])", masks)
}

pub fn sub_register_table(lines: &[String]) -> String {
    let places = lines.iter().map(|line| {
        let words = words(line);
        format!("[{}, {}]", number(words[1]) / 16, number(words[2]) / 16)
    });
    array("FIRST_HALF_AND_HALVES", "[u8; 2]", places)
}

/// The source of a `Run`, from `vgpr0..252/2x4`, `vgpr0..255/1_hi16` or the name of one register.
/// LLVM has a few internal registers that MIR cannot name, and those give `None`.
fn run(word: &str) -> Option<String> {
    let (file, first, last, step, halves) = match word.split_once("..") {
        None => {
            let register = PhysicalRegister::from_name(word)?;
            let first = usize::from(register.halves().start);
            (register.file(), first, first, 2, register.halves().len())
        }
        Some((first, rest)) => {
            let first = PhysicalRegister::from_name(first).expect(word);
            let (last, rest) = rest.split_once('/').expect(word);
            let (step, width) = rest.split_once(['x', '_']).expect(word);
            let (offset, halves) = match width {
                "lo16" => (0, 1),
                "hi16" => (1, 1),
                count => (0, number(count) * 2),
            };
            let start = usize::from(first.halves().start) + offset;
            (first.file(), start, number(last) * 2 + offset, number(step) * 2, halves)
        }
    };
    Some(format!(
        "Run {{ file: RegisterFile::{file:?}, first: {first}, last: {last}, step: {step}, \
         halves: {halves} }}"
    ))
}
