//! Results go to standard output, and everything that is only for people to standard error.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::builder::styling::AnsiColor;
use clap::{ArgMatches, ColorChoice};
use serde_json::json;
use tilewise_lint::Quotes;
use tilewise_lint::report::{self, Style, Texts};
use tilewise_lint::rules::{Finding, Level, Lint};
use tilewise_lint::syntax::Unreadable;
use tilewise_lint::syntax::fixes::Edit;

use crate::Status;
use crate::args::{Args, MessageFormat};
use crate::crates::Crate;

/// How long a run may take before it says what it is doing.
const PATIENCE: Duration = Duration::from_millis(500);

pub struct Output {
    pub format: MessageFormat,
    /// The command's flags, in their order.
    pub matches: ArgMatches,
    is_quiet: bool,
    started: Instant,
    texts: Texts,
    /// The findings that wait for the end, to be one document.
    held: Vec<Finding>,
}

impl Output {
    pub fn new(args: &Args, matches: ArgMatches) -> Self {
        match args.color {
            ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
            ColorChoice::Auto => {}
        }
        let (format, is_quiet) = (args.message_format, args.quiet);
        Self {
            format,
            matches,
            is_quiet,
            started: Instant::now(),
            texts: Texts::default(),
            held: Vec::new(),
        }
    }

    /// Shows `quotes` in place of the files that they come from.
    pub fn quote(&mut self, quotes: Quotes) {
        self.texts = Texts::quoting(quotes);
    }

    /// Prints a result. A reader that has gone away, as `head` does, is no failure.
    pub fn result(&mut self, text: impl Display) {
        _ = writeln!(anstream::stdout(), "{text}");
    }

    pub fn remark(&mut self, text: impl Display) {
        _ = writeln!(anstream::stderr(), "{text}");
    }

    /// A remark that `--quiet` leaves out.
    pub fn aside(&mut self, text: impl Display) {
        if !self.is_quiet {
            self.remark(text);
        }
    }

    /// Says what is being done, as cargo does.
    pub fn doing(&mut self, verb: &str, what: impl Display) {
        let style = AnsiColor::BrightGreen.on_default().bold();
        self.aside(format_args!("{style}{verb:>12}{style:#} {what}"));
    }

    /// The same, once the run has become a long one and someone is watching.
    pub fn progress(&mut self, verb: &str, what: impl Display) {
        if self.started.elapsed() > PATIENCE && std::io::stderr().is_terminal() {
            self.doing(verb, what);
        }
    }

    pub fn error(&mut self, message: &str) {
        let style = AnsiColor::BrightRed.on_default().bold();
        self.remark(format_args!("{style}error{style:#}: {message}"));
    }

    /// Prints `finding`. `fix` is asked for only by a format that can carry it.
    pub fn finding(
        &mut self,
        finding: &Finding,
        krate: &Crate,
        fix: impl FnOnce() -> Option<Edit>,
    ) {
        match self.format {
            MessageFormat::Human => {
                let text = report::render(finding, &mut self.texts, Style::Colored);
                self.remark(format_args!("{}\n", text.trim_end()));
            }
            MessageFormat::Short => self.remark(report::short(finding)),
            MessageFormat::Github => {
                self.result(report::github(finding, &in_repository(finding.site.file)))
            }
            MessageFormat::Sarif => self.held.push(finding.clone()),
            MessageFormat::Json => {
                let (package, edit) = (krate.package.as_ref(), fix());
                let fix =
                    edit.as_ref().map(|edit| (edit.file, edit.range.clone(), edit.text.as_str()));
                let line = json!({
                    "reason": "compiler-message",
                    "package_id": package.map_or("", |package| &package.id),
                    "manifest_path": package.map(|package| &package.manifest),
                    "target": krate.target,
                    "message": report::json::diagnostic(finding, fix, &mut self.texts),
                });
                self.result(line);
            }
        }
    }

    /// Says that `file` was not checked, also to an editor or to CI.
    pub fn unreadable(&mut self, Unreadable { site, message }: &Unreadable, krate: &Crate) {
        let message = format!("this file was not checked: {message}");
        if matches!(self.format, MessageFormat::Human | MessageFormat::Short) {
            return self.error(&format!("{message}\n  --> {site}\n"));
        }
        let mut finding = Finding::new(Lint::Unchecked, *site, message);
        finding.set_level = Some(Level::Deny);
        self.finding(&finding, krate, || None);
    }

    /// Ends the findings.
    pub fn finish(&mut self, status: Status) {
        match self.format {
            MessageFormat::Json => self
                .result(json!({ "reason": "build-finished", "success": status == Status::Clean })),
            MessageFormat::Sarif => {
                let log = report::sarif(&self.held, status != Status::Incomplete, in_repository);
                self.result(format_args!("{log:#}"));
            }
            _ => {}
        }
    }
}

/// The name of `file` from the root of its git repository, which is how GitHub finds it.
fn in_repository(file: &str) -> String {
    let full = std::path::absolute(file).unwrap_or_else(|_| PathBuf::from(file));
    let root = full.ancestors().find(|folder| folder.join(".git").exists());
    let inside = root.and_then(|root| full.strip_prefix(root).ok()).unwrap_or(Path::new(file));
    inside.to_string_lossy().replace('\\', "/")
}
