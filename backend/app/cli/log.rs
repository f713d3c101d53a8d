//! The service's log, on standard error.

use std::io::{IsTerminal, stderr};

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(clap::Args)]
#[command(next_help_heading = "Log")]
pub struct Log {
    /// How much to log: off, error, warn, info, or debug for a line for each request
    #[arg(long = "log", env = "MIRSCOPE_LOG", value_name = "LEVEL", default_value = "info")]
    level: LevelFilter,
    /// Lines for people, or a JSON object on each line
    #[arg(long, env = "MIRSCOPE_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

impl Log {
    pub fn start(&self) {
        // Libraries log only their warnings, which keeps requests' contents out of the log.
        let levels = Targets::new()
            .with_default(self.level.min(LevelFilter::WARN))
            .with_target("mirscope", self.level);
        // Complaining of a log that cannot be written, as on a full disk, would panic.
        let lines = tracing_subscriber::fmt::layer().with_writer(stderr).log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text => lines.with_ansi(stderr().is_terminal()).boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry().with(lines).with(levels).init();
        // A panic's message can quote the user's code, so the log has only its place.
        std::panic::set_hook(Box::new(|panic| {
            tracing::error!(at = panic.location().map(ToString::to_string), "panic");
        }));
    }
}
