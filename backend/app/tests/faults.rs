//! Kills, backups, a locked database, and clients that stall or vanish.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;

use sqlx::Executor;
use tempfile::tempdir;

use crate::process::{Server, get, mirscope, run, upload};
use crate::site::Site;
use crate::{MISTAKES, function};

/// Uploads from three clients until the service is killed, which is after `meanwhile`. That runs
/// once ten are acknowledged. Gives those ten and then all the later ones, each with its text.
fn upload_around(server: Server, tag: usize, meanwhile: impl FnOnce()) -> Vec<(String, String)> {
    let (origin, (sender, receiver)) = (&server.link.clone(), mpsc::channel());
    let mut acknowledged = Vec::new();
    std::thread::scope(|scope| {
        for (client, sender) in vec![sender; 3].into_iter().enumerate() {
            scope.spawn(move || {
                for count in 0.. {
                    let text = function(&format!("f_{tag}_{client}_{count}"), "S_ENDPGM 0");
                    let Some(id) = upload(origin, &text) else { break };
                    sender.send((id, text)).unwrap();
                }
            });
        }
        let _killed_even_on_a_panic = server;
        acknowledged.extend(receiver.iter().take(10));
        meanwhile();
    });
    acknowledged.extend(receiver);
    assert!(acknowledged.len() >= 10);
    acknowledged
}

fn check_all_open(data: &Path, uploads: &[(String, String)]) {
    let server = Server::start("serve", data);
    for (id, text) in uploads {
        assert_eq!(&get(&format!("{}/api/v1/uploads/{id}/source", server.link)), text);
    }
}

/// `KILLS=200` runs it for longer.
#[test]
fn every_acknowledged_upload_survives_a_kill_in_the_middle_of_others() {
    let (data, kills) =
        (tempdir().unwrap(), std::env::var("KILLS").map_or(4, |it| it.parse().unwrap()));
    let round = |tag| {
        let pause = std::time::Duration::from_micros(tag as u64 * 137 % 5000);
        upload_around(Server::start("serve", data.path()), tag, || std::thread::sleep(pause))
    };
    let acknowledged: Vec<_> = (0..kills).flat_map(round).collect();
    check_all_open(data.path(), &acknowledged);
    println!("{kills} kills, {} uploads", acknowledged.len());
}

#[test]
fn a_kill_at_any_moment_of_the_migrations_loses_nothing() {
    let start = std::time::Instant::now();
    drop(Server::start("serve", crate::stored::oldest().path()));
    let whole = start.elapsed();
    for twelfths in 1..12 {
        let data = crate::stored::oldest();
        let mut command = mirscope("serve --listen 127.0.0.1:0 --data");
        let mut process = command.arg(data.path()).spawn().unwrap();
        std::thread::sleep(whole * twelfths / 12);
        process.kill().and_then(|()| process.wait()).unwrap();
        crate::stored::check_oldest(data.path());
    }
}

#[test]
fn a_backup_taken_during_uploads_has_all_that_were_acknowledged_before_it() {
    let (data, copies) = (tempdir().unwrap(), tempdir().unwrap());
    let copy = copies.path().join("today");
    let back_up =
        || run(&format!("backup {} --data {}", copy.display(), data.path().display()), "");
    let acknowledged =
        upload_around(Server::start("serve", data.path()), 0, || assert_eq!(back_up().0, 0));
    check_all_open(&copy, &acknowledged[..10]);
    let (status, _, errors) = back_up();
    assert!(status == 2 && errors.contains("exists already"), "{errors}");

    let file = copies.path().join("mirscope.db");
    run(&format!("backup {} --data {}", file.display(), data.path().display()), "");
    check_all_open(copies.path(), &acknowledged);
}

#[tokio::test]
async fn a_locked_database_refuses_writes_and_serves_reads() {
    let site = Site::new().await;
    let id = site.upload(MISTAKES).await;
    let mut other_program = site.database().await.acquire().await.unwrap();
    other_program.execute("BEGIN IMMEDIATE").await.unwrap();
    let refusal = site.post("", MISTAKES).await;
    refusal.check_problem(503, "locked");
    assert_eq!(refusal.header("retry-after"), "5");
    assert_eq!(site.get(&format!("/api/v1/uploads/{id}/source")).await.text(), MISTAKES);
    other_program.execute("ROLLBACK").await.unwrap();
    site.upload(MISTAKES).await;
}

