//! What the pages hold before any script runs.

use axum::http::Request;

use crate::site::Site;

#[tokio::test]
async fn home_states_the_limit_and_offers_the_samples() {
    let site = Site::new().await;
    let home = site.get("/").await;
    assert!(home.text().contains("Up to 1 MiB"));
    assert!(home.text().contains("GEMM that spills"));
    assert_eq!(site.get("/samples/gemm.mir").await.text(), crate::GEMM);
}

#[tokio::test]
async fn a_static_file_that_the_browser_has_is_not_sent_again() {
    let site = Site::new().await;
    let first = site.get("/static/css/base.css").await;
    assert_eq!(first.header("content-type"), "text/css");
    let again = Request::get("/static/css/base.css").header("if-none-match", first.header("etag"));
    assert_eq!(site.send(again, ()).await.status, 304);
}
