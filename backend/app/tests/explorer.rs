//! The explorer's page and its data.

use crate::site::Site;
use crate::{GEMM, MISTAKES, function};

#[tokio::test]
async fn one_function_opens_directly_and_others_by_their_index() {
    let site = Site::new().await;
    let (one, three) = (site.upload(GEMM).await, site.upload(MISTAKES).await);
    assert!(site.get(&format!("/u/{one}")).await.text().contains(r#"data-function="0""#));
    assert!(!site.get(&format!("/u/{three}")).await.text().contains("data-function"));
    assert!(site.get(&format!("/u/{three}?fn=2")).await.text().contains("missing_live_in"));
    assert_eq!(site.get(&format!("/u/{three}?fn=3")).await.status, 404);
}

#[tokio::test]
async fn the_data_carries_the_summary_for_the_gpu_in_the_query() {
    let site = Site::new().await;
    let upload = format!("/api/v1/uploads/{}", site.upload(MISTAKES).await);
    let data = site.get(&format!("{upload}/functions/1?mcpu=gfx908")).await.json();
    let report = site.get(&format!("{upload}?mcpu=gfx908")).await.json();
    assert_eq!(data["summary"]["gpu"], "gfx908");
    assert_eq!(data["summary"], report["files"][0]["functions"][1]);
    site.get(&format!("{upload}/functions/3")).await.check_problem(404, "numbered 0 to 2");
}

#[tokio::test]
async fn names_stay_text_in_the_page() {
    let site = Site::new().await;
    let id = site.post("name=%3Cu%3E.mir", function("'<i>f'", "S_ENDPGM 0")).await.id();
    let page = site.get(&format!("/u/{id}")).await;
    assert!(page.text().contains("&#60;i&#62;f"));
    assert!(!page.text().contains("<i>") && !page.text().contains("<u>"));
}
