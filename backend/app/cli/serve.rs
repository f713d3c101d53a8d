//! `mirscope serve`, and `mirscope FILE...`.

use std::io::{ErrorKind, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::data::Data;
use super::log::Log;
use super::{Outcome, io};
use crate::llc::Llc;
use crate::service::{Limits, NewFile, Service};
use crate::store::Store;
use crate::target::Target;
use crate::web::{self, Access};

const USUAL_ADDRESS: (Ipv4Addr, u16) = (Ipv4Addr::LOCALHOST, 8080);

#[derive(clap::Args)]
#[command(next_help_heading = "Service")]
pub struct Serve {
    /// The address to listen on [default: 127.0.0.1:8080]
    #[arg(long, env = "MIRSCOPE_LISTEN", value_name = "ADDRESS:PORT")]
    listen: Option<String>,
    #[command(flatten)]
    data: Data,
    /// Delete uploads at this age, such as 30d [default: never]
    #[arg(long, env = "MIRSCOPE_EXPIRE_AFTER", value_name = "AGE", value_parser = parse_age)]
    expire_after: Option<Duration>,
    #[command(flatten)]
    llc: Llc,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    limits: Limits,
    #[command(flatten)]
    log: Log,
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
        self.log.start();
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
        let folder = self.data.folder()?;
        let mut service = Service::new(Store::open(&folder).await?, self.limits);
        service.llc = self.llc;
        let service = Arc::new(service);
        let stop = stop_signal()?;

        let is_local = self.access.is_local(address.ip());
        let router = web::router(service.clone(), self.access.clone(), address.ip())?;

        let mut link = format!("http://{}", reachable(address));
        let open_browser = visit.as_ref().is_some_and(|visit| visit.open_browser);
        if let Some(Visit { files, target, .. }) = visit {
            link += &format!("/u/{}", service.create_upload(files, target, None).await?.id);
        }
        tracing::info!("listening on {address}, with data in {}; Ctrl-C stops", folder.display());
        if !is_local && self.access.anonymous {
            tracing::warn!("everyone who reaches the service can upload, and list its projects");
        } else if !is_local && service.store.tokens().await?.is_empty() {
            let option = self.data.as_option();
            tracing::warn!(
                "uploading needs a token; make one with `mirscope token create{option}`"
            );
        }
        io::print(|output| writeln!(output, "{link}"))?;
        if open_browser && open::that_detached(&link).is_err() {
            tracing::warn!("found no browser to start; open the link yourself");
        }

        let expire = async {
            match self.expire_after {
                Some(age) => service.expire_uploads(age).await,
                None => std::future::pending().await,
            }
        };
        tokio::select! {
            () = web::serve(listener, router, self.limits.silence(), stop) => {}
            () = expire => {}
        }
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
        let files = io::read_to_send(&self.files)
            .context("that is neither a command nor a file that can be read (see --help)")?;
        self.serve.serve(Some(Visit { files, target: self.target, open_browser: !self.no_browser }))
    }
}

/// Files to upload as soon as the service is up.
struct Visit {
    files: Vec<NewFile>,
    target: Target,
    open_browser: bool,
}

/// 0 reads as "never" to some, and would delete everything.
fn parse_age(text: &str) -> Result<Duration> {
    let age = Some(humantime::parse_duration(text)?).filter(|age| age.as_secs() > 0);
    age.context("to keep uploads for ever, leave the option out")
}

/// Browsers refuse 0.0.0.0.
pub fn reachable(mut address: SocketAddr) -> SocketAddr {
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
