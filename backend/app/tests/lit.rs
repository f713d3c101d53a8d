use axum::http::Request;
use serde_json::Value;

use crate::process::run;
use crate::site::Site;

const TEST: &str = include_str!("../../../samples/fold-test.mir");
const IR_TEST: &str = "; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s | FileCheck %s
; CHECK-LABEL: f:
; CHECK: v_mov_b32_e32 [[ZERO:v[0-9]+]], 0
define void @f() {
  ret void
}
";

fn parse(text: impl AsRef<[u8]>) -> Value {
    serde_json::from_slice(text.as_ref()).unwrap()
}

fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

#[test]
fn the_exit_status_tells_passed_from_failed_from_no_test() {
    let (status, output, _) = run("test fold-test.mir --format json", "");
    assert_eq!(
        column(&parse(output)["files"][0]["runs"], "status"),
        ["passed", "passed", "unsupported"]
    );
    assert_eq!(status, 0);
    let (status, output, _) = run("test -", &TEST.replace("V_MADMK_F32", "V_MADAK_F32"));
    assert!(status == 1 && output.contains("<stdin>:1: failed: CHECK-NEXT on line 13"), "{output}");
    assert_eq!(run("test gemm.mir", "").0, 2);
}

#[test]
fn a_given_output_is_checked_in_place_of_running_passes() {
    let check = |output| run("test fold-test.mir --line 3 --check -", output).0;
    assert_eq!([check("name: scale_and_add V_MAC_F32_e32"), check("name: scale_and_add")], [0, 1]);
}

#[test]
fn a_version_that_expects_worse_code_fails() {
    let shorter = TEST.replace("# CHECK-NEXT:   dead", "# COM: dead");
    let (status, output, _) = run("test fold-test.mir --since -", &shorter);
    assert!(status == 1 && output.contains("Instructions 4 → 5"), "{output}");
    assert_eq!(run("test - --since fold-test.mir", &shorter).0, 0);
}

#[test]
fn expected_functions_are_listed_only_on_request() {
    let functions = |flag| {
        parse(run(&format!("analyze fold-test.mir --format json {flag}"), "").1)["files"][0]["functions"].take()
    };
    assert_eq!(column(&functions(""), "partial"), [false, false]);
    assert_eq!(
        column(&functions("--expected"), "partial"),
        [false, false, false, true, false, true, true]
    );
}

#[tokio::test]
async fn a_test_in_llvm_ir_is_served_by_what_it_expects() {
    let site = Site::new().await;
    let id = parse(site.post("name=f.ll", IR_TEST).await.body)["id"].as_str().unwrap().to_owned();
    let api = format!("/api/v1/uploads/{id}");
    let test = parse(site.get(&format!("{api}/test")).await.body);
    let expected = &test["functions"][0]["versions"][0];
    assert_eq!((&expected["partial"], &expected["peak"]), (&Value::Bool(true), &Value::Null));
    assert_eq!(site.get(&format!("{api}/functions/{}", expected["index"])).await.status, 200);

    let output = "f:\n v_mov_b32_e32 v7, 0";
    let checked = parse(site.send(Request::post(format!("{api}/test/runs/1")), output).await.body);
    assert_eq!(
        (&checked["status"], &checked["checks"][1]["quote"]["line"]),
        (&"passed".into(), &2.into())
    );
    assert_eq!(site.get(&format!("{api}/test/runs/2")).await.status, 404);
}
