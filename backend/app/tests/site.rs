//! The router on an empty store, and short ways to call it.

use std::net::IpAddr;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::{HeaderMap, Request, request};
use clap::Parser;
use mirscope::service::{Limits, Service};
use mirscope::store::Store;
use mirscope::web::Access;
use serde_json::Value;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePool};
use tempfile::TempDir;
use tower::ServiceExt;

pub struct Site {
    router: Router,
    pub service: Arc<Service>,
    pub folder: TempDir,
    pub token: Option<String>,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

#[derive(Parser)]
struct Flags {
    /// Only what the router is told: nothing listens.
    #[arg(long, default_value = "127.0.0.1")]
    address: IpAddr,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    limits: Limits,
}

impl Site {
    pub async fn new() -> Site {
        Site::with("").await
    }

    /// With the flags of `mirscope serve`.
    pub async fn with(flags: &str) -> Site {
        Site::open(TempDir::new().unwrap(), flags).await
    }

    pub async fn open(folder: TempDir, flags: &str) -> Site {
        let words = "serve --max-upload-mib 1 --cache-mib 64".split(' ');
        let flags = Flags::parse_from(words.chain(flags.split_whitespace()));
        let store = Store::open(folder.path()).await.unwrap();
        let service = Arc::new(Service::new(store, flags.limits));
        let router = mirscope::web::router(service.clone(), flags.access, flags.address).unwrap();
        Site { router, service, folder, token: None }
    }

    /// The same store with empty caches.
    pub async fn restart(self) -> Site {
        Site::open(self.folder, "").await
    }

    /// Sends a new token with each request from now on.
    pub async fn sign_in(&mut self, project: Option<&str>) {
        let project = project.map(|name| name.parse().unwrap());
        let (_, secret) = self.service.store.insert_token(project.as_ref(), "").await.unwrap();
        self.token = Some(secret.reveal().to_owned());
    }

    pub async fn database(&self) -> SqlitePool {
        let file = SqliteConnectOptions::new().filename(self.folder.path().join("mirscope.db"));
        SqlitePool::connect_with(file).await.unwrap()
    }

    /// Whether a file of the data folder holds these bytes.
    pub fn has_on_disk(&self, bytes: &[u8]) -> bool {
        // Closing the files here would drop SQLite's locks on them, so `cat` reads them.
        let files = std::fs::read_dir(self.folder.path()).unwrap().map(|it| it.unwrap().path());
        let all = std::process::Command::new("cat").args(files).output().unwrap().stdout;
        all.windows(bytes.len()).any(|it| it == bytes)
    }

    pub async fn send(&self, request: request::Builder, body: impl Into<Body>) -> Reply {
        let mut request = request.body(body.into()).unwrap();
        request.headers_mut().entry("host").or_insert("localhost:8080".parse().unwrap());
        if let Some(token) = &self.token {
            request
                .headers_mut()
                .insert("authorization", format!("Bearer {token}").parse().unwrap());
        }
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
        self.post_form_to("/api/v1/uploads", files).await
    }

    pub async fn post_form_to(&self, path: &str, files: &[(&str, &str)]) -> Reply {
        let part = |(name, text): &(&str, &str)| {
            let disposition = format!("form-data; name=\"file\"; filename=\"{name}\"");
            format!("--cut\r\nContent-Disposition: {disposition}\r\n\r\n{text}\r\n")
        };
        let request =
            Request::post(path).header("content-type", "multipart/form-data; boundary=cut");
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
