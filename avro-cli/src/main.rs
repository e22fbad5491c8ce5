//! `avroctl`: curl for Avro services, and a fast tool for Avro files.

mod commands;
mod container;
mod definitions;
mod failure;
mod input;
mod interruption;
mod invocation;
mod json;
mod output;
mod parallel;
mod progress;
mod remote;
mod replacement;
mod window;

use std::process::ExitCode;

use clap::Parser;

/// curl for Avro services, and a fast tool for Avro files
#[derive(Parser)]
#[command(name = "avroctl", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const AFTER_HELP: &str = "\
`-` as a file is standard input. `avroctl COMMAND --help` shows an example.

Exit status:
  0  success
  1  bad input, or a failed check
  2  wrong usage
  3  a declared error, which is printed as JSON
  4  a system error from the peer
  5  no connection, or no reply";

fn main() -> ExitCode {
    Cli::parse().command.run().map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
