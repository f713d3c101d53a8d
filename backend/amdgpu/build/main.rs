//! Turns the text in `data/` into static tables without pointers, so that a process pays nothing
//! for them when it starts.

mod opcodes;
mod registers;
mod syntax;

#[path = "../src/name_index.rs"]
#[expect(dead_code, reason = "the tables are only written here")]
mod name_index;
#[path = "../src/register.rs"]
#[expect(dead_code, reason = "only names are read here")]
mod register;

use std::fmt::{Display, Write};
use std::path::PathBuf;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=data");
    let classes = read_lines("register-classes.txt");
    write_output("register_classes.rs", registers::class_tables(&classes));
    write_output("register_masks.rs", registers::mask_tables(&read_lines("register-masks.txt")));
    let sub_registers = read_lines("sub-registers.txt");
    write_output("sub_registers.rs", registers::sub_register_table(&sub_registers));
    let class_names: Vec<&str> = classes.iter().map(|line| words(line)[1]).collect();
    write_output("operands.rs", opcodes::operand_tables(&class_names));
    write_output("opcodes.rs", opcodes::opcode_tables());
    write_output("syntax.rs", syntax::syntax_tables());
}

/// The lines of a data file, without its comments.
fn read_lines(name: &str) -> Vec<String> {
    let text = fs::read_to_string(format!("data/{name}")).expect(name);
    text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()
}

fn write_output(name: &str, contents: impl AsRef<[u8]>) {
    let directory = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(directory.join(name), contents).expect(name);
}

fn words(line: &str) -> Vec<&str> {
    line.split_whitespace().collect()
}

/// The words of a line, in the groups that `|` separates.
fn columns(line: &str) -> Vec<Vec<&str>> {
    line.split('|').map(words).collect()
}

fn number(word: &str) -> usize {
    word.parse().expect(word)
}

/// The source of a static array.
fn array(name: &str, element: &str, items: impl IntoIterator<Item = impl Display>) -> String {
    let (mut body, mut count) = (String::new(), 0);
    for item in items {
        writeln!(body, "{item},").unwrap();
        count += 1;
    }
    format!("static {name}: [{element}; {count}] = [\n{body}];\n")
}

/// The source of an expression that gives a large table as byte arrays of `N`, which rustc takes
/// far faster than as many literals.
fn binary_table<const N: usize>(name: &str, rows: impl IntoIterator<Item = [u8; N]>) -> String {
    write_output(name, rows.into_iter().flatten().collect::<Vec<u8>>());
    format!("include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}\")).as_chunks().0")
}

/// The source of the static `NAMES`, a `NameIndex` of `names`.
fn name_table(kind: &str, names: &[&str]) -> String {
    let mut slots = vec![name_index::EMPTY; (names.len() * 2).next_power_of_two()];
    let mut starts = vec![0];
    for (position, name) in names.iter().enumerate() {
        let mut probes = name_index::probes(name, slots.len());
        let free = probes.find(|&slot| slots[slot] == name_index::EMPTY).expect("half are free");
        slots[free] = u16::try_from(position).expect("names are numbered in 16 bits");
        starts.push(starts[position] + name.len() as u32);
    }
    format!(
        "static NAMES: NameIndex = NameIndex {{ text: {:?}, starts: {}, slots: {} }};\n",
        names.concat(),
        binary_table(&format!("{kind}-starts"), starts.into_iter().map(u32::to_le_bytes)),
        binary_table(&format!("{kind}-slots"), slots.into_iter().map(u16::to_le_bytes)),
    )
}
