//! The service as a process.

use std::sync::mpsc;

use tempfile::tempdir;

use crate::process::{Server, get, run, upload};
use crate::{GEMM, MISTAKES, function};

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
fn every_acknowledged_upload_survives_a_kill_in_the_middle_of_others() {
    let data = tempdir().unwrap();
    let mut acknowledged = Vec::new();
    for round in 0..4 {
        let server = Server::start("serve", data.path());
        let origin = &server.link.clone();
        let (sender, receiver) = mpsc::channel();
        std::thread::scope(|scope| {
            for (client, sender) in vec![sender; 3].into_iter().enumerate() {
                scope.spawn(move || {
                    for count in 0.. {
                        let text = function(&format!("f_{round}_{client}_{count}"), "S_ENDPGM 0");
                        let Some(id) = upload(origin, &text) else { break };
                        sender.send((id, text)).unwrap();
                    }
                });
            }
            acknowledged.extend(receiver.iter().take(10));
            drop(server);
        });
        acknowledged.extend(receiver);
    }
    assert!(acknowledged.len() >= 40);
    let server = Server::start("serve", data.path());
    for (id, text) in acknowledged {
        assert_eq!(get(&format!("{}/api/v1/uploads/{id}/source", server.link)), text);
    }
}

#[test]
fn the_log_names_routes_but_no_ids() {
    let data = tempdir().unwrap();
    let mut server = Server::start("serve --log trace", data.path());
    let id = upload(&server.link, MISTAKES).unwrap();
    get(&format!("{}/api/v1/uploads/{id}/source", server.link));
    let log = server.process.stderr.take().unwrap();
    drop(server);
    let log = std::io::read_to_string(log).unwrap();
    assert!(log.contains("/api/v1/uploads/{id}/source"), "{log}");
    assert!(!log.contains(&id), "{log}");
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
