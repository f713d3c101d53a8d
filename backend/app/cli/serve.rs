//! `mirscope serve`, and `mirscope FILE...`.

use std::io::{ErrorKind, IsTerminal, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use axum::serve::ListenerExt;
use mirscope_input::bundle::Member;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use super::{Outcome, io};
use crate::llc::Llc;
use crate::service::{Limits, NewFile, Service};
use crate::store::Store;
use crate::target::Target;

const USUAL_ADDRESS: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 8080);

/// How long requests in progress get to finish after a signal to stop.
const GRACE: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
#[command(next_help_heading = "Service")]
pub struct Serve {
    /// The address to listen on [default: 127.0.0.1:8080]
    #[arg(long, env = "MIRSCOPE_LISTEN", value_name = "ADDRESS:PORT")]
    listen: Option<String>,
    /// The folder of the database [default: mirscope in your data folder]
    #[arg(long, env = "MIRSCOPE_DATA", value_name = "DIR")]
    data: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    llc: Llc,
    /// How much to log: off, error, warn, info, or debug for a line for each request
    #[arg(long, env = "MIRSCOPE_LOG", value_name = "LEVEL", default_value = "info")]
    log: LevelFilter,
}

#[derive(clap::Args)]
pub struct Open {
    /// Files or folders to open in the browser; - is standard input. With none, just serve
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Print the link, but do not open a browser
    #[arg(long, requires = "files")]
    no_browser: bool,
    #[command(flatten)]
    target: Target,
    #[command(flatten)]
    serve: Serve,
}

impl Serve {
    pub fn run(self) -> Result<Outcome> {
        self.serve(None)
    }

    fn serve(self, visit: Option<Visit>) -> Result<Outcome> {
        // Libraries log only their warnings, which keeps requests' contents out of the log.
        let levels = Targets::new()
            .with_default(self.log.min(LevelFilter::WARN))
            .with_target("mirscope", self.log);
        let format = tracing_subscriber::fmt::layer().with_ansi(std::io::stderr().is_terminal());
        tracing_subscriber::registry()
            .with(format.with_writer(std::io::stderr))
            .with(levels)
            .init();

        let runtime = Runtime::new()?;
        let result = runtime.block_on(self.serve_until_stopped(visit));
        // A long computation has nothing to save, so it is not waited for.
        runtime.shutdown_background();
        result.map(|()| Outcome::Success)
    }

    async fn serve_until_stopped(self, visit: Option<Visit>) -> Result<()> {
        let listener = self.bind(visit.is_some()).await.context(
            "cannot listen on that address; choose another with --listen, such as 127.0.0.1:8081",
        )?;
        let address = listener.local_addr()?;
        let folder = self.data.map_or_else(usual_data_folder, Ok)?;
        let mut service = Service::new(Store::open(&folder).await?, self.limits);
        service.llc = self.llc;
        let service = Arc::new(service);
        let stop = stop_signal()?;

        let mut link = format!("http://{}", reachable(address));
        let open_browser = visit.as_ref().is_some_and(|visit| visit.open_browser);
        if let Some(Visit { files, target, .. }) = visit {
            link += &format!("/u/{}", service.create_upload(files, target).await?);
        }
        tracing::info!("listening on {address}, with data in {}; Ctrl-C stops", folder.display());
        if !address.ip().is_loopback() {
            tracing::warn!("anyone who can reach {address} can upload; there is no signing in");
        }
        io::print(|output| writeln!(output, "{link}"))?;
        if open_browser && open::that_detached(&link).is_err() {
            tracing::warn!("found no browser to start; open the link yourself");
        }

        let router = crate::web::router(service.clone(), address.ip());
        // Without this, the last piece of a compressed reply waits 40 ms for an acknowledgement.
        let listener = listener.tap_io(|connection| _ = connection.set_nodelay(true));
        let (stopping, stopped) = tokio::sync::oneshot::channel();
        let server =
            axum::serve(listener, router).with_graceful_shutdown(async { _ = stopped.await });
        let server = tokio::spawn(server.into_future());
        stop.await;
        _ = stopping.send(());
        _ = tokio::time::timeout(GRACE, server).await;
        service.store.close().await;
        Ok(())
    }

    /// A second `mirscope FILE` should work while the first still runs, so any port will do for it.
    async fn bind(&self, any_port_will_do: bool) -> std::io::Result<TcpListener> {
        if let Some(address) = &self.listen {
            return TcpListener::bind(address).await;
        }
        match TcpListener::bind(USUAL_ADDRESS).await {
            Err(error) if any_port_will_do && error.kind() == ErrorKind::AddrInUse => {
                TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await
            }
            result => result,
        }
    }
}

impl Open {
    pub fn run(self) -> Result<Outcome> {
        if self.files.is_empty() {
            return self.serve.run();
        }
        let named = |path: &PathBuf| {
            io::read_all(path).into_iter().map(|Member { name, bytes, .. }| match bytes {
                Ok(bytes) => Ok(NewFile { name, bytes: bytes.into() }),
                Err(cause) => Err(anyhow!(
                    "{name} is neither a command nor a file that can be read (see --help): {cause}"
                )),
            })
        };
        let files = self.files.iter().flat_map(named).collect::<Result<_>>()?;
        self.serve.serve(Some(Visit { files, target: self.target, open_browser: !self.no_browser }))
    }
}

/// Files to upload as soon as the service is up.
struct Visit {
    files: Vec<NewFile>,
    target: Target,
    open_browser: bool,
}

fn usual_data_folder() -> Result<PathBuf> {
    let folders = directories::ProjectDirs::from("", "", "mirscope")
        .context("you have no home folder; say where to keep data with --data")?;
    Ok(folders.data_local_dir().to_owned())
}

/// Browsers refuse 0.0.0.0.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    address
}

/// Takes over the signals at once, and gives what waits for one.
#[cfg(unix)]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> Result<impl Future<Output = ()>> {
    Ok(async { _ = tokio::signal::ctrl_c().await })
}
