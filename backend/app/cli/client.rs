//! Requests to a service, and `mirscope health`.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

use super::{Outcome, io};

#[derive(clap::Args)]
pub struct Health {
    /// The address that the service listens on
    #[arg(long, env = "MIRSCOPE_LISTEN", value_name = "ADDRESS:PORT")]
    #[arg(default_value = "127.0.0.1:8080")]
    listen: std::net::SocketAddr,
}

impl Health {
    pub fn run(self) -> Result<Outcome> {
        let agent = settings().proxy(None).timeout_global(Some(Duration::from_secs(5)));
        let url = format!("http://{}/healthz", super::serve::reachable(self.listen));
        let reply = agent.build().new_agent().get(&url).call();
        // Docker keeps status 2 for itself.
        Ok(reply.context(url).map_or_else(
            |error| {
                io::complain(format_args!("{error:#}"));
                Outcome::Failed
            },
            |_| Outcome::Success,
        ))
    }
}

/// It trusts the system's certificates, and follows no redirect: files go only where they were sent.
pub fn settings() -> ConfigBuilder<AgentScope> {
    #[allow(deprecated, reason = "the other provider, AWS-LC, adds minutes of C to every build")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .max_redirects(0)
        .timeout_connect(Some(Duration::from_secs(30)))
}
