//! The commands' output and exit status.

use std::fs;
use std::process::Output;

use crate::package::{PACKAGE, tilewise};
use crate::reported::json_lines;

/// The exit status and all output of a command in a folder that holds `files`.
fn run(files: &[(&str, &str)], arguments: &[&str]) -> (i32, String) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let output = tilewise(folder.path(), arguments);
    (output.status.code().unwrap(), text(&output))
}

fn text(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

fn snapshot_both_formats(name: &str, arguments: &[&str]) {
    let human = tilewise(&PACKAGE.root, arguments);
    assert!(human.status.success(), "{}", text(&human));
    insta::assert_snapshot!(name, text(&human));
    let json = tilewise(&PACKAGE.root, &[arguments, &["--message-format", "json"]].concat());
    let json = serde_json::to_string_pretty(&json_lines(&json)).unwrap();
    insta::assert_snapshot!(format!("{name}_json"), json);
}

#[test]
fn plan_gives_each_op_its_reason() {
    snapshot_both_formats("plan", &["plan", "src/bin/design", "--graph", "frame"]);
}

#[test]
fn shader_shows_the_deciding_line() {
    snapshot_both_formats("shader", &["shader", "src/bin/common/blur.wgsl"]);
}

const WASTEFUL: &str = include_str!("../cases/dependency.rs");

#[test]
fn only_errors_exit_with_1() {
    for (graph, status, counts) in [
        ("#[render_graph]", 1, "1 error, 0 warnings"),
        ("#[render_graph(warn(waste))]", 0, "0 errors, 1 warning"),
        ("#[render_graph(allow(waste))]", 0, "0 errors, 0 warnings"),
    ] {
        let (code, text) = run(&[("lib.rs", &WASTEFUL.replace("#[render_graph]", graph))], &[]);
        assert!(code == status && text.contains(counts), "{code}: {text}");
    }
}

#[test]
fn a_job_that_cannot_be_done_exits_with_2() {
    let clean = WASTEFUL.replace("store = Store", "store = Discard");
    let lib = ("lib.rs", clean.as_str());
    let fails = |files: &[_], arguments: &[_], words: &str| {
        let (code, text) = run(files, arguments);
        assert!(code == 2 && text.contains(words), "{code}: {text}");
    };
    fails(&[], &[], "nothing was checked");
    fails(&[("main.rs", "fn main() {}")], &[], "nothing was checked");
    fails(&[lib, ("broken.rs", "#[raster_pass]\nstruct 1;")], &[], "broken.rs:2:8");
    fails(&[("Cargo.toml", "[package")], &[], "Cargo.toml");
    fails(&[], &["check", "absent"], "cannot read `absent`");
    fails(&[lib], &["plan", "--graph", "fraem"], "did you mean `frame`?");
    fails(&[lib], &["plan", "--size", "0x0"], "a width and a height");
    fails(&[("a.wgsl", "fn f() { oops(); }")], &["shader", "a.wgsl"], "fn f() { oops(); }");
}
