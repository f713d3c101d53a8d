//! Comparisons of two uploads.

use serde_json::{Value, json};

use crate::site::{Reply, Site};
use crate::{GEMM, MISTAKES, POLYNOMIAL, function};

const NARROW: &str = "%0:vgpr_32 = IMPLICIT_DEF\n S_NOP 0\n S_ENDPGM 0, implicit %0";

#[tokio::test]
async fn a_renumbered_copy_differs_as_text_alone() {
    let site = Site::new().await;
    let id = compare_bodies(&site, NARROW, &NARROW.replace("%0", "%9")).await;
    let comparison = site.comparison(&id).await;
    assert_eq!(comparison["headline"], "No change in the code. Occupancy stays at 8 waves.");
    assert_eq!(comparison["renamed"], json!([["%0", "%9"]]));
    assert_eq!(site.comparison(&format!("{id}?by=text")).await["counts"]["changed"], 2);
}

#[tokio::test]
async fn the_headline_the_table_and_the_curves_agree() {
    let site = Site::new().await;
    let wide = "%0:vgpr_32 = IMPLICIT_DEF
        %1:vreg_1024 = IMPLICIT_DEF
        %2:vreg_1024 = IMPLICIT_DEF
        S_NOP 0, implicit %1, implicit %2
        S_ENDPGM 0, implicit %0";
    let comparison = site.comparison(&compare_bodies(&site, NARROW, wide).await).await;
    assert_eq!(
        comparison["headline"],
        "Peak VGPRs went from 1 to 65. Occupancy fell from 8 to 7 waves. \
         1 instruction changed and 2 added."
    );
    let peak = json!({"figure": "peak_vgprs", "label": "Peak VGPRs", "before": 1, "after": 65, "verdict": "worse"});
    assert_eq!(comparison["differences"][1], peak);
    let curves = &comparison["chart"]["panels"][0]["curves"];
    assert_eq!(curves[0]["values"], json!([1, 1, 33, 65, 65, 1]));
    assert_eq!(curves[1]["values"], json!([1, 1, 1, 1, 1, 1]));
}

#[tokio::test]
async fn marks_count_as_a_browser_does() {
    let site = Site::new().await;
    let [before, after] = [1, 22].map(|value| format!("INLINEASM &\"é𝛼\", {value}"));
    let comparison = site.comparison(&compare_bodies(&site, &before, &after).await).await;
    assert_eq!(comparison["rows"]["marks"], json!([[[1, 18, 19]], [[1, 18, 20]]]));
}

#[tokio::test]
async fn functions_without_instructions_compare() {
    let site = Site::new().await;
    let comparison = site.comparison(&compare_bodies(&site, "", NARROW).await).await;
    assert_eq!(comparison["counts"]["added"], 3);
}

#[tokio::test]
async fn the_other_function_is_found_by_name() {
    let site = Site::new().await;
    let one = site.upload(&function("missing_live_in", "S_ENDPGM 0")).await;
    let [several, other] = [site.upload(MISTAKES).await, site.upload(GEMM).await];
    let id = compare(&site, json!({"upload": one}), json!({"upload": several})).await.id();
    let after = site.get(&format!("/api/v1/comparisons/{id}/after/source")).await;
    assert!(after.text().contains("missing_live_in") && !after.text().contains("killed_too_early"));

    let refusal = compare(&site, json!({"upload": other}), json!({"upload": several})).await;
    refusal.check_problem(422, "no function named gemm");
    let refusal = compare(&site, json!({"upload": several}), json!({"upload": several})).await;
    refusal.check_problem(422, "Say which");
    let refusal =
        compare(&site, json!({"upload": one, "function": 1}), json!({"upload": one})).await;
    refusal.check_problem(404, "0 to 0");
}

#[tokio::test]
async fn a_comparison_does_not_reveal_the_ids_of_its_inputs() {
    let site = Site::new().await;
    let [first, second] = [site.upload(POLYNOMIAL).await, site.upload(GEMM).await];
    let of_uploads = compare(&site, json!({"upload": first}), json!({"upload": second})).await.id();
    let of_a_run = site.run(&first, json!({"passes": ["mac-fold"]})).await.id();
    for id in [of_uploads, of_a_run] {
        let parts = ["", "/before", "/after", "/before/source", "/after/source"];
        let paths = parts.map(|part| format!("/api/v1/comparisons/{id}{part}"));
        for path in paths.into_iter().chain([format!("/c/{id}")]) {
            let reply = site.get(&path).await;
            assert_eq!(reply.status, 200);
            assert!(!reply.text().contains(&first) && !reply.text().contains(&second), "{path}");
        }
        site.get(&format!("/api/v1/uploads/{id}")).await.check_problem(404, "no upload");
    }
}

async fn compare(site: &Site, before: Value, after: Value) -> Reply {
    site.post_json("/api/v1/comparisons?mcpu=gfx942", json!({"before": before, "after": after}))
        .await
}

async fn compare_bodies(site: &Site, before: &str, after: &str) -> String {
    let before = site.upload(&function("f", before)).await;
    let after = site.upload(&function("f", after)).await;
    compare(site, json!({"upload": before}), json!({"upload": after})).await.id()
}
