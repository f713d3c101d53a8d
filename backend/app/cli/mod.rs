//! The command line. Only `serve`, `token` and `backup` start an async runtime or open the database.

mod analyze;
mod client;
mod data;
mod diff;
mod git;
mod io;
mod layout;
mod log;
mod run;
mod serve;
mod test;
mod token;
mod tree;
mod upload;

use std::process::ExitCode;

use clap::Parser;

/// Runs the command that the process was given.
pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let outcome = match arguments.command {
        None => arguments.open.run(),
        Some(Command::Analyze(analyze)) => analyze.run(),
        Some(Command::Backup(backup)) => backup.run(),
        Some(Command::Diff(diff)) => diff.run(),
        Some(Command::Health(health)) => health.run(),
        Some(Command::Layout(layout)) => layout.run(),
        Some(Command::Run(run)) => run.run(),
        Some(Command::Serve(serve)) => serve.run(),
        Some(Command::Test(test)) => test.run(),
        Some(Command::Token(token)) => token.run(),
        Some(Command::Upload(upload)) => upload.run(),
    };
    let outcome = outcome.unwrap_or_else(|error| {
        io::complain(format_args!("error: {error:#}"));
        Outcome::UnusableInput
    });
    ExitCode::from(outcome as u8)
}

/// Shows where the registers go in AMD GPU code
#[derive(Parser)]
#[command(name = "mirscope", version, args_conflicts_with_subcommands = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    open: serve::Open,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run the web service
    Serve(serve::Serve),
    /// Print each function's register pressure and occupancy
    Analyze(analyze::Analyze),
    /// Say which kernels got better or worse from one build to another
    Diff(diff::Diff),
    /// Send files to a service, as a run of a project or for a link
    Upload(upload::Upload),
    /// Run passes on a file, and print the MIR that comes out
    Run(run::Run),
    /// Run a lit test's RUN lines with mirscope's passes and FileCheck
    Test(test::Test),
    /// Show which register, lane and bits hold each element of a matrix instruction
    Layout(layout::Layout),
    /// Make, list and revoke the service's tokens
    Token(token::Token),
    /// Copy the service's data, also while it runs
    Backup(data::Backup),
    /// Exit with 0 if a service on this machine answers
    Health(client::Health),
}

/// The exit status.
enum Outcome {
    Success = 0,
    Failed = 1,
    UnusableInput = 2,
}
