//! Who is refused, and how failures look.

use axum::http::Request;

use crate::MISTAKES;
use crate::site::Site;

#[tokio::test]
async fn a_loopback_service_answers_only_to_loopback_names() {
    let site = Site::new().await;
    for (host, status) in [
        ("localhost:8080", 200),
        ("LOCALHOST", 200),
        ("127.0.0.1:9000", 200),
        ("[::1]:8080", 200),
        ("other.example:8080", 403),
        ("localhost.other.example", 403),
        ("127.0.0.1.other.example", 403),
        ("", 403),
    ] {
        let reply = site.send(Request::get("/healthz").header("host", host), ()).await;
        assert_eq!(reply.status, status, "{host}");
    }
}

#[tokio::test]
async fn a_service_for_the_network_answers_to_any_name() {
    let site = Site::with("--address 0.0.0.0 --anonymous").await;
    let request = Request::post("/api/v1/uploads").header("host", "team.example");
    let reply = site.send(request, MISTAKES).await;
    assert_eq!(reply.json()["url"], format!("http://team.example/u/{}", reply.id()));
}

#[tokio::test]
async fn only_our_own_pages_may_upload() {
    let site = Site::new().await;
    let post =
        |name, value| site.send(Request::post("/api/v1/uploads").header(name, value), MISTAKES);
    for origin in ["http://other.example", "http://localhost:3000", "null"] {
        post("origin", origin).await.check_problem(403, "other sites");
    }
    post("sec-fetch-site", "cross-site").await.check_problem(403, "other sites");
    assert_eq!(post("origin", "http://localhost:8080").await.status, 201);
}

#[tokio::test]
async fn pages_files_and_errors_all_carry_the_security_headers() {
    let site = Site::new().await;
    for path in ["/", "/static/css/base.css", "/missing", "/api/v1/missing"] {
        let reply = site.get(path).await;
        assert!(reply.header("content-security-policy").starts_with("default-src 'none';"));
        assert_eq!(reply.header("referrer-policy"), "no-referrer");
        assert_eq!(reply.header("x-content-type-options"), "nosniff");
    }
}

#[tokio::test]
async fn nothing_lists_uploads() {
    let reply = Site::new().await.get("/api/v1/uploads").await;
    reply.check_problem(405, "Allow");
    assert_eq!(reply.header("allow"), "POST");
}

#[tokio::test]
async fn a_failure_is_json_under_api_and_a_page_elsewhere() {
    let site = Site::new().await;
    site.get("/api/v1/missing").await.check_problem(404, "nothing at this address");
    let page = site.get("/missing").await;
    assert_eq!((page.status, page.header("content-type")), (404, "text/html; charset=utf-8"));
    assert!(page.text().contains("nothing at this address"));
}

#[tokio::test]
async fn our_own_failure_shows_no_internals() {
    let site = Site::new().await;
    let id = site.upload(MISTAKES).await;
    sqlx::query("UPDATE sources SET zstd = x'00'").execute(&site.database().await).await.unwrap();
    let reply = site.get(&format!("/api/v1/uploads/{id}/source")).await;
    reply.check_problem(500, "Its log has the cause");
}
