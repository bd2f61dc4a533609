//! What rustc and `cargo tilewise` say about the cases.

use std::sync::LazyLock;

use tilewise_lint::rules::Lint;

use crate::annotations::{self, Tool};
use crate::package::{DEPENDENCY, PACKAGE, tilewise};
use crate::reported::{self, Reported};

static RUSTC: LazyLock<Vec<Reported>> =
    LazyLock::new(|| reported::read(&PACKAGE.cargo(&["check", "--keep-going"])));

static CLI: LazyLock<Vec<Reported>> =
    LazyLock::new(|| reported::read(&tilewise(&PACKAGE.root, &["--message-format", "json"])));

#[test]
fn rustc_reports_the_annotated_findings_and_nothing_else() {
    annotations::assert_met(&PACKAGE.sources, &RUSTC, Tool::Rustc);
}

#[test]
fn the_command_reports_the_annotated_findings_and_nothing_else() {
    annotations::assert_met(&PACKAGE.sources, &CLI, Tool::Cli);
}

/// The other lints' messages are in the snapshot of the examples.
#[test]
fn messages_read_well_from_both_tools() {
    for lint in Lint::ALL {
        let first = |all: &'static [Reported]| {
            let in_own_case = |r: &&Reported| r.summary.starts_with("src/bin/lint_");
            all.iter()
                .filter(in_own_case)
                .find(|r| r.lint == lint.name())
                .map(|r| r.text.trim_end())
        };
        if let Some((rustc, cli)) = first(&RUSTC).zip(first(&CLI)) {
            insta::assert_snapshot!(
                lint.name(),
                format!("# rustc\n{rustc}\n\n# cargo tilewise\n{cli}")
            );
        }
    }
}

/// A case that is not followed would be silent for the wrong reason.
#[test]
fn the_command_says_what_it_did_not_follow() {
    let output = tilewise(&PACKAGE.root, &["--message-format", "json"]);
    insta::assert_snapshot!("coverage", String::from_utf8(output.stderr).unwrap());
}

#[test]
fn waste_that_spares_dependants_is_an_error_in_its_own_package() {
    let folder = PACKAGE.root.join(DEPENDENCY).with_file_name("");
    let found = reported::read(&tilewise(&folder, &["--message-format", "json"]));
    assert!(matches!(&found[..], [only] if only.summary.ends_with("error unread_store")));
}

#[test]
fn generated_code_passes_clippy() {
    let output = PACKAGE.cargo(&["clippy", "--bin", "expansion"]);
    let mut found = reported::read(&output);
    found.retain(|message| !message.summary.starts_with(DEPENDENCY));
    let text = String::from_iter(found.into_iter().map(|message| message.text));
    assert!(text.is_empty() && output.status.success(), "{text}");
}
