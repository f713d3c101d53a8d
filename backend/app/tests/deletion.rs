//! Deleting, expiry and the storage limit.

use std::time::Duration;

use axum::http::Request;
use serde_json::json;

use crate::site::{Reply, Site};
use crate::{GEMM, POLYNOMIAL};

async fn delete(site: &Site, id: &str, secret: &str) -> Reply {
    let request = Request::delete(format!("/api/v1/uploads/{id}"));
    site.send(request.header("delete-secret", secret), ()).await
}

async fn upload(site: &Site, text: &str) -> (String, String) {
    let reply = site.post("name=confidential.mir", text).await;
    (reply.id(), reply.json()["delete_secret"].as_str().unwrap().to_owned())
}

#[tokio::test]
async fn deleting_ends_every_link_that_was_derived() {
    let site = Site::new().await;
    let ((id, secret), other) = (upload(&site, POLYNOMIAL).await, site.upload(POLYNOMIAL).await);
    let run = site.run(&id, json!({"passes": ["mac-fold"]})).await.id();
    let result = site.comparison(&run).await["result"].as_str().unwrap().to_owned();
    let second_run = site.run(&result, json!({"passes": ["regalloc"]})).await.id();
    let sides = json!({"before": {"upload": other}, "after": {"upload": id}});
    let comparison = site.post_json("/api/v1/comparisons", sides.clone()).await.id();

    let mut paths = Vec::new();
    for id in [&id, &result] {
        paths.push(format!("/u/{id}"));
        paths.extend(["", "/source", "/functions/0"].map(|it| format!("/api/v1/uploads/{id}{it}")));
    }
    for id in [run, second_run, comparison] {
        paths.push(format!("/c/{id}"));
        paths.extend(
            ["", "/before", "/after/source"].map(|it| format!("/api/v1/comparisons/{id}{it}")),
        );
    }
    for path in &paths {
        assert_eq!(site.get(path).await.status, 200, "{path}");
    }
    assert_eq!(delete(&site, &id, &secret).await.status, 204);
    for path in &paths {
        assert_eq!(site.get(path).await.status, 410, "{path}");
    }
    site.run(&id, json!({"passes": ["mac-fold"]})).await.check_problem(410, "deleted");
    site.post_json("/api/v1/comparisons", sides).await.check_problem(410, "deleted");

    let site = site.restart().await;
    assert_eq!(site.get(&paths[0]).await.status, 410);
    assert_eq!(site.get(&format!("/api/v1/uploads/{other}/source")).await.text(), POLYNOMIAL);
}

#[tokio::test]
async fn the_bytes_leave_the_disk_with_their_last_upload() {
    let site = Site::new().await;
    let uploads = [upload(&site, GEMM).await, upload(&site, GEMM).await];
    let stored = sqlx::query_scalar("SELECT substr(zstd, 100, 40) FROM sources");
    let stored: Vec<u8> = stored.fetch_one(&site.database().await).await.unwrap();
    for (id, secret) in uploads {
        assert!(site.has_on_disk(&stored));
        assert_eq!(delete(&site, &id, &secret).await.status, 204);
    }
    assert!(!site.has_on_disk(&stored) && !site.has_on_disk(b"confidential"));
}

#[tokio::test]
async fn deleting_takes_that_upload_s_secret_or_a_token_of_its_project() {
    let mut site = Site::with("--address 0.0.0.0").await;
    site.sign_in(Some("ours")).await;
    let mut uploads = Vec::new();
    for _ in 0..3 {
        uploads.push(upload(&site, POLYNOMIAL).await);
    }
    assert_eq!(delete(&site, &uploads[0].0, "").await.status, 204);
    site.sign_in(Some("theirs")).await;
    delete(&site, &uploads[1].0, &uploads[2].1).await.check_problem(403, "delete secret");
    site.sign_in(None).await;
    assert_eq!(delete(&site, &uploads[1].0, "").await.status, 204);
    site.token = None;
    delete(&site, &uploads[2].0, "").await.check_problem(403, "delete secret");
    assert_eq!(delete(&site, &uploads[2].0, &uploads[2].1).await.status, 204);
}

#[tokio::test]
async fn expiry_takes_only_what_is_old_enough() {
    let site = Site::new().await;
    let old = site.upload(POLYNOMIAL).await;
    let age = sqlx::query("UPDATE uploads SET created_at = created_at - 1000");
    age.execute(&site.database().await).await.unwrap();
    let new = site.upload(POLYNOMIAL).await;
    assert_eq!(site.service.store.expire(Duration::from_secs(900)).await.unwrap(), 1);
    assert_eq!(site.get(&format!("/u/{old}")).await.status, 410);
    assert_eq!(site.get(&format!("/api/v1/uploads/{new}/source")).await.text(), POLYNOMIAL);
}

#[tokio::test]
async fn a_full_store_refuses_more_until_something_is_deleted() {
    let site = Site::with("--max-storage-mib 1").await;
    // Comments that do not compress, of 600 kB when packed.
    let bulky = |seed: u64| {
        let next = |it: &u64| Some(it.wrapping_mul(6364136223846793005).wrapping_add(1));
        let noise = std::iter::successors(Some(seed), next).take(50_000);
        noise.map(|it| format!("# {it:x}\n")).collect::<String>() + POLYNOMIAL
    };
    let (id, secret) = upload(&site, &bulky(2)).await;
    site.post("", bulky(4) + "#").await.check_problem(507, "1 MiB (--max-storage-mib)");
    assert_eq!(site.get(&format!("/u/{id}")).await.status, 200);
    delete(&site, &id, &secret).await;
    upload(&site, &bulky(4)).await;
}
