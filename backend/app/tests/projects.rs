//! Runs, their bases, their verdicts, and the lists of a project.

use axum::http::Request;
use serde_json::{Value, json};

use crate::function;
use crate::process::{Server, mirscope, run};
use crate::site::{Reply, Site};

/// A kernel for gfx942 that needs `count` VGPRs. Past 64, it has less than the full 8 waves.
fn kernel(name: &str, count: usize) -> String {
    let defs = (0..count).map(|it| format!("%{it}:vgpr_32 = V_MOV_B32_e32 0, implicit $exec\n"));
    let uses: String = (0..count).map(|it| format!(", implicit %{it}")).collect();
    function(name, &format!("{}S_ENDPGM 0{uses}", defs.collect::<String>()))
}

async fn record_in(site: &Site, project: &str, place: &str, text: String) -> Reply {
    let path = format!("/api/v1/projects/{project}/runs?name=k.mir&mcpu=gfx942&{place}");
    site.send(Request::post(path), text).await
}

async fn record(site: &Site, place: &str, vgprs: usize) -> Value {
    record_in(site, "ours", place, kernel("steady", 3) + &kernel("attention", vgprs)).await.json()
}

#[tokio::test]
async fn a_regression_fails_with_links_that_lead_no_further() {
    let mut site = Site::with("--address 0.0.0.0").await;
    site.sign_in(Some("ours")).await;
    let first = record(&site, "commit=aaaaaaa1&branch=main", 60).await;
    assert_eq!((&first["outcome"], &first["verdict"]), (&json!("passed"), &Value::Null));
    let second = record(&site, "commit=bbbbbbb2&branch=topic", 90).await;
    assert_eq!(second["outcome"], "failed");
    let markdown = second["markdown"].as_str().unwrap();
    assert!(markdown.contains("1 of 2 kernels got worse"), "{markdown}");

    site.token = None;
    let path = |link: &Value| link.as_str().unwrap().replace("http://localhost:8080", "");
    let (page, change) = (path(&second["link"]), path(&second["verdict"]["changes"][0]["link"]));
    assert!(markdown.contains(&page) && markdown.contains(&change));
    let comparison = change.split('#').next().unwrap().replace("/c/", "/api/v1/comparisons/");
    let source = comparison.clone() + "/after/source";
    for path in [page.replace("/v/", "/api/v1/verdicts/"), page, comparison, source] {
        let reply = site.get(&path).await;
        assert_eq!(reply.status, 200, "{path}");
        for hidden in [&first["id"], &second["id"], &json!("ours"), &json!("steady")] {
            assert!(!reply.text().contains(hidden.as_str().unwrap()), "{path} has {hidden}");
        }
    }
}

#[tokio::test]
async fn the_base_is_the_named_commit_or_else_the_latest_of_the_base_branch() {
    let site = Site::new().await;
    for (place, base) in [
        ("commit=a0000000ffff&branch=topic", None),
        ("commit=b0000000&branch=topic", Some("a0000000ffff")),
        ("commit=c0000000&branch=main", None),
        ("commit=d0000000&branch=main&base=&base_branch=", Some("c0000000")),
        ("commit=d0000000&branch=new", Some("d0000000")),
        ("commit=e0000000&branch=topic", Some("d0000000")),
        ("commit=f1&base=A000000", Some("a0000000ffff")),
        ("commit=f2&base=c0000000ffff", Some("c0000000")),
        ("commit=f3&base=a0000000eeee", Some("d0000000")),
        ("commit=f4&base_branch=topic", Some("e0000000")),
        ("commit=f5&base_branch=nowhere", None),
    ] {
        let reply = record(&site, place, 4).await;
        assert_eq!(reply["verdict"]["commits"][0].as_str(), base, "{place}");
        let admits_a_stand_in = reply["text"].as_str().unwrap().contains("stands in");
        assert_eq!(admits_a_stand_in, place.contains("eeee"), "{place}");
    }
    let other = record_in(&site, "theirs", "commit=g&base=d0000000", kernel("steady", 3)).await;
    assert_eq!(other.json()["verdict"], Value::Null);
}

#[tokio::test]
async fn a_retry_stores_nothing_and_gets_the_same_verdict() {
    let site = Site::new().await;
    record(&site, "commit=a&branch=main", 4).await;
    let send = || record_in(&site, "ours", "commit=b&branch=topic", kernel("attention", 90));
    let (one, other) = tokio::join!(send(), send());
    assert_eq!(one.status + other.status, 201 + 200);
    record(&site, "commit=c&branch=main", 90).await;
    let late = send().await.json();
    assert_eq!(late["delete_secret"], Value::Null);
    for field in ["id", "markdown"] {
        assert!(one.json()[field] == late[field] && other.json()[field] == late[field]);
    }
    assert_eq!(site.get("/api/v1/projects").await.json()["projects"][0]["runs"], 3);
}

