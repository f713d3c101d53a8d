//! The operator's say on who may use the service.

use std::net::IpAddr;
use std::str::FromStr;

use axum::http::Uri;
use axum::http::uri::Authority;

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Access")]
pub struct Access {
    /// The address that users see, behind a proxy. With it, loopback needs tokens too
    #[arg(long, env = "MIRSCOPE_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<PublicUrl>,
    /// Let everyone who reaches the service upload, run passes and list projects
    #[arg(long, env = "MIRSCOPE_ANONYMOUS", value_parser = clap::builder::BoolishValueParser::new())]
    pub anonymous: bool,
    /// Writes and computations a minute for each token or address; 0 is no limit
    /// [default: 600, but none on plain loopback]
    #[arg(long, env = "MIRSCOPE_RATE_LIMIT", value_name = "N")]
    pub rate_limit: Option<u32>,
}

impl Access {
    /// Whether a listener on `address` serves this machine's users alone.
    pub fn is_local(&self, address: IpAddr) -> bool {
        address.is_loopback() && self.public_url.is_none()
    }
}

#[derive(Clone)]
pub struct PublicUrl {
    /// As a browser writes it, such as `https://mirscope.example`.
    pub origin: String,
    pub authority: Authority,
}

impl FromStr for PublicUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<PublicUrl, &'static str> {
        const ADVICE: &str =
            "give a scheme and a host and no path, such as https://mirscope.example";
        let url: Uri = text.to_lowercase().parse().map_err(|_| ADVICE)?;
        let usual_port = match url.scheme_str() {
            Some("http") => ":80",
            Some("https") => ":443",
            _ => return Err(ADVICE),
        };
        let is_bare = url.path() == "/" && url.query().is_none() && !text.contains('@');
        let authority = url.authority().filter(|_| is_bare).ok_or(ADVICE)?.clone();
        let origin = format!("{}://{authority}", url.scheme_str().unwrap_or_default());
        Ok(PublicUrl { origin: origin.trim_end_matches(usual_port).to_owned(), authority })
    }
}
