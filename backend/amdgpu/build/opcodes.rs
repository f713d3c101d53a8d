//! The tables of opcodes and their operands.

use std::collections::HashMap;

use crate::register::PhysicalRegister;
use crate::{array, binary_table, columns, name_table, number, read_lines, words};

pub fn operand_tables(class_names: &[&str]) -> String {
    let mode_lines = read_lines("hardware-modes.txt");
    let modes: Vec<_> = mode_lines.iter().map(|line| words(line)).collect();
    let mode_count = 1 + modes.iter().flat_map(|row| &row[1..]).map(|m| number(m)).max().unwrap();
    let operands = read_lines("operands.txt").into_iter().map(|line| {
        let words = words(&line);
        let classes: Vec<String> = (words[5..].iter().cycle().take(mode_count))
            .map(|class| match class_names.iter().position(|name| name == class) {
                Some(position) => format!("Some(RegisterClass({position}))"),
                None => "None".to_owned(),
            })
            .collect();
        format!(
            "Details {{ name: {}, operand_type: OperandType::{}, tied_to: {}, \
             early_clobber: {}, classes: [{}] }}",
            optional("OperandName::", words[1]),
            words[2].replace('(', "(ValueType::"),
            optional("", words[3]),
            words[4] != "-",
            classes.join(","),
        )
    });
    let names: Vec<&str> = modes.iter().map(|row| row[0]).collect();
    format!("const MODE_COUNT: usize = {mode_count};\n")
        + &array("DETAILS", "Details", operands)
        + &array("MODES", "[u8; 2]", modes.iter().map(|row| format!("[{},{}]", row[1], row[2])))
        + &name_table("processor", &names)
}

pub fn opcode_tables() -> String {
    let lines = read_lines("opcodes.txt");
    let rows: Vec<_> = lines.iter().map(|line| words(line)).collect();
    let names: Vec<&str> = rows.iter().map(|row| row[0]).collect();
    let numbers: HashMap<&str, usize> = names.iter().copied().zip(0..).collect();

    let (mut operands, mut lists) = (Vec::new(), Vec::new());
    for line in read_lines("operand-lists.txt") {
        let list = &words(&line)[1..];
        lists.push((operands.len(), list.len()));
        operands.extend(list.iter().map(|operand| format!("OperandFacts({operand})")));
    }
    let records = rows.iter().map(|row| {
        let (first_operand, operand_count) = lists[number(row[2])];
        let [kind, first_operand] = [number(row[1]), first_operand].map(two_bytes);
        let [count, processors, families] =
            [operand_count, number(row[3]), number(row[4])].map(|n| n.try_into().unwrap());
        [kind[0], kind[1], first_operand[0], first_operand[1], count, processors, families]
    });

    let mut source = name_table("opcode", &names);
    source += &format!("static RECORDS: &[[u8; 7]] = {};\n", binary_table("opcodes", records));
    source += &array("OPERANDS", "OperandFacts", operands);
    source += &kind_tables();
    source += &processor_sets();
    for relation in ["reversed", "e32", "e64", "untied", "tied", "agpr"] {
        let pairs = rows.iter().enumerate().filter_map(|(opcode, row)| {
            let other =
                row[5..].iter().find_map(|w| w.strip_prefix(relation)?.strip_prefix('='))?;
            Some(format!("[{opcode},{}]", numbers[other]))
        });
        source += &array(&relation.to_uppercase(), "[u16; 2]", pairs);
    }

    source += "#[allow(non_upper_case_globals)]\nimpl Opcode {\n";
    for (opcode, name) in names.iter().enumerate() {
        // These families hold two thirds of all opcodes, and code tests their flags instead.
        if !["IMAGE_", "V_DUAL_", "TBUFFER_"].iter().any(|family| name.starts_with(family)) {
            source += &format!("#[doc(hidden)] pub const {name}: Self = Self({opcode});\n");
        }
    }
    source + "}\n"
}

fn kind_tables() -> String {
    let (mut kinds, mut registers) = (Vec::new(), Vec::new());
    for line in read_lines("opcode-kinds.txt") {
        let row = columns(&line);
        let flags: String = row[1].iter().map(|f| format!(".union(OpcodeFlags::{f})")).collect();
        let [defs, uses] = [&row[2], &row[3]].map(|names| {
            let first = registers.len();
            registers.extend(names.iter().map(|name| register(name)));
            first..registers.len()
        });
        kinds.push(format!(
            "Kind {{ explicit_defs: {}, flags: OpcodeFlags::empty(){flags}, \
             implicit_defs: {defs:?}, implicit_uses: {uses:?} }}",
            row[0][1]
        ));
    }
    array("KINDS", "Kind", kinds) + &array("IMPLICIT_REGISTERS", "PhysicalRegister", registers)
}

/// Each set as a bit for each line of hardware-modes.txt.
fn processor_sets() -> String {
    let processors = read_lines("hardware-modes.txt");
    let sets = read_lines("processor-sets.txt").into_iter().map(|line| {
        let members = words(&line);
        let has = |processor: &String| members.contains(&words(processor)[0]);
        (0..).zip(&processors).map(|(bit, p)| u128::from(has(p)) << bit).sum::<u128>()
    });
    array("PROCESSOR_SETS", "u128", sets)
}

fn register(name: &str) -> String {
    let register = PhysicalRegister::from_name(name).expect(name);
    let (file, index, count) = (register.file(), register.index(), register.count());
    format!("PhysicalRegister::new(RegisterFile::{file:?}, {index}, {count})")
}

fn optional(prefix: &str, word: &str) -> String {
    if word == "-" { "None".to_owned() } else { format!("Some({prefix}{word})") }
}

fn two_bytes(value: usize) -> [u8; 2] {
    u16::try_from(value).expect("tables are indexed in 16 bits").to_le_bytes()
}
