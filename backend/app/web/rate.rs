//! How often one client may write or compute.

use std::net::IpAddr;
use std::num::NonZero;

use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};

use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Client {
    Token(i64),
    Address(Option<IpAddr>),
}

pub struct RateLimit {
    per_minute: u32,
    limiter: Option<DefaultKeyedRateLimiter<Client>>,
}

impl RateLimit {
    /// A minute's worth may come at once. 0 is no limit.
    pub fn new(per_minute: u32) -> RateLimit {
        let limiter = NonZero::new(per_minute).map(Quota::per_minute).map(RateLimiter::keyed);
        RateLimit { per_minute, limiter }
    }

    pub fn charge(&self, client: Client) -> Result<()> {
        const MOST_REMEMBERED: usize = 10_000;
        let Some(limiter) = &self.limiter else { return Ok(()) };
        if limiter.len() > MOST_REMEMBERED {
            limiter.retain_recent();
        }
        limiter.check_key(&client).map_err(|refusal| Error::TooOften {
            per_minute: self.per_minute,
            wait_seconds: refusal.wait_time_from(limiter.clock().now()).as_secs() + 1,
        })
    }
}