#[tokio::test]
async fn a_broken_build_never_passes() {
    let site = Site::new().await;
    let garbled = kernel("attention", 4).replace("%2:vgpr_32 =", "%2:vgpr_32 = = ?");
    assert_eq!(record_in(&site, "new", "commit=a", garbled).await.json()["outcome"], "unusable");
    record_in(&site, "new", "commit=b", String::new()).await.check_problem(422, "k.mir");
    record_in(&site, "new", "branch=main", String::new()).await.check_problem(400, "its commit");

    let (one, other) = (kernel("one", 3), kernel("other", 3));
    for (commit, other, outcome) in [("a", other.as_str(), "passed"), ("b", "", "unusable")] {
        let files = [("out/one.mir", &*one), ("out/other.mir", other), ("out/notes.txt", "Hi")];
        let path = format!("/api/v1/projects/ours/runs?commit={commit}");
        assert_eq!(site.post_form_to(&path, &files).await.json()["outcome"], outcome);
    }
}

#[tokio::test]
async fn lists_come_in_pages_and_show_a_token_its_own_project() {
    let mut site = Site::with("--address 0.0.0.0").await;
    site.sign_in(None).await;
    for (project, commit) in [("c", 1), ("a", 2), ("b", 3), ("a", 4), ("a", 5)] {
        record_in(&site, project, &format!("commit={commit}"), kernel("k", 2)).await.id();
    }
    let walk = async |site: &Site, path: &str, list: &str, field: &str, cursor: &str| {
        let (mut found, mut query) = (String::new(), String::new());
        loop {
            let page = site.get(&format!("/api/v1/projects{path}?limit=2{query}")).await.json();
            found.extend(
                page[list].as_array().unwrap().iter().map(|it| it[field].as_str().unwrap()),
            );
            match &page["next"] {
                Value::Null => return found,
                next => query = format!("&{cursor}={next}").replace('"', ""),
            }
        }
    };
    assert_eq!(walk(&site, "", "projects", "name", "after").await, "abc");
    assert_eq!(walk(&site, "/a/runs", "runs", "commit", "before").await, "542");
    site.get("/api/v1/projects/d/runs").await.check_problem(404, "has no run");
    site.sign_in(Some("b")).await;
    assert_eq!(walk(&site, "", "projects", "name", "after").await, "b");
}

#[tokio::test]
async fn a_kernel_is_followed_over_a_gap_and_from_its_branch_s_base() {
    let site = Site::new().await;
    record(&site, "commit=a&branch=main", 10).await;
    record(&site, "commit=b&branch=topic", 90).await;
    record_in(&site, "ours", "commit=c&branch=topic", kernel("steady", 3)).await;
    record(&site, "commit=d&branch=topic", 20).await;

    let site = site.restart().await;
    let reply = site.get("/api/v1/projects/ours/kernels?branch=topic").await.json();
    assert_eq!(
        (&reply["count"], &reply["kernels"][0]["function"]),
        (&json!(2), &json!("attention"))
    );
    let points = reply["kernels"][0]["points"].as_array().unwrap().iter();
    let points: Value =
        points.map(|it| json!([it["figures"]["peak_vgprs"], it["trend"]])).collect();
    assert_eq!(points, json!([[10, null], [90, "worse"], [null, null], [20, "better"]]));
}

#[tokio::test]
async fn deleting_a_base_ends_its_verdicts_and_keeps_the_other_run() {
    let site = Site::new().await;
    let base = record(&site, "commit=a&branch=main", 4).await;
    let later = record(&site, "commit=b&branch=main", 90).await;
    let verdict = format!("/v/{}", later["verdict"]["id"].as_str().unwrap());
    assert_eq!(site.get(&verdict).await.status, 200);
    let delete = Request::delete(format!("/api/v1/uploads/{}", base["id"].as_str().unwrap()));
    site.send(delete.header("delete-secret", base["delete_secret"].as_str().unwrap()), ()).await;
    assert_eq!(site.get(&verdict).await.status, 410);
    assert!(site.get("/projects/ours").await.text().contains("b has no earlier run"));
}

#[test]
fn the_command_line_makes_a_token_uploads_with_it_and_revokes_it() {
    let data = tempfile::tempdir().unwrap();
    let server = Server::start("serve --public-url https://mirscope.example", data.path());
    let token = |action: &str| run(&format!("token {action} --data {}", data.path().display()), "");
    let secret = token("create --project ours --label CI").1;
    let upload = |arguments: &str| {
        let mut command = mirscope(&format!("upload --server {} {arguments}", server.link));
        let output = command.env("MIRSCOPE_TOKEN", &secret).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        (output.status.code().unwrap(), text)
    };
    let check = |arguments, status, words| {
        let (found, text) = upload(arguments);
        assert!(found == status && text.contains(words), "{arguments}: {found} {text}");
    };
    check("gemm.mir", 0, "https://mirscope.example/u/");
    check("gemm-allocated.mir --project ours --commit a --branch main", 0, "no earlier run");
    check("gemm-spilling.mir --project ours --commit b", 1, "https://mirscope.example/c/");
    check("gemm-spilling.mir --project ours --commit b --fail-on= --format text", 0, "got worse");
    check("make.sh --project ours --commit c", 2, "make.sh");
    check("missing.mir", 2, "missing.mir");
    check("gemm.mir --project theirs --commit a", 2, "token create --project theirs");

    let listed = token("list").1;
    assert!(listed.starts_with("1\t") && listed.ends_with("\tproject ours\tCI\n"), "{listed}");
    assert_eq!((token("revoke 1").0, token("revoke 1").0), (0, 2));
    check("gemm.mir", 2, "revoked");
}
