//! The table from assembly's mnemonics to opcodes.

use std::collections::HashMap;

use crate::{array, binary_table, columns, name_table, number, read_lines, words};

pub fn syntax_tables() -> String {
    let opcode_lines = read_lines("opcodes.txt");
    let opcodes: HashMap<&str, u16> =
        opcode_lines.iter().map(|line| words(line)[0]).zip(0..).collect();
    let lines = read_lines("syntax.txt");
    let (mut names, mut starts, mut rows, mut layouts) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for line in &lines {
        let row = columns(line);
        if names.last() != Some(&row[0][0]) {
            names.push(row[0][0]);
            starts.push(rows.len() as u16);
        }
        let places = row[1].iter().map(|place| match *place {
            "-" => "Place::Word".to_owned(),
            "off" => "Place::Off".to_owned(),
            index => format!("Place::Operand({index})"),
        });
        let layout = format!(
            "Layout {{ suffix: {:?}, places: &[{}], markers: &{:?} }}",
            row[0].get(3).unwrap_or(&""),
            places.collect::<Vec<_>>().join(","),
            row[2],
        );
        let position = layouts.iter().position(|known| *known == layout).unwrap_or_else(|| {
            layouts.push(layout);
            layouts.len() - 1
        });
        let fields = [opcodes[row[0][1]], number(row[0][2]) as u16, position as u16];
        rows.push(<[u8; 6]>::try_from(fields.map(u16::to_le_bytes).concat()).unwrap());
    }
    starts.push(rows.len() as u16);
    name_table("mnemonic", &names)
        + &format!(
            "static STARTS: &[[u8; 2]] = {};\n",
            binary_table("syntax-starts", starts.into_iter().map(u16::to_le_bytes))
        )
        + &format!("static ROWS: &[[u8; 6]] = {};\n", binary_table("syntax-rows", rows))
        + &array("LAYOUTS", "Layout", layouts)
}