#[cfg(unix)]
#[test]
fn a_disk_that_takes_no_more_refuses_uploads_and_keeps_the_earlier_ones() {
    let data = tempdir().unwrap();
    let mut command = Command::new("sh");
    let limited = r#"trap '' XFSZ; ulimit -f 1200; exec "$0" serve "$@""#;
    command
        .args(["-c", limited, env!("CARGO_BIN_EXE_mirscope")])
        .stderr(std::process::Stdio::null());
    let server = Server::spawn(command, data.path());
    let texts = (0..1000).map(|count| function(&format!("f{count}"), "S_ENDPGM 0"));
    let stored: Vec<_> =
        texts.map_while(|text| Some((upload(&server.link, &text)?, text))).collect();
    assert!((1..1000).contains(&stored.len()));

    let reply = exchange(&server, &post(MISTAKES.len(), MISTAKES));
    assert!(reply.starts_with("HTTP/1.1 507") && reply.contains("disk is full"), "{reply}");
    get(&format!("{}/u/{}", server.link, stored[0].0));
    drop(server);
    check_all_open(data.path(), &stored);
}

fn post(length: usize, body: &str) -> String {
    let head = "POST /api/v1/uploads HTTP/1.1\r\nHost: localhost\r\nConnection: close";
    format!("{head}\r\nContent-Length: {length}\r\n\r\n{body}")
}

fn connect(server: &Server, request: &str) -> TcpStream {
    let mut connection = TcpStream::connect(server.link.trim_start_matches("http://")).unwrap();
    connection.write_all(request.as_bytes()).unwrap();
    connection
}

/// All that comes until the service hangs up.
fn exchange(server: &Server, request: &str) -> String {
    std::io::read_to_string(connect(server, request)).unwrap()
}

#[test]
fn a_client_that_sends_all_of_a_refused_body_still_learns_why() {
    let data = tempdir().unwrap();
    let server = Server::start("serve --max-upload-mib 1", data.path());
    let reply = exchange(&server, &post(20 << 20, &"#".repeat(20 << 20)));
    assert!(reply.starts_with("HTTP/1.1 413"), "{reply}");
}

#[test]
fn clients_that_stall_or_vanish_are_dropped_and_store_nothing() {
    let data = tempdir().unwrap();
    let server = Server::start("serve --max-silent-seconds 1", data.path());
    let mut without_headers = connect(&server, "GET / HTTP/1.1\r\nHo");
    drop(connect(&server, &post(MISTAKES.len() + 1, MISTAKES)));
    let reply = exchange(&server, &post(MISTAKES.len() + 1, MISTAKES));
    assert!(reply.starts_with("HTTP/1.1 408") && reply.contains("sent nothing"), "{reply}");
    assert_eq!(without_headers.read(&mut [0]).unwrap(), 0);
    assert!(!get(&format!("{}/metrics", server.link)).contains(r#"status="201""#));
}

#[cfg(unix)]
#[test]
fn a_request_in_progress_is_finished_after_a_signal_to_stop() {
    let data = tempdir().unwrap();
    let mut server = Server::start("serve --log-format json", data.path());
    let head = post(MISTAKES.len(), "").replace("Connection: close", "Expect: 100-continue");
    let mut connection = connect(&server, &head);
    connection.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();
    Command::new("sh").args(["-c", &format!("kill {}", server.process.id())]).status().unwrap();
    let health = format!("health --listen {}", server.link.trim_start_matches("http://"));
    while run(&health, "").0 == 0 {}

    connection.write_all(MISTAKES.as_bytes()).unwrap();
    assert!(std::io::read_to_string(connection).unwrap().starts_with("HTTP/1.1 201"));
    assert!(server.process.wait().unwrap().success());
    let log = std::io::read_to_string(server.process.stderr.take().unwrap()).unwrap();
    let first: serde_json::Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
    assert_eq!(first["level"], "INFO");
}
