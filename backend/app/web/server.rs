//! Accepts connections, and drops those that have gone silent.

use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use super::caller::Peer;

/// How long requests in progress get to finish after `stop`.
const GRACE: Duration = Duration::from_secs(5);

/// How long the rest of a refused request is taken and dropped. Closing on it at once would reset
/// the connection, and a browser or a proxy would lose the reason for the refusal.
const LINGER: Duration = Duration::from_secs(10);

pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    silence: Duration,
    stop: impl Future<Output = ()>,
) {
    // Each open connection holds a receiver.
    let stopping = watch::Sender::new(());
    let accept = async {
        loop {
            // axum's `accept` waits out errors, such as having no file descriptor left.
            let (stream, peer) = Listener::accept(&mut listener).await;
            tokio::spawn(attend(
                stream,
                Peer(peer.ip()),
                router.clone(),
                silence,
                stopping.subscribe(),
            ));
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    _ = stopping.send(());
    _ = tokio::time::timeout(GRACE, stopping.closed()).await;
}

async fn attend(
    mut stream: TcpStream,
    peer: Peer,
    router: Router,
    silence: Duration,
    mut stopping: watch::Receiver<()>,
) {
    _ = tune(&stream, silence);
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(silence);
    let mut connection = protocol.serve_connection(TokioIo::new(&mut stream), service);
    let outcome = tokio::select! {
        outcome = &mut connection => outcome,
        _ = stopping.changed() => {
            std::pin::Pin::new(&mut connection).graceful_shutdown();
            (&mut connection).await
        }
    };
    drop((connection, stopping));
    if outcome.is_ok() {
        _ = tokio::time::timeout(LINGER, io::copy(&mut stream, &mut io::sink())).await;
    }
}

fn tune(stream: &TcpStream, silence: Duration) -> std::io::Result<()> {
    // Without this, the last piece of a reply can wait 40 ms for an acknowledgement.
    stream.set_nodelay(true)?;
    // These end a connection whose client takes no more of a reply, or has vanished while it waits.
    let socket = socket2::SockRef::from(stream);
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(silence))?;
    socket.set_tcp_keepalive(&socket2::TcpKeepalive::new().with_time(silence))
}
