//! Crates in plain wgpu.

use std::collections::BTreeMap;

use crate::annotations::{self, Tool, code_of};
use crate::package::{read_folder, workspace};
use crate::project::Project;
use crate::reported;

/// The cases, and a folder that has them without their annotations.
fn cases(saved: impl Fn(String) -> String) -> (BTreeMap<String, String>, Project) {
    let sources = read_folder(&workspace().join("lint/cli/tests/programs/plain"));
    let code = |text: &String| saved(text.lines().flat_map(|line| [code_of(line), "\n"]).collect());
    let texts = Vec::from_iter(sources.values().map(code));
    let files = sources.keys().zip(&texts).map(|(name, text)| (name.as_str(), text.as_str()));
    let project = Project::new(&Vec::from_iter(files));
    (sources, project)
}

#[test]
fn the_annotated_findings_are_reported_however_the_files_are_saved() {
    let windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for (sources, project) in [cases(|text| text), cases(windows)] {
        let found = reported::read(&project.output("--message-format json"));
        annotations::assert_met(&sources, &found, Tool::Cli);
    }
}

#[test]
fn the_summary_counts_the_stores_that_may_be_read_out_of_sight() {
    let (_, project) = cases(|text| text);
    let said = project.says("--size 100x100", 1, &["code out of sight", "at 100x100"]);
    insta::assert_snapshot!("plain", said);
}

#[test]
fn only_stores_that_are_waste_in_every_use_are_fixed() {
    let (_, project) = cases(|text| text);
    let untouched = project.read("escapes.rs");
    let left = project.says("--fix --allow-no-vcs --message-format short", 1, &["msaa_store"]);
    assert_eq!(left.matches("unread_store").count(), 2, "those that may have a stencil\n{left}");
    assert_eq!(project.read("escapes.rs"), untouched);
    let fixed = project.read("stores.rs");
    assert_eq!(fixed.matches("store: false").count(), 2);
    assert!(fixed.contains("depth.view(), Clear(1.0), StoreOp::Discard);"));
    assert!(fixed.contains("resolve, load, StoreOp::Store);"));
}
