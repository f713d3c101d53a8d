//! Accepts connections, and drops those that have gone silent.

use std::time::Duration;

use axum::Router;
use axum::extract::Request;
use axum::serve::Listener;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};

use super::caller::Peer;

/// How long requests in progress get to finish after `stop`.
const GRACE: Duration = Duration::from_secs(5);

pub async fn serve(
    mut listener: TcpListener,
    router: Router,
    silence: Duration,
    stop: impl Future<Output = ()>,
) {
    let connections = GracefulShutdown::new();
    let mut protocol = http1::Builder::new();
    protocol.timer(TokioTimer::new()).header_read_timeout(silence);
    let accept = async {
        loop {
            // axum's `accept` waits out errors, such as having no file descriptor left.
            let (stream, peer) = Listener::accept(&mut listener).await;
            _ = tune(&stream, silence);
            let router = TowerToHyperService::new(router.clone());
            let service = service_fn(move |mut request: Request<Incoming>| {
                request.extensions_mut().insert(Peer(peer.ip()));
                router.call(request)
            });
            tokio::spawn(
                connections.watch(protocol.serve_connection(TokioIo::new(stream), service)),
            );
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    _ = tokio::time::timeout(GRACE, connections.shutdown()).await;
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
