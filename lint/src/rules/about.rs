//! What `cargo tilewise explain` and the lint reference say about a lint.

use super::{Group, Level, Lint};

/// A lint's explanation.
#[derive(Clone, Copy, Debug)]
pub struct About {
    /// When it fires, in one sentence.
    pub summary: &'static str,
    /// Why that matters, and what to do.
    pub why: &'static str,
    /// Items, a blank line and the body of a graph function, as a diff from before to after.
    pub(super) example: &'static str,
}

impl About {
    /// Code that has the finding.
    pub fn before(&self) -> String {
        self.without('+')
    }

    /// The same code without it.
    pub fn after(&self) -> String {
        self.without('-')
    }

    fn without(&self, mark: char) -> String {
        let lines = self.example.lines().skip(1).filter(|line| !line.starts_with(mark));
        lines.flat_map(|line| [line.get(2..).unwrap_or_default(), "\n"]).collect()
    }
}

impl Lint {
    /// The reference to all lints, as Markdown.
    pub fn reference() -> String {
        let mut text = REFERENCE_HEAD.to_owned();
        for group in Group::ALL {
            let lints = || Self::ALL.iter().filter(|lint| lint.group() == group);
            let level = match group.default_level() {
                Level::Deny => "Errors",
                Level::Warn => "Warnings",
                _ => "Allowed",
            };
            text += &format!(
                "\n## {}\n\n{level} by default.\n\n| Lint | Fires when |\n|---|---|\n",
                group.name()
            );
            for (name, about) in lints().map(|lint| (lint.name(), lint.about())) {
                text += &format!("| [`{name}`](#{name}) | {} |\n", about.summary);
            }
            for (name, About { why, example, .. }) in
                lints().map(|lint| (lint.name(), lint.about()))
            {
                text += &format!("\n### {name}\n\n{why}\n\n```diff{example}\n```\n");
            }
        }
        text
    }
}

const REFERENCE_HEAD: &str = "\
<!-- Generated from lint/src/rules. `cargo tilewise explain --markdown` writes it anew. -->

# Lint reference

`cargo tilewise explain LINT` prints each entry, and [Lints](lints.md) says how to set levels. In the
examples, `screen` is the output, `color` and `depth` are new targets, and `COLOR`, `HDR` and `DEPTH` are
formats.
";
