//! The commands' output and exit status.

use crate::package::{PACKAGE, tilewise};
use crate::project::{Project, WASTEFUL, text};
use crate::reported::json_lines;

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

#[test]
fn only_errors_exit_with_1() {
    for (graph, status, counts) in [
        ("#[render_graph]", 1, "1 error, 0 warnings"),
        ("#[render_graph(warn(waste))]", 0, "0 errors, 1 warning"),
        ("#[render_graph(allow(waste))]", 0, "0 errors, 0 warnings"),
    ] {
        Project::new(&[("lib.rs", &WASTEFUL.replace("#[render_graph]", graph))]).says(
            "",
            status,
            &[counts],
        );
    }
}

#[test]
fn a_job_that_cannot_be_done_exits_with_2() {
    let clean = WASTEFUL.replace("store = Store", "store = Discard");
    let lib = ("lib.rs", clean.as_str());
    let fails = |files: &[_], arguments, words| Project::new(files).says(arguments, 2, &[words]);
    fails(&[], "", "nothing was checked");
    fails(&[("main.rs", "fn main() {}")], "", "nothing was checked");
    fails(&[lib, ("broken.rs", "#[raster_pass]\nstruct 1;")], "", "broken.rs:2:8");
    fails(&[("Cargo.toml", "[package")], "", "Cargo.toml");
    fails(&[], "check absent", "cannot read `absent`");
    fails(&[lib], "plan --graph fraem", "did you mean `frame`?");
    fails(&[lib], "plan --size 0x0", "a width and a height");
    fails(&[("a.wgsl", "fn f() { oops(); }")], "shader a.wgsl", "fn f() { oops(); }");
}

#[test]
fn a_file_that_does_not_parse_leaves_the_rest_checked() {
    let lib = format!("{WASTEFUL}mod broken;");
    let project = Project::new(&[("lib.rs", &lib), ("broken.rs", "#[raster_pass]\nstruct 1;")]);
    project.says("", 1, &["broken.rs:2:8", "unread_store", "could not check 1 file"]);
    project.says("--message-format github", 1, &["::error file=broken.rs,line=2"]);
    project.says("--message-format json", 1, &[r#""message":"this file was not checked"#]);
}

#[test]
fn explain_lists_and_suggests() {
    let project = Project::new(&[]);
    project.says("explain", 0, &["unread_store", "unchecked"]);
    project.says("explain unread_store", 0, &["store = Store", "store = Discard"]);
    project.says("explain unread_stor", 2, &["did you mean `unread_store`?"]);
}

#[test]
fn each_format_gives_the_place_and_the_lint() {
    let project = Project::new(&[("a, b.rs", WASTEFUL)]);
    let short =
        "a, b.rs:9:35: error: depth is stored, but nothing reads it [tilewise::unread_store]";
    assert_eq!(project.says("-q --message-format short", 1, &[]).trim(), short);
    project.says("--message-format github", 1, &["::error file=a%2C b.rs,line=9,"]);
    project.says("--color always", 1, &["\x1b["]);

    let log = project.output("--message-format sarif").stdout;
    let run = &serde_json::from_slice::<serde_json::Value>(&log).unwrap()["runs"][0];
    let (result, place) =
        (&run["results"][0], &run["results"][0]["locations"][0]["physicalLocation"]);
    assert_eq!(place["artifactLocation"]["uri"], "a%2C%20b.rs");
    assert_eq!(place["region"]["startLine"], 9);
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    assert!(rules.iter().any(|rule| rule["id"] == result["ruleId"]));

    let message = &json_lines(&project.output("--message-format json"))[0]["message"];
    let fix = &message["children"].as_array().unwrap().last().unwrap()["spans"][0];
    let [start, end] = ["byte_start", "byte_end"].map(|key| fix[key].as_u64().unwrap() as usize);
    assert_eq!(
        (&WASTEFUL[start..end], &fix["suggested_replacement"]),
        (", store = Store", &"".into())
    );
}
