//! Past a limit, the refusal names it.

use mirscope_input::bundle::{self, Limits, Member};

use crate::read;

#[track_caller]
fn check_refusal(text: &str, limit: &str) {
    let input = read(text);
    let message = &input.unreadable.as_ref().expect("it was read").message;
    assert!(message.contains(&format!("limit of {limit}")), "{message}");
}

#[test]
fn a_text_is_measured_before_it_is_read() {
    check_refusal(&"a\n".repeat(2_000_001), "2,000,000 lines of code");
    check_refusal(&"\n".repeat(8_000_001), "8,000,000 lines.");
    check_refusal(&format!("S_NOP 0{}", "\n".repeat(1_000_001)), "1,000,000 lines in an excerpt");
}

#[test]
fn the_code_of_an_upload_counts_together() {
    let unpack = |start: &str, holds_all| {
        let text = start.to_owned() + &"a\n".repeat(1_000_001);
        let file = |name: &str| Member::new(name.into(), Ok(text.clone().into()));
        bundle::unpack(vec![file("a"), file("b")], Limits { holds_all, ..Limits::default() })
    };
    assert!(unpack("", true).remove(0).bytes.is_err_and(|it| it.contains("2,000,000 lines")));
    assert_eq!([unpack("", false).len(), unpack("--- |\n", true).len()], [2, 2]);
}

#[test]
fn functions_are_counted_in_every_form() {
    for function in ["f:\ns_nop 0\n", "# Machine code for function k:\nbb.0:\n"] {
        check_refusal(&function.repeat(100_001), "100,000 functions");
    }
}

#[test]
fn a_function_past_a_limit_keeps_no_code_and_the_others_are_read() {
    let huge = format!("name: huge\nbody: |\n{}", " bb.0:\n".repeat(250_001));
    check_refusal(&huge, "250,000 blocks");
    let input = read(&format!("{huge}---\nname: small\nbody: |\n  S_NOP 0\n"));
    let sizes: Vec<_> = input.functions.iter().map(|it| it.blocks().len()).collect();
    assert_eq!(sizes, [0, 1]);
}

#[test]
fn one_line_cannot_hold_any_amount() {
    check_refusal(&format!("name: k\nbody: |\n a 0{}", ",0".repeat(65_000)), "65,000 operands");
    check_refusal(&format!("name: k\nstack:\n {}", "- ".repeat(100_000)), "512 levels");
    let input = read("name: k\nbody: |\n S_NOP 0 { S_NOP 1 } S_NOP 2 { S_NOP 3 }");
    assert_eq!(input.functions[0].instructions().len(), 2);
}

#[test]
fn a_large_number_costs_no_more_than_a_small_one() {
    let input = read("name: k\nbody: |\n bb.999999999:\n %4000000000:vgpr_32 = IMPLICIT_DEF");
    assert_eq!((input.functions[0].blocks().len(), input.functions[0].virtuals().len()), (1, 1));
}

#[test]
fn a_group_of_attributes_cannot_multiply() {
    let ir = format!("--- |\n define void @k(){} {{\n }}\n", " #0".repeat(10_000));
    let group = format!(" attributes #0 = {{{} }}\n", r#" "a"="b""#.repeat(10_000));
    let input = read(&format!("{ir}{group}...\nname: k\nbody: |\n S_NOP 0"));
    assert!(input.functions[0].ir().unwrap().attributes.len() < 1000);
}
