//! `cargo tilewise`: lints and plans render graphs without compiling them.

mod args;
mod check;
mod crates;
mod explain;
mod fix;
mod output;
mod plan;
mod shader;
mod trace;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};
use tilewise_lint::words;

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
    // As a cargo subcommand, it is given its own name first. As with clippy, levels may follow `--`.
    let mut arguments: Vec<_> = std::env::args_os().collect();
    if arguments.get(1).is_some_and(|argument| argument == "tilewise") {
        arguments.remove(1);
    }
    let is_level = |flag: &OsString| {
        ["-A", "-W", "-D"].iter().any(|start| flag.to_string_lossy().starts_with(start))
    };
    if let Some(at) = arguments.windows(2).position(|pair| pair[0] == "--" && is_level(&pair[1])) {
        arguments.remove(at);
    }
    let matches = Args::command().get_matches_from(arguments);
    let args = Args::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let mut output =
        Output::new(&args, matches.subcommand().map_or(&matches, |(_, inner)| inner).clone());
    let run = || match args.command.unwrap_or(Command::Check(args.check)) {
        Command::Check(check) if check.fix || check.diff => fix::run(&check, &mut output),
        Command::Check(check) => check::run(&check.sources, &mut output),
        Command::Explain(explain) => explain::run(&explain, &mut output),
        Command::Plan(plan) => plan::run(&plan, &mut output),
        Command::Shader(shader) => shader::run(&shader, &mut output),
        Command::Trace(trace) => trace::run(&trace, &mut output),
    };
    match tilewise_lint::with_deep_stack(run).map_err(Failure::Other).flatten() {
        Ok(Status::Clean) => ExitCode::SUCCESS,
        Ok(Status::Errors) => ExitCode::from(1),
        Ok(Status::Incomplete) => ExitCode::from(2),
        Err(failure) => {
            output.error(&failure.to_string());
            let names =
                Vec::from_iter(Args::command().get_subcommands().map(|c| c.get_name().to_owned()));
            if let Failure::Read(path, _) = &failure
                && let Some(meant) =
                    words::closest(&path.to_string_lossy(), names.iter().map(String::as_str))
            {
                output.remark(format_args!("  = help: did you mean the command `{meant}`?"));
            }
            ExitCode::from(2)
        }
    }
}
