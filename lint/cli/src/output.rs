//! Results go to standard output, and everything that is only for people to standard error.

use std::fmt::Display;
use std::io::Write;

use clap::builder::styling::AnsiColor;
use tilewise_lint::report::{self, Style, Texts};
use tilewise_lint::rules::Finding;

use crate::args::MessageFormat;
use crate::crates::Crate;

pub struct Output {
    pub format: MessageFormat,
    texts: Texts,
}

impl Output {
    pub fn new(format: MessageFormat) -> Self {
        Self { format, texts: Texts::default() }
    }

    /// Prints a result. A reader that has gone away, as `head` does, is no failure.
    pub fn result(&mut self, text: impl Display) {
        _ = writeln!(anstream::stdout(), "{text}");
    }

    pub fn remark(&mut self, text: impl Display) {
        _ = writeln!(anstream::stderr(), "{text}");
    }

    pub fn error(&mut self, message: &str) {
        let style = AnsiColor::BrightRed.on_default().bold();
        self.remark(format_args!("{style}error{style:#}: {message}"));
    }

    pub fn finding(&mut self, finding: &Finding, krate: &Crate) {
        if self.format == MessageFormat::Human {
            let text = report::render(finding, &mut self.texts, Style::Colored);
            return self.remark(format_args!("{}\n", text.trim_end()));
        }
        let package = krate.package.as_ref();
        let line = serde_json::json!({
            "reason": "compiler-message",
            "package_id": package.map_or("", |package| &package.id),
            "manifest_path": package.map(|package| &package.manifest),
            "target": krate.target,
            "message": report::json::diagnostic(finding, &mut self.texts),
        });
        self.result(line);
    }
}
