//! What all of the API shares: its document, ETags, compression and metrics.

use std::io::Read;

use axum::http::Request;
use mirscope::web::routes;

use crate::GEMM;
use crate::site::Site;

#[tokio::test]
async fn the_document_and_the_reference_have_every_route_and_every_type() {
    let site = Site::new().await;
    let reply = site.get("/api/v1/openapi.json").await;
    let (document, page) = (reply.json(), site.get("/reference").await);
    for route in routes::all().iter().filter(|it| it.path.starts_with("/api/")) {
        let operation = &document["paths"][route.path][route.method.as_str().to_lowercase()];
        assert!(operation["summary"].as_str().unwrap().ends_with('.'), "{}", route.path);
        assert!(!route.replies.is_empty() && page.text().contains(route.path), "{}", route.path);
    }
    for rest in reply.text().split("\"$ref\":\"#").skip(1) {
        let pointer = rest.split('"').next().unwrap();
        assert!(document.pointer(pointer).is_some(), "{pointer}");
    }
}

#[tokio::test]
async fn a_reply_that_the_client_has_is_not_sent_again() {
    let site = Site::new().await;
    let id = site.upload(GEMM).await;
    let paths = ["", "?mcpu=gfx90a", "/source"].map(|it| format!("/api/v1/uploads/{id}{it}"));
    let mut earlier_tag = "\"other\"".to_owned();
    for path in paths.into_iter().chain([format!("/u/{id}"), "/api/v1/passes".into()]) {
        let holding = |tags: &str| site.send(Request::get(&path).header("if-none-match", tags), ());
        let fresh = holding(&earlier_tag).await;
        assert_eq!(fresh.status, 200);
        let again = holding(&format!("{earlier_tag}, {}", fresh.header("etag"))).await;
        assert_eq!((again.status, again.body.len()), (304, 0));
        earlier_tag = fresh.header("etag").to_owned();
    }
}

#[tokio::test]
async fn replies_are_compressed_as_the_client_offers() {
    let site = Site::new().await;
    let path = format!("/api/v1/uploads/{}/functions/0", site.upload(GEMM).await);
    let offering = |codings| site.send(Request::get(&path).header("accept-encoding", codings), ());
    let plain = offering("br, gzip;q=0").await;
    assert!(!plain.headers.contains_key("content-encoding"));

    let packed = offering("gzip, deflate, br, zstd").await;
    assert_eq!(packed.header("content-encoding"), "zstd");
    assert_eq!(zstd::decode_all(&packed.body[..]).unwrap(), plain.body);

    let (packed, mut unpacked) = (offering("zstd; q=0.0, GZIP;q=0.5").await, Vec::new());
    flate2::read::GzDecoder::new(&packed.body[..]).read_to_end(&mut unpacked).unwrap();
    assert_eq!((packed.header("vary"), &unpacked[..]), ("accept-encoding", &plain.body[..]));
}

#[tokio::test]
async fn metrics_count_by_route_and_name_no_id() {
    let site = Site::new().await;
    let id = site.upload(GEMM).await;
    site.get(&format!("/u/{id}")).await;
    site.get(&format!("/u/{id}/nothing")).await;
    let metrics = site.get("/metrics").await;
    let line = r#"mirscope_request_seconds_count{method="GET",route="/u/{id}",status="200"} 1"#;
    assert!(metrics.text().contains(line), "{}", metrics.text());
    assert!(!metrics.text().contains(&id));
}
