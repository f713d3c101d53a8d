//! `mirscope analyze`, as a process.

use serde_json::Value;

use crate::function;
use crate::process::{mirscope, run};

#[test]
fn files_are_listed_in_order_even_if_one_is_missing() {
    let (status, output, _) = run("analyze mistakes.mir missing.mir gemm.mir --format json", "");
    let report: Value = serde_json::from_str(&output).unwrap();
    let names: Vec<_> = report["files"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["mistakes.mir", "missing.mir", "gemm.mir"]);
    assert_eq!(report["files"][1]["diagnostics"][0]["severity"], "error");
    assert_eq!(status, 2);
}

#[test]
fn findings_and_unread_lines_do_not_fail_it() {
    let damaged = function("f", "S_NOP 0\n S_NOP ???");
    let (status, output, _) = run("analyze mistakes.mir -", &damaged);
    assert!(output.contains("<stdin>:6:"), "{output}");
    assert_eq!(status, 0);
}

#[test]
fn options_reach_the_analysis() {
    let text = function("f", "%0:vreg_64 = IMPLICIT_DEF\n S_ENDPGM 0, implicit %0");
    let (_, output, _) =
        run("analyze - --mcpu gfx1100 --wave 64 --lds 512 --timeline --format json", &text);
    let function = &serde_json::from_str::<Value>(&output).unwrap()["files"][0]["functions"][0];
    assert_eq!(function["gpu"], "gfx1100");
    assert_eq!(function["wave_size"], 64);
    assert_eq!(function["lds"]["dynamic_bytes"], 512);
    assert_eq!(function["timeline"]["virtual"]["vgpr"], serde_json::json!([2, 0]));
}

#[test]
fn an_unknown_gpu_is_unusable_input() {
    let (status, _, errors) = run("analyze gemm.mir --mcpu gfx94", "");
    assert!(errors.contains("gfx942"), "{errors}");
    assert_eq!(status, 2);
}

#[test]
fn a_closed_pipe_is_no_error() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = mirscope("analyze gemm.mir").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn only_the_sample_of_mistakes_has_something_wrong() {
    let samples = "gemm.mir gemm-allocated.mir gemm-spilling.mir attention.mir";
    let (_, output, _) = run(&format!("analyze {samples} --format json"), "");
    assert!(
        !output.contains(r#""severity":"error""#) && !output.contains(r#""severity":"warning""#)
    );
    let (_, output, _) = run("analyze mistakes.mir --format json", "");
    let report: Value = serde_json::from_str(&output).unwrap();
    let findings = report["files"][0]["diagnostics"].as_array().unwrap();
    assert_eq!(findings.iter().map(|it| &it["line"]).collect::<Vec<_>>(), [13, 27, 42]);
}
