//! The REST routes of uploads.

use axum::http::Request;

use crate::process::mirscope;
use crate::site::Site;
use crate::{GEMM, MISTAKES, function};

#[tokio::test]
async fn an_upload_gets_a_link_with_128_bits_in_it() {
    let reply = Site::new().await.post("name=k.mir", MISTAKES).await;
    let id = reply.id();
    assert_eq!(hex::decode(&id).unwrap().len(), 16);
    assert_eq!(reply.json()["url"], format!("http://localhost:8080/u/{id}"));
    assert_eq!(reply.header("location"), format!("/u/{id}"));
}

#[tokio::test]
async fn the_source_comes_back_byte_for_byte() {
    let text = function("f", "S_ENDPGM 0").replace('\n', "\r\n");
    let bytes = [b"\xef\xbb\xbf# caf\xe9 a=b&c+%20\r\n", text.as_bytes()].concat();
    let site = Site::new().await;
    let id = site.post("name=out/a%22b.mir", &bytes).await.id();
    let reply = site.restart().await.get(&format!("/api/v1/uploads/{id}/source")).await;
    assert_eq!(reply.body, bytes);
    assert_eq!(reply.header("content-disposition"), "attachment; filename=\"a_b.mir\"");
}

#[tokio::test]
async fn a_form_keeps_its_files_in_order() {
    let site = Site::new().await;
    let id = site.post_form(&[("z.mir", GEMM), ("a.mir", MISTAKES)]).await.id();
    let source = format!("/api/v1/uploads/{id}/source");
    assert_eq!(site.get(&source).await.text(), GEMM);
    assert_eq!(site.get(&format!("{source}?file=1")).await.text(), MISTAKES);
    site.get(&format!("{source}?file=2")).await.check_problem(404, "0 to 1");
}

#[tokio::test]
async fn the_same_bytes_get_a_new_id_but_are_stored_once_and_compressed() {
    let site = Site::new().await;
    assert_ne!(site.upload(GEMM).await, site.upload(GEMM).await);
    let sizes = sqlx::query_scalar("SELECT length(zstd) FROM sources");
    let sizes: Vec<u32> = sizes.fetch_all(&site.database().await).await.unwrap();
    assert_eq!(sizes.len(), 1);
    assert!((sizes[0] as usize) < GEMM.len() / 4);
}

#[tokio::test]
async fn too_much_is_refused_with_the_limit() {
    let site = Site::new().await;
    site.post("", GEMM.repeat(11)).await.check_problem(413, "up to 1 MiB");
    site.post_form(&[("k.mir", GEMM); 11]).await.check_problem(413, "up to 1 MiB");

    let of_unstated_length = axum::body::Body::from(GEMM.repeat(11)).into_data_stream();
    let body = axum::body::Body::from_stream(of_unstated_length);
    site.send(Request::post("/api/v1/uploads"), body).await.check_problem(413, "up to 1 MiB");
}

#[tokio::test]
async fn a_malformed_request_says_what_is_wrong() {
    let site = Site::new().await;
    site.post("mcpu=gfx9000", GEMM).await.check_problem(400, "gfx9000");
    site.post("wave=48", GEMM).await.check_problem(400, "32 or 64");
    site.post("name=a%0Ab", GEMM).await.check_problem(400, "control characters");
    site.post_form(&[]).await.check_problem(400, "no file");
    let form = Request::post("/api/v1/uploads").header("content-type", "multipart/form-data");
    site.send(form, GEMM).await.check_problem(400, "boundary");
}

#[tokio::test]
async fn a_wrong_or_damaged_id_is_not_found() {
    let site = Site::new().await;
    let unknown = "0".repeat(32);
    site.get(&format!("/api/v1/uploads/{unknown}/source")).await.check_problem(404, "no upload");
    site.get("/api/v1/uploads/12ab/source").await.check_problem(404, "cut short");
}

#[tokio::test]
async fn the_report_is_what_analyze_prints_also_after_a_restart() {
    let site = Site::new().await;
    let id = site.post_form(&[("gemm.mir", GEMM), ("mistakes.mir", MISTAKES)]).await.id();
    let printed =
        mirscope("analyze gemm.mir mistakes.mir --format json --timeline").output().unwrap();
    let path = format!("/api/v1/uploads/{id}?timeline=true");
    assert_eq!(site.get(&path).await.body, printed.stdout.trim_ascii_end());
    assert_eq!(site.restart().await.get(&path).await.body, printed.stdout.trim_ascii_end());
}

#[tokio::test]
async fn the_query_overrides_the_uploaders_gpu_which_overrides_the_files() {
    let site = Site::new().await;
    for (at_upload, later, gpu) in [
        ("", "", "gfx942"),
        ("mcpu=gfx90a", "", "gfx90a"),
        ("mcpu=gfx90a", "lds=64", "gfx90a"),
        ("mcpu=gfx90a", "mcpu=gfx950", "gfx950"),
    ] {
        let id = site.post(at_upload, GEMM).await.id();
        let report = site.get(&format!("/api/v1/uploads/{id}?{later}")).await;
        assert_eq!(report.json()["files"][0]["functions"][0]["gpu"], gpu);
    }
}

#[tokio::test]
async fn text_with_nothing_readable_is_refused_with_the_cause() {
    let site = Site::new().await;
    site.post("name=a.mir", "").await.check_problem(422, "a.mir:1:1: The file is empty");
    site.post("", "define void @f() {\n  ret void\n}\n").await.check_problem(422, "LLVM IR");
    site.post("", b"\x7fELF\0\0\xff").await.check_problem(422, "binary");
    let stored = sqlx::query_scalar::<_, u32>("SELECT count(*) FROM sources");
    assert_eq!(stored.fetch_one(&site.database().await).await.unwrap(), 0);
}

#[tokio::test]
async fn an_upload_that_is_partly_readable_opens_with_its_errors() {
    let site = Site::new().await;
    let damaged = function("f", "S_NOP 0\n S_NOP ???\n S_ENDPGM 0");
    let id = site.post_form(&[("empty.mir", ""), ("f.mir", &damaged)]).await.id();
    let report = site.get(&format!("/api/v1/uploads/{id}")).await.json();
    assert_eq!(report["files"][0]["diagnostics"][0]["severity"], "error");
    assert_eq!(report["files"][1]["diagnostics"][0]["line"], 6);
    assert_eq!(report["files"][1]["functions"][0]["name"], "f");
}
