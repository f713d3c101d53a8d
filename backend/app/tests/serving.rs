//! The service as a process.

use tempfile::tempdir;

use crate::process::{Server, get, mirscope, run};
use crate::{GEMM, MISTAKES};

#[test]
fn with_no_command_it_serves() {
    let data = tempdir().unwrap();
    let server = Server::start("", &data.path().join("not/yet/there"));
    assert_eq!(get(&format!("{}/healthz", server.link)), "ok\n");
}

#[test]
fn given_files_it_prints_their_link() {
    let data = tempdir().unwrap();
    let server = Server::start("mistakes.mir gemm.mir --no-browser", data.path());
    let source = server.link.replace("/u/", "/api/v1/uploads/") + "/source";
    assert_eq!(get(&source), MISTAKES);
    assert_eq!(get(&format!("{source}?file=1")), GEMM);
}

#[test]
fn the_log_says_how_to_get_a_token_and_has_neither_ids_nor_tokens() {
    let data = tempdir().unwrap();
    let mut server = Server::start("serve --log trace --public-url http://localhost", data.path());
    let token = run(&format!("token create --data {}", data.path().display()), "").1;
    let mut upload = mirscope(&format!("upload mistakes.mir --server {}", server.link));
    let link = String::from_utf8(upload.env("MIRSCOPE_TOKEN", &token).output().unwrap().stdout);
    let id = link.unwrap().trim().strip_prefix("http://localhost/u/").unwrap().to_owned();
    get(&format!("{}/api/v1/uploads/{id}/source", server.link));
    let log = server.process.stderr.take().unwrap();
    drop(server);
    let log = std::io::read_to_string(log).unwrap();
    assert!(log.contains("mirscope token create") && log.contains("uploads/{id}/source"), "{log}");
    assert!(!log.contains(&id) && !log.contains(token.trim()), "{log}");
}

#[test]
fn a_port_in_use_gets_advice() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap();
    let (status, _, errors) = run(&format!("serve --listen {address}"), "");
    assert_eq!(status, 2);
    assert!(errors.contains("choose another with --listen"));
}

#[test]
fn a_misspelt_command_is_not_served() {
    let (status, _, errors) = run("analyse gemm.mir", "");
    assert_eq!(status, 2);
    assert!(errors.contains("neither a command nor a file"));
}
