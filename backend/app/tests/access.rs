//! Who may do what, on every route of the table.

use axum::http::{Method, Request};
use mirscope::web::routes;
use serde_json::json;

use crate::site::{Reply, Site};
use crate::{MISTAKES, POLYNOMIAL};

const GUARDED: [&str; 2] = ["--address 0.0.0.0", "--public-url https://mirscope.example"];

/// What anybody may call beside reading by a link. Each checks a secret of its own.
const OPEN_WRITES: [&str; 2] = ["/api/v1/session", "/api/v1/uploads/{id}"];

/// Reads that name no id, and yet tell nothing of what is stored.
const PUBLIC: &[&str] = &[
    "/",
    "/healthz",
    "/static/{*path}",
    "/samples/{*path}",
    "/sign-in",
    "/reference",
    "/layouts",
    "/api/v1/openapi.json",
    "/api/v1/passes",
    "/api/v1/layouts",
];

/// Stated here anew, so that a mistake in the table shows.
fn needs_token(method: &Method, path: &str) -> bool {
    match *method {
        Method::GET => {
            !path.contains("{id}") && !PUBLIC.contains(&path) && !path.contains("/layouts/")
        }
        _ => !OPEN_WRITES.contains(&path),
    }
}

async fn call(site: &Site, method: &Method, path: &str, headers: &[(&str, &str)]) -> Reply {
    let segment = |segment| match segment {
        "{id}" => "0123456789abcdef0123456789abcdef",
        "{project}" => "ours",
        _ if segment.starts_with('{') => "0",
        _ => segment,
    };
    let path: Vec<_> = path.split('/').map(segment).collect();
    let request = Request::builder().method(method).uri(path.join("/"));
    site.send(headers.iter().fold(request, |it, (name, value)| it.header(*name, *value)), ()).await
}

#[tokio::test]
async fn beyond_loopback_each_route_refuses_those_without_a_valid_token() {
    for flags in GUARDED {
        let mut site = Site::with(flags).await;
        site.sign_in(Some("ours")).await;
        let revoked = site.token.take();
        site.service.store.revoke_token(1).await.unwrap();
        for token in [None, Some("made-up".to_owned()), revoked] {
            site.token = token;
            for route in routes::all() {
                let status = call(&site, &route.method, route.path, &[]).await.status;
                let is_needed = needs_token(&route.method, route.path);
                assert_eq!(status == 401, is_needed, "{} {}: {status}", route.method, route.path);
            }
        }
    }
}

#[tokio::test]
async fn a_token_opens_each_route_but_those_of_other_projects() {
    let mut site = Site::with(GUARDED[0]).await;
    for project in [Some("ours"), None, Some("theirs")] {
        site.sign_in(project).await;
        for route in routes::all() {
            let status = call(&site, &route.method, route.path, &[]).await.status;
            let is_foreign = project == Some("theirs") && route.path.contains("{project}");
            assert_eq!(matches!(status, 401 | 403), is_foreign, "{}: {status}", route.path);
        }
    }
}

#[tokio::test]
async fn no_route_needs_a_token_on_loopback_or_with_anonymous_use() {
    for flags in ["", "--address 0.0.0.0 --anonymous"] {
        let site = Site::with(flags).await;
        for route in routes::all() {
            let status = call(&site, &route.method, route.path, &[]).await.status;
            assert!(!matches!(status, 401 | 403), "{}: {status}", route.path);
        }
    }
}

#[tokio::test]
async fn each_route_on_loopback_refuses_other_pages_and_trusts_no_proxy() {
    let site = Site::new().await;
    for route in routes::all() {
        for header in [("host", "other.example"), ("origin", "http://other.example")] {
            let status = call(&site, &route.method, route.path, &[header]).await.status;
            assert_eq!(status, 403, "{} with {header:?}", route.path);
        }
        let proxied = [("x-forwarded-for", "192.0.2.1")];
        let status = call(&site, &route.method, route.path, &proxied).await.status;
        assert_eq!(status == 401, needs_token(&route.method, route.path), "{}", route.path);
    }
}

#[tokio::test]
async fn a_link_alone_reads_what_a_token_stored() {
    let mut site = Site::with(GUARDED[1]).await;
    site.sign_in(Some("ours")).await;
    let created = site.post("name=k.mir", POLYNOMIAL).await;
    let id = created.id();
    assert_eq!(created.json()["url"], format!("https://mirscope.example/u/{id}"));
    let comparison = site.run(&id, json!({"passes": ["mac-fold"]})).await.id();

    site.token = None;
    assert_eq!(site.get(&format!("/api/v1/uploads/{id}/source")).await.text(), POLYNOMIAL);
    for path in ["/c/", "/api/v1/comparisons/"] {
        let reply = site.get(&format!("{path}{comparison}")).await;
        assert_eq!(reply.status, 200);
        assert!(!reply.text().contains(&id) && !reply.text().contains("ours"));
    }
    let refusal = site.run(&id, json!({"passes": ["regalloc"]})).await;
    refusal.check_problem(401, "mirscope token create");
    assert_eq!(refusal.header("www-authenticate"), "Bearer");
}

#[tokio::test]
async fn a_browser_signs_in_for_a_cookie_that_other_sites_cannot_use() {
    let mut site = Site::with(GUARDED[1]).await;
    site.sign_in(None).await;
    let token = site.token.take().unwrap();
    site.post_json("/api/v1/session", json!({"token": "x"})).await.check_problem(401, "unknown");
    let reply = site.post_json("/api/v1/session", json!({"token": token})).await;
    let (cookie, attributes) = reply.header("set-cookie").split_once(';').unwrap();
    assert!(attributes.ends_with("HttpOnly; SameSite=Lax; Secure"));

    let post = |origin| {
        let request = Request::post("/api/v1/uploads").header("cookie", format!("a=b; {cookie}"));
        site.send(request.header("origin", origin), MISTAKES)
    };
    assert_eq!(post("https://mirscope.example").await.status, 201);
    post("https://other.example").await.check_problem(403, "other sites");
}

#[tokio::test]
async fn the_store_has_neither_tokens_nor_delete_secrets() {
    let mut site = Site::with(GUARDED[0]).await;
    site.sign_in(Some("ours")).await;
    let reply = site.post("", MISTAKES).await.json();
    for secret in [site.token.as_deref().unwrap(), reply["delete_secret"].as_str().unwrap()] {
        assert!(!site.has_on_disk(&secret.as_bytes()[secret.len() - 32..]));
    }
    assert!(site.has_on_disk(b"upload.mir"));
}

#[tokio::test]
async fn the_rate_limit_covers_each_token_s_writes_and_no_reads() {
    let mut site = Site::with("--address 0.0.0.0 --rate-limit 2").await;
    site.sign_in(None).await;
    let id = site.upload(MISTAKES).await;
    site.upload(MISTAKES).await;
    let refusal = site.post("", MISTAKES).await;
    refusal.check_problem(429, "2 times a minute");
    assert!(refusal.header("retry-after").parse::<u32>().unwrap() <= 31);
    for _ in 0..5 {
        assert_eq!(site.get(&format!("/api/v1/uploads/{id}")).await.status, 200);
    }
    site.sign_in(None).await;
    site.upload(MISTAKES).await;
}
