//! Edits of llc's MIR as text, so that they share nothing with the reader or the comparison.

use std::sync::LazyLock;

use regex::{Captures, Regex};

/// A virtual register, a block or a stack slot.
static NUMBERED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(%|\bbb\.|%stack\.|- \{ id: )(\d+)").unwrap());
/// A number just before the implicit operands.
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?\d+(, implicit \$)").unwrap());

/// Gives every virtual register, block and stack slot another number, in another order.
pub fn renumber(text: &str) -> String {
    // Multiplying by an odd number permutes the integers below a power of two.
    let (ir, functions) = text.split_at(text.find("\n---\nname:").unwrap_or(0));
    ir.to_owned() + &map_numbers(functions, |number| (number * 40_503 + 977) % (1 << 22))
}

/// Changes one in every `stride` of the immediates, and says how many that were.
pub fn change_constants(text: &str, stride: u32) -> (String, u32) {
    let mut seen = 0;
    let edited = CONSTANT.replace_all(text, |found: &Captures| {
        let is_operand = text[..found.get_match().start()].ends_with(' ');
        seen += u32::from(is_operand);
        if is_operand && seen % stride == 0 {
            format!("7654321{}", &found[1])
        } else {
            found[0].to_owned()
        }
    });
    (edited.into_owned(), seen / stride)
}

/// One function of the bodies of `files`, over and over, and how many it took. `goes_on` gets the
/// numbers of bodies and of instructions so far.
pub fn lay_end_to_end(files: &[String], goes_on: impl Fn(usize, usize) -> bool) -> (String, usize) {
    let mut text = "---\nname: long\ntracksRegLiveness: true\nbody: |\n".to_owned();
    let (mut count, mut instructions, mut next_number) = (0, 0, 0);
    while goes_on(count, instructions) {
        let after_key =
            files[count % files.len()].split_once("\nbody:").map_or("", |(_, rest)| rest);
        let lines = after_key.lines().skip(1).take_while(|line| *line != "...");
        let base = next_number;
        for line in lines {
            instructions +=
                usize::from(line.starts_with("    ") && line.contains(char::is_uppercase));
            text += &map_numbers(line, |number| {
                next_number = next_number.max(base + number + 1);
                base + number
            });
            text.push('\n');
        }
        count += 1;
    }
    (text, count)
}

fn map_numbers(text: &str, mut map: impl FnMut(u64) -> u64) -> String {
    let replace = |found: &Captures| format!("{}{}", &found[1], map(found[2].parse().unwrap_or(0)));
    NUMBERED.replace_all(text, replace).into_owned()
}
