//! Passes, from the command line and through REST.

use serde_json::{Value, json};

use crate::process::run;
use crate::site::Site;
use crate::{GEMM, MISTAKES, POLYNOMIAL, function};

#[test]
fn run_prints_mir_and_keeps_remarks_off_standard_output() {
    let (status, output, remarks) = run("run --pass mac-fold polynomial.mir --remarks", "");
    assert_eq!(status, 0);
    assert!(output.contains("V_FMAAK_F32") && !output.contains("mac-fold: "));
    assert!(
        remarks.starts_with("polynomial.mir:") && remarks.contains(": mac-fold: "),
        "{remarks}"
    );
}

#[test]
fn run_takes_every_function_and_follows_the_release() {
    let constant = "%0:sgpr(s64) = G_CONSTANT i64 4294967297\n S_ENDPGM 0, implicit %0";
    let text = function("f", constant) + &function("g", constant);
    let sequences = |options: &str| {
        let (status, output, errors) =
            run(&format!("run --pass select-constants - {options}"), &text);
        assert_eq!(
            (status, errors.contains("is a guess")),
            (0, !options.contains("mcpu")),
            "{errors}"
        );
        output.matches("REG_SEQUENCE").count()
    };
    assert_eq!(sequences("--llvm 12"), 2);
    assert_eq!(sequences("--mcpu gfx900"), 0);
}

#[test]
fn a_refusal_has_the_line_and_the_llc_command_and_no_output() {
    let text = function("f", "S_NOP 0\n S_NOP ???");
    let (status, output, errors) = run("run --pass mac-fold - --mcpu gfx900", &text);
    assert_eq!((status, output.as_str()), (2, ""));
    assert!(errors.contains("<stdin>:6: mac-fold:"), "{errors}");
    assert!(errors.contains("-stop-before=twoaddressinstruction"), "{errors}");
}

#[test]
fn an_unknown_pass_gets_the_list() {
    let (status, _, errors) = run("run --pass fold gemm.mir", "");
    assert!(status == 2 && errors.contains("select-constants"), "{errors}");
}

#[tokio::test]
async fn the_download_is_what_run_prints_also_after_a_restart() {
    let site = Site::new().await;
    let id = site
        .run(&site.upload(POLYNOMIAL).await, json!({"passes": ["mac-fold", "regalloc"]}))
        .await
        .id();
    let (_, printed, _) = run("run --pass mac-fold,regalloc polynomial.mir", "");
    let path = format!("/api/v1/comparisons/{id}/after/source");
    assert_eq!(site.get(&path).await.text(), printed);
    assert_eq!(site.restart().await.get(&path).await.text(), printed);
}

#[tokio::test]
async fn each_remark_is_on_the_row_of_its_line() {
    let site = Site::new().await;
    let id = site.run(&site.upload(POLYNOMIAL).await, json!({"passes": ["mac-fold"]})).await.id();
    let comparison = site.comparison(&id).await;
    let before = site.get(&format!("/api/v1/comparisons/{id}/before")).await.json();
    let at = |list: &Value, index: &Value| list[index.as_u64().unwrap() as usize].clone();
    assert_ne!(comparison["remarks"], json!([]));
    for remark in comparison["remarks"].as_array().unwrap() {
        let instruction = at(&comparison["rows"]["lines"][0], &remark["row"]);
        assert_eq!(at(&before["code"]["line"], &instruction), remark["line"]);
    }
}

#[tokio::test]
async fn a_result_is_an_upload_on_which_more_passes_run() {
    let site = Site::new().await;
    let folded =
        site.run(&site.upload(POLYNOMIAL).await, json!({"passes": ["mac-fold"]})).await.id();
    let result = site.comparison(&folded).await["result"].as_str().unwrap().to_owned();
    let allocated = site.run(&result, json!({"passes": ["regalloc"]})).await.id();

    let site = site.restart().await;
    assert_eq!(site.comparison(&allocated).await["files"][1], "k.mac-fold.regalloc.mir");
    assert_eq!(site.get(&format!("/u/{result}")).await.status, 200);
    assert!(
        site.get(&format!("/api/v1/uploads/{result}/source")).await.text().contains("V_FMAAK_F32")
    );
}

#[tokio::test]
async fn the_same_run_has_one_link_and_other_options_another() {
    let site = Site::new().await;
    let upload = site.upload(GEMM).await;
    let first = site.run(&upload, json!({"passes": ["regalloc"]})).await.id();
    assert_eq!(site.run(&upload, json!({"passes": ["regalloc"], "llvm": 22})).await.id(), first);

    let tighter = json!({"passes": ["regalloc"], "occupancy": 8});
    let again =
        site.post_json(&format!("/api/v1/comparisons/{first}/runs"), tighter.clone()).await.id();
    assert_ne!(again, first);
    assert_eq!(site.run(&upload, tighter).await.id(), again);
    let occupancy = &site.comparison(&again).await["differences"][0];
    assert_eq!((&occupancy["label"], &occupancy["after"]), (&json!("Occupancy"), &json!(8)));
}

#[tokio::test]
async fn a_bad_run_is_refused_and_stores_nothing() {
    let site = Site::new().await;
    let upload = site.upload(&function("f", "S_NOP 0\n S_NOP ???")).await;
    let run = |recipe| site.run(&upload, recipe);
    run(json!({"passes": ["mac-fold"]})).await.check_problem(422, "k.mir:6: mac-fold:");
    run(json!({"passes": ["fold"]})).await.check_problem(400, "The passes are");
    run(json!({"passes": []})).await.check_problem(400, "at least one");
    run(json!({"passes": vec!["mac-fold"; 17]})).await.check_problem(400, "at most 16");
    run(json!({"passes": ["mac-fold"], "vgpr": 3})).await.check_problem(400, "`vgprs`");
    let stored = sqlx::query_scalar::<_, u32>("SELECT count(*) FROM uploads");
    assert_eq!(stored.fetch_one(&site.database().await).await.unwrap(), 1);
}

#[tokio::test]
async fn the_passes_that_suit_a_function_follow_from_its_stage() {
    let site = Site::new().await;
    let generic = function("f", "%0:sgpr(s32) = G_CONSTANT i32 1");
    let id = site.upload(&(generic + MISTAKES)).await;
    let suits = async |index, pass| {
        let passes =
            site.get(&format!("/api/v1/uploads/{id}/functions/{index}/passes")).await.json();
        passes.as_array().unwrap().iter().any(|it| it["name"] == pass && it["suits"] == true)
    };
    assert!(suits(0, "select-constants").await && !suits(0, "regalloc").await);
    assert!(suits(1, "regalloc").await && !suits(1, "select-constants").await);
    assert!(!suits(3, "regalloc").await);
}

#[test]
fn assembly_is_refused_with_the_command_that_gives_mir() {
    let (status, output, errors) = run("run --pass hazards - --mcpu gfx942", "s_endpgm");
    assert_eq!((status, output.as_str()), (2, ""));
    assert!(errors.contains("llc -stop-before=post-RA-hazard-rec"), "{errors}");
}
