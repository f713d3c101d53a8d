use mirscope_lit::Script;
use mirscope_lit::filecheck::{self, Error, Options, Outcome, State, Verdict};
use proptest::prelude::*;

fn run(arguments: &str, test: &str, output: &str) -> Result<Outcome, Error> {
    let script = Script::parse(&format!("FileCheck {arguments}"));
    filecheck::check(test, output, &Options::from_command(&script.commands[0])?)
}

/// `failing` are the lines of the checks that must fail.
#[track_caller]
fn check(arguments: &str, test: &str, output: &str, failing: &[u32]) {
    let outcome = run(arguments, test, output).unwrap();
    assert_eq!(outcome.failures().map(|(check, _)| check.line).collect::<Vec<_>>(), failing);
    assert_eq!(outcome.verdict == Verdict::Passed, failing.is_empty());
}

#[track_caller]
fn check_error(test: &str, line: u32, words: &str) {
    let error = run("", test, "text").unwrap_err();
    assert!(error.line == line && error.message.contains(words), "{error:?}");
}

#[test]
fn checks_match_in_order_and_blanks_are_alike() {
    check("", "; CHECK: a  b\n; CHECK: c", "a\t b\r\nc", &[]);
    check("", "; CHECK: c\n; CHECK: a b", "a b\nc", &[2]);
    check("--strict-whitespace", "; CHECK: a  b", "a b", &[1]);
}

#[test]
fn next_same_and_empty_count_lines() {
    let test = "CHECK: a\nCHECK-SAME: b\nCHECK-NEXT: c\nCHECK-EMPTY:\nCHECK-NEXT: d";
    check("", test, "a b\nc\n\nd", &[]);
    check("", test, "a\nb\nc\n\nd", &[2]);
    check("", test, "a b\nx\nc\n\nd", &[3]);
    check("", test, "a b\nc\nd\n\n", &[4]);
}

#[test]
fn a_not_guards_only_its_gap() {
    let test = "CHECK: a\nCHECK-NOT: x\nCHECK: b";
    check("", test, "x a b x", &[]);
    check("", test, "a x b", &[2]);
    check("--implicit-check-not=y", test, "a b y", &[0]);
}

#[test]
fn dags_match_in_any_order_but_never_the_same_text() {
    check("", "CHECK-DAG: a\nCHECK-DAG: b\nCHECK: c", "b a c", &[]);
    check("", "CHECK-DAG: a\nCHECK-DAG: a", "a", &[2]);
    check("-allow-deprecated-dag-overlap", "CHECK-DAG: a\nCHECK-DAG: a", "a", &[]);
}

#[test]
fn labels_confine_checks_and_failures() {
    let test = "CHECK-LABEL: f:\nCHECK: x\nCHECK-LABEL: g:\nCHECK-COUNT-2: x";
    check("", test, "f:\ng:\nx x", &[2]);
    check("", test, "f:\ng:\nx", &[2, 4]);
}

#[test]
fn a_regex_takes_its_longest_alternative() {
    check("", "CHECK: [[V:a|ab]]\nCHECK: =[[V]]=", "ab =a=", &[2]);
    check("", "CHECK: [[V:a|ab]]{{c|bcd}}\nCHECK: =[[V]]=", "abcd =a=", &[]);
}

#[test]
fn a_variable_can_be_used_on_its_own_line() {
    check("", "CHECK: add [[R:v[0-9]+]], [[R]]{{$}}", "add v1, v12\nadd v3, v3", &[]);
    check("", "CHECK: add [[R:v[0-9]+]], [[R]]{{$}}", "add v1, v12", &[1]);
}

#[test]
fn labels_end_the_scope_of_variables_on_request() {
    let test = "CHECK: [[A:a]][[$B:b]]\nCHECK-LABEL: f\nCHECK: [[$B]]\nCHECK: [[A]]";
    check("", test, "ab f ba", &[]);
    check("-enable-var-scope", test, "ab f ba", &[4]);
}

#[test]
fn numbers_are_computed_and_formatted() {
    let test = "CHECK: v[[#LOW:]]\nCHECK: v[[#LOW+1]] [[#%#.4x,mul(LOW,STEP)]] [[@LINE]]";
    check("-D#STEP=4", test, "v7 v8 0x001c 2", &[]);
    check("-D#STEP=4", test, "v7 v9 0x001c 2", &[2]);
}

#[test]
fn only_whole_words_are_prefixes_and_comments_hide_them() {
    check("-check-prefixes=A,AB", "A: x\nXA: no\nCOM: A: no\nAB{LITERAL}: [[y]]", "x [[y]]", &[]);
}

#[test]
fn a_result_names_the_lines_and_the_variables() {
    let outcome =
        run("", "CHECK: mov [[R:v.]]\nCHECK: add [[R]], 1", "nop\nmov v1\nadd v2, 1").unwrap();
    let defined = vec![("R".to_owned(), "v1".to_owned())];
    assert_eq!(outcome.checks[0].state, State::Matched { lines: (2, 2), defined: defined.clone() });
    let (_, failure) = outcome.failures().next().unwrap();
    assert_eq!((failure.culprit, &failure.used), (Some(3), &defined));
}

#[test]
fn checks_that_make_no_sense_are_errors() {
    check_error("\nCHECK-NEXT: a", 2, "no check before it");
    check_error("CHECK: {{a**}}", 1, "nothing to repeat");
    check_error("CHECK-LABEL: [[A:a]]", 1, "label");
    check_error("CHECK-COUNT-0: a", 1, "count");
    check_error("CHECK_NEXT: a", 1, "misspelled");
    check_error("GCN: a", 0, "No check has the prefix CHECK");
}

#[test]
fn costly_patterns_are_given_up() {
    let explosive = "CHECK: [[A:a*]][[B:a*]][[C:a*]][[D:a*]][[A]][[B]][[C]][[D]]{{b}}";
    assert_eq!(run("", explosive, &"a".repeat(500)).unwrap().verdict, Verdict::TooCostly);
    assert_eq!(run("", "CHECK-COUNT-2000000000: {{^}}", "a").unwrap().verdict, Verdict::TooCostly);
    check_error("CHECK: {{((a{255}){255}){255} }}", 1, "too large");
    check_error(&["CHECK: {{", &"a".repeat(20_000), "}}"].concat(), 1, "limit of 16384 bytes");
    let sums = format!("CHECK-COUNT-2000000000: [[#0{}]]", "+0".repeat(10_000));
    assert_eq!(run("", &sums, &"0".repeat(100_000)).unwrap().verdict, Verdict::TooCostly);
}

#[test]
fn nested_repetition_is_not_costly() {
    check("", "CHECK: {{(a+)+(a|aa)*[b]}}", &"a".repeat(500), &[1]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_matches_its_own_lines(lines in prop::collection::vec("[a-c%$(.*é][a-c %$(.*é]{0,8}", 1..8)) {
        let test = format!("CHECK: {}", lines.join("\nCHECK-NEXT: "));
        check("", &test, &lines.join("\n"), &[]);
    }

    #[test]
    fn no_pattern_panics(pattern in r"(\{\{|\}\}|\[\[|\]\]|\[\[#|[]\[(){}|*+?^$\\.:,%@Xé1-]){1,12}", output in "[Xé1\n]{1,9}") {
        if let Ok(outcome) = run("", &format!("CHECK: {pattern}"), &output) {
            prop_assert_eq!(outcome.checks.len(), 1);
        }
    }
}
