//! What the pages hold before any script runs.

use axum::http::Request;

use crate::site::Site;
use crate::{GEMM, MISTAKES, function};

#[tokio::test]
async fn home_states_the_limit_and_offers_the_samples() {
    let site = Site::new().await;
    let home = site.get("/").await;
    assert!(home.text().contains("Up to 1 MiB"));
    assert!(home.text().contains("GEMM that spills"));
    assert_eq!(site.get("/samples/gemm.mir").await.text(), GEMM);
}

#[tokio::test]
async fn a_static_file_that_the_browser_has_is_not_sent_again() {
    let site = Site::new().await;
    let first = site.get("/static/css/base.css").await;
    assert_eq!(first.header("content-type"), "text/css");
    let again = Request::get("/static/css/base.css").header("if-none-match", first.header("etag"));
    assert_eq!(site.send(again, ()).await.status, 304);
}

#[tokio::test]
async fn the_table_links_each_function_and_keeps_the_overrides() {
    let site = Site::new().await;
    let id = site.post_form(&[("a.mir", MISTAKES), ("b.mir", GEMM)]).await.id();
    let page = site.get(&format!("/u/{id}?mcpu=gfx950")).await;
    assert!(page.text().contains("4 functions, 2 with faults."));
    assert!(page.text().contains(r#"href="?fn=3&#38;mcpu=gfx950" title="gemm""#));
}

#[tokio::test]
async fn an_unread_line_is_quoted_where_reading_stopped_and_stays_text() {
    let site = Site::new().await;
    let text = function("'<i>f'", "S_NOP 0\n S_NOP 0, ?<b>\n S_ENDPGM 0") + MISTAKES;
    let id = site.post("name=%3Cu%3E.mir", text).await.id();
    let page = site.get(&format!("/u/{id}")).await;
    assert!(page.text().contains("S_NOP 0, <mark>?&#60;b&#62;</mark>"), "{}", page.text());
    assert!(!["<i>", "<b>", "<u>"].iter().any(|tag| page.text().contains(tag)));
}
