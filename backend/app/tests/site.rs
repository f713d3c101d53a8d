//! The router on an empty store, and short ways to call it.

use std::net::{IpAddr, Ipv4Addr};
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Request, request};
use mirscope::service::{Limits, Service};
use mirscope::store::Store;
use serde_json::Value;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool};
use tempfile::TempDir;
use tower::ServiceExt;

pub struct Site {
    router: Router,
    folder: TempDir,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Site {
    pub async fn new() -> Site {
        Site::open(TempDir::new().unwrap(), Ipv4Addr::LOCALHOST.into()).await
    }

    /// `address` is only what the router is told: nothing listens.
    pub async fn open(folder: TempDir, address: IpAddr) -> Site {
        let store = Store::open(folder.path()).await.unwrap();
        let service = Service::new(store, Limits { upload_mib: 1, cache_mib: 64 });
        Site { router: mirscope::web::router(Arc::new(service), address), folder }
    }

    /// The same store with empty caches.
    pub async fn restart(self) -> Site {
        Site::open(self.folder, Ipv4Addr::LOCALHOST.into()).await
    }

    pub async fn database(&self) -> SqlitePool {
        let file = SqliteConnectOptions::new().filename(self.folder.path().join("mirscope.db"));
        SqlitePool::connect_with(file).await.unwrap()
    }

    pub async fn send(&self, request: request::Builder, body: impl Into<Body>) -> Reply {
        let mut request = request.body(body.into()).unwrap();
        request.headers_mut().entry("host").or_insert("localhost:8080".parse().unwrap());
        let (head, body) = self.router.clone().oneshot(request).await.unwrap().into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        Reply { status: head.status.as_u16(), headers: head.headers, body }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send(Request::get(path), ()).await
    }

    /// Posts a file as `curl --data-binary` does.
    pub async fn post(&self, query: &str, bytes: impl AsRef<[u8]>) -> Reply {
        let request = Request::post(format!("/api/v1/uploads?{query}"))
            .header("content-type", "application/x-www-form-urlencoded");
        self.send(request, bytes.as_ref().to_vec()).await
    }

    /// Posts files, each a name and its text, as `curl -F` does.
    pub async fn post_form(&self, files: &[(&str, &str)]) -> Reply {
        let part = |(name, text): &(&str, &str)| {
            let disposition = format!("form-data; name=\"file\"; filename=\"{name}\"");
            format!("--cut\r\nContent-Disposition: {disposition}\r\n\r\n{text}\r\n")
        };
        let request = Request::post("/api/v1/uploads")
            .header("content-type", "multipart/form-data; boundary=cut");
        self.send(request, files.iter().map(part).collect::<String>() + "--cut--\r\n").await
    }

    pub async fn post_json(&self, path: &str, body: Value) -> Reply {
        self.send(Request::post(path), body.to_string()).await
    }

    /// Runs passes on the first function of an upload.
    pub async fn run(&self, upload: &str, recipe: Value) -> Reply {
        self.post_json(&format!("/api/v1/uploads/{upload}/functions/0/runs"), recipe).await
    }

    pub async fn comparison(&self, id: &str) -> Value {
        self.get(&format!("/api/v1/comparisons/{id}")).await.json()
    }

    pub async fn upload(&self, text: &str) -> String {
        self.post("name=k.mir", text).await.id()
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.body).unwrap()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    /// The id of what was just created.
    #[track_caller]
    pub fn id(&self) -> String {
        assert_eq!(self.status, 201, "{}", self.text());
        self.json()["id"].as_str().unwrap().to_owned()
    }

    /// Checks that this is an RFC 9457 problem whose detail has `words`.
    #[track_caller]
    pub fn check_problem(&self, status: u16, words: &str) {
        assert_eq!(self.status, status, "{}", self.text());
        assert_eq!(self.header("content-type"), "application/problem+json");
        let problem = self.json();
        assert_eq!(problem["status"], status);
        assert!(problem["detail"].as_str().unwrap().contains(words), "{problem}");
    }
}
