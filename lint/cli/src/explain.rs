//! `cargo tilewise explain`.

use clap::builder::styling::Style;
use tilewise_lint::rules::{Group, Level, Lint, Selector};

use crate::args::Explain;
use crate::output::Output;
use crate::{Failure, Status};

const BOLD: Style = Style::new().bold();

pub fn run(args: &Explain, output: &mut Output) -> Result<Status, Failure> {
    let named = |name: &String| {
        Selector::named(name)
            .map_err(|help| Failure::Other(format!("there is no lint named `{name}`; {help}")))
    };
    match args.lint.as_ref().map(named).transpose()? {
        _ if args.markdown => output.result(Lint::reference().trim_end()),
        None => Group::ALL.into_iter().for_each(|group| list(group, output)),
        Some(Selector::Group(group)) => list(group, output),
        Some(Selector::Lint(lint)) => explain(lint, output),
    }
    Ok(Status::Clean)
}

fn by_default(group: Group) -> &'static str {
    match group.default_level() {
        Level::Deny => "an error by default",
        Level::Warn => "a warning by default",
        _ => "allowed by default",
    }
}

fn list(group: Group, output: &mut Output) {
    output.result(format_args!("{BOLD}{}{BOLD:#}, {}", group.name(), by_default(group)));
    for lint in Lint::ALL.iter().filter(|lint| lint.group() == group) {
        output.result(format_args!("  {:<24} {}", lint.name(), lint.about().summary));
    }
    output.result("");
}

fn explain(lint: Lint, output: &mut Output) {
    let (about, group) = (lint.about(), lint.group());
    output.result(format_args!(
        "{BOLD}{}{BOLD:#} ({}, {})\n",
        lint.name(),
        group.name(),
        by_default(group)
    ));
    output.result(format_args!("{}\n\n{}", about.summary, about.why));
    for (title, code) in [("Before", about.before()), ("After", about.after())] {
        output.result(format_args!("\n{BOLD}{title}{BOLD:#}\n"));
        code.lines().for_each(|line| output.result(format!("    {line}").trim_end()));
    }
}
