//! `cargo tilewise`: lints and plans render graphs without compiling them.

mod args;
mod check;
mod crates;
mod output;
mod plan;
mod shader;

use std::process::ExitCode;

use clap::Parser;

use self::args::{Args, Command};
use self::output::Output;

/// How a command that ran to its end went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// At most warnings.
    Clean,
    /// Errors were found.
    Errors,
    /// Some of the job could not be done.
    Incomplete,
}

/// Why a command could not run.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error("cannot read `{0}`: {1}")]
    Read(std::path::PathBuf, std::io::Error),
    #[error("{}", .0.to_string().trim_end())]
    Cargo(#[from] cargo_metadata::Error),
    #[error("{0}")]
    Other(String),
}

fn main() -> ExitCode {
    // As a cargo subcommand, it is given its own name first.
    let arguments = std::env::args_os()
        .enumerate()
        .filter(|(index, argument)| *index != 1 || argument != "tilewise");
    let args = Args::parse_from(arguments.map(|(_, argument)| argument));
    let mut output = Output::new(args.message_format);
    let run = || match args.command.unwrap_or(Command::Check(args.check)) {
        Command::Check(sources) => check::run(&sources, &mut output),
        Command::Plan(plan) => plan::run(&plan, &mut output),
        Command::Shader(shader) => shader::run(&shader, &mut output),
    };
    match tilewise_lint::with_deep_stack(run).map_err(Failure::Other).flatten() {
        Ok(Status::Clean) => ExitCode::SUCCESS,
        Ok(Status::Errors) => ExitCode::from(1),
        Ok(Status::Incomplete) => ExitCode::from(2),
        Err(failure) => {
            output.error(&failure.to_string());
            ExitCode::from(2)
        }
    }
}
