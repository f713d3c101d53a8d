//! What a link shows without JavaScript, its pictures and its notes.

use axum::http::Request;
use serde_json::{Value, json};

use crate::site::{Reply, Site};
use crate::{MISTAKES, POLYNOMIAL, function};

const CODE: &str =
    "%0:vgpr_32 = IMPLICIT_DEF\n%1:vreg_64 = IMPLICIT_DEF\nS_ENDPGM 0, implicit %0, implicit %1";

/// The content of an OpenGraph tag, with a link as a path.
fn tag(page: &Reply, name: &str) -> String {
    let (_, rest) = page.text().split_once(&format!("og:{name}\" content=\"")).unwrap();
    path_of(&rest[..rest.find('"').unwrap()].replace("&#38;", "&"))
}

fn path_of(url: &str) -> String {
    url.trim_start_matches("http://localhost:8080").to_owned()
}

fn notes(line: u32, text: &str) -> Value {
    json!({"notes": [{"line": line, "text": text}]})
}

async fn compare(site: &Site, before: &str, after: &str) -> String {
    let sides = json!({"before": {"upload": before}, "after": {"upload": after}});
    site.post_json("/api/v1/comparisons", sides).await.id()
}

#[tokio::test]
async fn a_link_unfurls_into_its_answer_and_a_picture_that_other_sites_may_show() {
    let site = Site::new().await;
    let one = site.upload(&function("_Z1fi", CODE)).await;
    let two = site.post_form(&[("a.mir", POLYNOMIAL), ("b.mir", MISTAKES)]).await.id();
    let comparison = compare(&site, &one, &one).await;
    for (path, title, words) in [
        (format!("/u/{one}?mcpu=gfx90a&lds=4"), "f(int)", "3 VGPRs"),
        (format!("/u/{two}"), "2 files", "VGPRs"),
        (format!("/c/{comparison}"), "f(int)", "No change in the code"),
    ] {
        let page = site.get(&path).await;
        assert_eq!(tag(&page, "title"), title);
        assert!(tag(&page, "description").contains(words), "{}", page.text());
        let picture = site.get(&tag(&page, "image")).await;
        assert!(picture.body.starts_with(b"\x89PNG"));
        assert_eq!(picture.header("cross-origin-resource-policy"), "cross-origin");
        assert_eq!(page.header("cross-origin-resource-policy"), "same-origin");
    }
}

#[tokio::test]
async fn a_picture_shows_what_its_query_chooses() {
    let site = Site::new().await;
    let id = site.upload(&function("f", CODE)).await;
    let export =
        async |name| site.get(&format!("/api/v1/uploads/{id}/functions/0/exports/{name}")).await;
    let has = async |name, words| export(name).await.text().contains(words);
    assert!(
        has("timeline.svg", "VGPR ≤ 3").await && has("timeline.svg?zoom=0-1", "VGPR ≤ 1").await
    );
    assert!(has("timeline.svg?zoom=2-4000000000&at=4294967295&range=x", "VGPR ≤ 3").await);
    assert!(has("lifetimes.svg", ">vreg_64<").await);
    assert!(!has("lifetimes.svg?registers=%250+absent", ">vreg_64<").await);
    assert!(has("timeline.md?at=1&fragment=at%3D1", "?fn=0#at=1)").await);
    assert!(has("timeline.md?at=1", "/exports/timeline.png?at=1)").await);
    export("timeline.gif").await.check_problem(400, ".svg, .png or .md");
    export("passes.svg").await.check_problem(404, "not from a pass dump");
}

#[tokio::test]
async fn the_picture_of_a_layout_names_each_lane() {
    let site = Site::new().await;
    let path = "/api/v1/layouts/v_mfma_f32_16x16x16_f16?mcpu=gfx942&matrix=D&format=svg";
    let picture = site.get(path).await;
    assert!((0..64).all(|lane| picture.text().contains(&format!(">{lane} r0–3<"))));
    assert_eq!(picture.header("cross-origin-resource-policy"), "same-origin");
}

#[tokio::test]
async fn notes_make_a_new_link_and_leave_the_old_one() {
    let site = Site::new().await;
    let id = site.upload(&function("f", CODE)).await;
    let path = format!("/api/v1/uploads/{id}/functions/0/notes");
    let before = site.get(&format!("/u/{id}")).await.body;
    let first = site.post_json(&path, notes(6, "<b>Why two?</b>")).await.json();
    let second = site.post_json(&path, notes(5, "Other words")).await.json();
    assert_ne!(first["url"], second["url"]);

    let site = site.restart().await;
    let page = site.get(&path_of(first["url"].as_str().unwrap())).await;
    assert!(
        page.text().contains("Line 6: &#60;b&#62;Why two?") && !page.text().contains("Other words")
    );
    let picture = site.get(&tag(&page, "image").replace(".png", ".svg")).await;
    assert!(picture.text().contains("1. Line 6: &lt;b&gt;Why two?"));
    assert_eq!(site.get(&format!("/u/{id}")).await.body, before);

    for (body, words) in [
        (notes(8, "Past the end"), "lines 4 to 7"),
        (notes(5, " \n"), "1 to 500 characters"),
        (notes(5, &"é".repeat(501)), "1 to 500 characters"),
        (json!({"notes": [{"line": 6, "last_line": 5, "text": "a"}]}), "ends before"),
        (json!({"notes": []}), "1 to 50 notes"),
    ] {
        site.post_json(&path, body).await.check_problem(422, words);
    }
}

#[tokio::test]
async fn notes_open_no_other_code_and_end_with_their_upload() {
    let site = Site::new().await;
    let upload = site.post("name=k.mir", function("f", CODE)).await;
    let (id, other) = (upload.id(), site.upload(&function("f", CODE)).await);
    let comparison = compare(&site, &id, &other).await;
    let on_function = format!("/api/v1/uploads/{id}/functions/0/notes");
    let on_comparison = format!("/api/v1/comparisons/{comparison}/notes");
    let on_function = site.post_json(&on_function, notes(5, "a")).await.id();
    let on_comparison = site.post_json(&on_comparison, notes(5, "b")).await.id();

    let paths = [
        format!("/c/{comparison}?notes={on_comparison}"),
        format!("/api/v1/comparisons/{comparison}/exports/lifetimes.md?notes={on_comparison}"),
        format!("/api/v1/notes/{on_comparison}"),
        format!("/api/v1/notes/{on_function}"),
    ];
    for path in &paths {
        let reply = site.get(path).await;
        assert!(
            reply.status == 200 && !reply.text().contains(&id) && !reply.text().contains(&other)
        );
    }
    for path in [format!("/u/{other}?notes={on_function}"), format!("/u/{on_function}")] {
        assert_eq!(site.get(&path).await.status, 404);
    }

    let secret = upload.json()["delete_secret"].as_str().unwrap().to_owned();
    let delete = Request::delete(format!("/api/v1/uploads/{id}")).header("delete-secret", secret);
    assert_eq!(site.send(delete, ()).await.status, 204);
    for path in paths.iter().chain([&format!("/u/{id}?notes={on_function}")]) {
        assert_eq!(site.get(path).await.status, 410, "{path}");
    }
}
