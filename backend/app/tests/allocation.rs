//! The explanation of an allocation, through REST and from the command line.

use serde_json::{Value, json};

use crate::process::run;
use crate::site::Site;
use crate::{GEMM, POLYNOMIAL, function};

const GEMM_ALLOCATED: &str = include_str!("../../../samples/gemm-allocated.mir");

/// `%0` lives across a loop that needs two more VGPRs.
const SQUEEZED: &str = "S_NOP 0, implicit-def %0:vgpr_32
    bb.1:
    S_NOP 0, implicit-def %1:vreg_64
    S_NOP 0, implicit %1
    S_CBRANCH_SCC1 %bb.1, implicit undef $scc
    bb.2:
    S_ENDPGM 0, implicit %0";

async fn allocate(site: &Site, upload: &str, vgprs: Option<u32>) -> String {
    let id = site.run(upload, json!({"passes": ["regalloc"], "vgprs": vgprs})).await.id();
    format!("/api/v1/comparisons/{id}")
}

#[tokio::test]
async fn a_spill_has_its_floor_its_reason_and_its_stays() {
    let site = Site::new().await;
    let upload = site.post("name=k.mir&mcpu=gfx900", function("f", SQUEEZED)).await.id();
    let path = allocate(&site, &upload, Some(2)).await;
    let report = site.get(&format!("{path}/allocation")).await.json();
    assert_eq!([&report["mirscope"]["traffic"]["spills"], &report["spill_floor"]], [2, 2]);
    assert_eq!(report["llvm"], Value::Null);

    let registers = site.get(&format!("{path}/allocation/registers")).await.json();
    assert_eq!(registers["name"], json!(["%0", "%1"]));
    assert_eq!(registers["stays"]["place"], json!(["vgpr", "scratch", "vgpr", "vgpr"]));
    assert_eq!(registers["stays"]["arrival"], json!(["start", "spill", "reload", "start"]));
    let spill =
        json!({"register": 0, "lanes": 1, "refuge": "scratch", "cause": "peak", "instruction": 2});
    assert_eq!(registers["spills"], json!([spill]));
}

#[tokio::test]
async fn llvm_s_allocation_is_found_in_the_same_upload_without_giving_that_away() {
    let site = Site::new().await;
    let secret = function("secret", "S_ENDPGM 0");
    let files = [("k.mir", GEMM), ("other.mir", &secret), ("k.post.mir", GEMM_ALLOCATED)];
    let upload = site.post_form(&files).await.id();
    let reply = site.get(&format!("{}/allocation", allocate(&site, &upload, None).await)).await;
    let theirs =
        &site.get(&format!("/api/v1/uploads/{upload}")).await.json()["files"][2]["functions"][0];
    assert_eq!(reply.json()["llvm"]["source"], "k.post.mir");
    assert_eq!(reply.json()["llvm"]["used"], theirs["used"]);
    assert!([&upload, "secret", "other.mir"].iter().all(|it| !reply.text().contains(it)));
}

#[tokio::test]
async fn only_llvm_s_allocation_of_the_same_function_is_put_beside_ours() {
    let site = Site::new().await;
    let path = allocate(&site, &site.upload(GEMM).await, None).await;
    let result = site.get(&path).await.json()["result"].as_str().unwrap().to_owned();
    let beside = async |upload: &str| {
        let pair = json!({"before": {"upload": upload}, "after": {"upload": result}});
        let id = site.post_json("/api/v1/comparisons", pair).await.id();
        site.get(&format!("{path}/allocation?beside={id}")).await
    };
    let report = beside(&site.upload(GEMM_ALLOCATED).await).await.json();
    assert!(report["headline"].as_str().unwrap().contains("LLVM's"), "{report}");
    beside(&result).await.check_problem(422, "mirscope's own allocator");
    beside(&site.upload(GEMM).await).await.check_problem(422, "still has virtual registers");
    beside(&site.upload(POLYNOMIAL).await).await.check_problem(422, "its function is");
    let fewer = GEMM_ALLOCATED.lines().filter(|line| !line.contains("V_MFMA"));
    let fewer = site.upload(&fewer.collect::<Vec<_>>().join("\n")).await;
    beside(&fewer).await.check_problem(422, "0 matrix instructions");
}

#[tokio::test]
async fn a_step_has_the_figures_of_its_run_and_needs_only_the_link() {
    let mut site = Site::with("--address 0.0.0.0").await;
    site.sign_in(None).await;
    let upload = site.upload(GEMM).await;
    let path = allocate(&site, &upload, None).await;
    let at_eight = site.run(&upload, json!({"passes": ["regalloc"], "occupancy": 8})).await.id();

    site.token = None;
    let expected = site.get(&format!("/api/v1/comparisons/{at_eight}/allocation")).await.json();
    let step = site.get(&format!("{path}/allocation/steps/8")).await.json();
    assert_eq!(step["mirscope"], expected["mirscope"]);
    assert_eq!(step["mirscope"]["occupancy"], 8);
    site.get(&format!("{path}/allocation/steps/99")).await.check_problem(404, "steps are [");
    let again = json!({"passes": ["regalloc"], "occupancy": 7});
    assert_eq!(site.post_json(&format!("{path}/runs"), again).await.status, 401);
}

#[tokio::test]
async fn a_step_that_cannot_be_met_says_why() {
    let site = Site::new().await;
    let wide = function("f", "S_NOP 0, implicit-def %0:vreg_1024\nS_ENDPGM 0, implicit %0");
    let path = allocate(&site, &site.post("name=k.mir&mcpu=gfx900", wide).await.id(), None).await;
    let step = site.get(&format!("{path}/allocation/steps/10")).await.json();
    assert_eq!(step["mirscope"], Value::Null);
    assert!(step["refusal"].as_str().unwrap().contains("needs 32 VGPRs"), "{step}");
}

#[tokio::test]
async fn other_comparisons_have_no_allocation() {
    let site = Site::new().await;
    let id =
        site.run(&site.upload(GEMM_ALLOCATED).await, json!({"passes": ["regalloc"]})).await.id();
    for part in ["", "/registers", "/steps/8"] {
        let reply = site.get(&format!("/api/v1/comparisons/{id}/allocation{part}")).await;
        reply.check_problem(404, "no allocation");
    }
}

#[tokio::test]
async fn the_command_line_reports_what_rest_does() {
    let site = Site::new().await;
    let path = allocate(&site, &site.upload(GEMM).await, Some(40)).await;
    let mut expected = site.get(&format!("{path}/allocation")).await.json();
    expected["registers"] = site.get(&format!("{path}/allocation/registers")).await.json();
    let (_, printed, _) = run("run --pass regalloc --vgprs 40 --report=json gemm.mir", "");
    assert_eq!(serde_json::from_str::<Value>(&printed).unwrap(), json!({"functions": [expected]}));

    let (status, text, _) =
        run("run --pass regalloc --report gemm.mir --beside gemm-allocated.mir", "");
    assert!(status == 0 && text.contains("LLVM's is from gemm-allocated.mir"), "{text}");
    assert_eq!(run("run --pass mac-fold --report gemm.mir", "").0, 2);
}
