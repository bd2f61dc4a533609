//! `--fix` and `--diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;

use tilewise_lint::rules::{Group, Lint};

use crate::package::{Package, read_folder, tilewise, workspace};
use crate::project::{Project, WASTEFUL, text};
use crate::reported;

const BEFORE: &str = r#"use tilewise::prelude::*;

#[raster_pass]
struct Scene {
    #[color(load = Load)] // déjà vu
    color: Target,
    #[depth(
        load = Clear, // far
        store = Store,
    )]
    depth: Target,
}

#[raster_pass(shader = "copy.wgsl")]
struct Dim { #[read] src: Target, #[color] dst: Target }

#[render_graph]
fn frame(g: &Graph<'_>, surface: &wgpu::Texture) {
    let color = g.target(Format::Rgba8Unorm);
    g.add(Scene { color, depth: g.target(Format::Depth32Float) });
    g.add(Dim { src: color, dst: color }); // once

    /* and again */
    g.add(Dim { src: color, dst: g.output(surface) });
}
"#;

fn fixed(source: &str) -> String {
    let shader = include_str!("../cases/common/copy.wgsl");
    let project = Project::new(&[("lib.rs", source), ("copy.wgsl", shader)]);
    project.says("--diff", 1, &["+    g.uber(|| {", "3 changes"]);
    assert_eq!(project.read("lib.rs"), source);
    project.says("--fix --allow-no-vcs", 0, &["0 errors, 0 warnings"]);
    project.says("--diff", 0, &["0 changes"]);
    project.read("lib.rs")
}

#[test]
fn fixes_keep_comments_and_line_ends() {
    let after = fixed(BEFORE);
    insta::assert_snapshot!("fixed", after);
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(fixed(&windows(BEFORE)), windows(&after));
}

#[test]
fn code_that_a_closure_could_change_is_not_wrapped() {
    let shader = include_str!("../cases/common/copy.wgsl");
    for between in
        ["let _guard = lock();", "names.push(&name);", "label = &owned;", "k?;", "n += 1;"]
    {
        let source = BEFORE.replace("/* and again */", between);
        let project = Project::new(&[("lib.rs", &source), ("copy.wgsl", shader)]);
        project.says("", 1, &["fusable_passes", "may mend 2"]);
        project.says("--diff", 1, &["2 changes"]);
    }
}

#[test]
fn work_that_could_not_be_had_back_is_not_touched() {
    let project = Project::new(&[("lib.rs", WASTEFUL)]);
    let git = |arguments: &[&str]| {
        let output = Command::new("git").args(arguments).current_dir(project.path()).output();
        assert!(output.unwrap().status.success());
    };
    project.says("--fix", 2, &["--allow-no-vcs"]);
    git(&["init"]);
    project.says("--fix --allow-staged", 2, &["lib.rs (dirty)"]);
    git(&["add", "."]);
    project.says("--fix", 2, &["lib.rs (staged)"]);
    assert_eq!(project.read("lib.rs"), WASTEFUL);
    project.says("--fix --allow-staged", 0, &["Fixed"]);
    assert_eq!(project.read("lib.rs"), WASTEFUL.replace(", store = Store", ""));
}

#[test]
fn the_careless_shooter_has_every_fault_and_the_good_examples_none() {
    let found =
        reported::read(&tilewise(workspace(), &["examples/shooter", "--message-format", "json"]));
    assert!(found.iter().all(|found| found.summary.contains("careless.rs")));
    let of_attributes = [Lint::UnmarkedTarget, Lint::UnknownLint, Lint::UnfulfilledExpectation];
    let planted = Lint::ALL.iter().filter(|lint| {
        matches!(lint.group(), Group::Waste | Group::Structure) && !of_attributes.contains(lint)
    });
    assert_eq!(
        BTreeSet::from_iter(found.iter().map(|found| found.lint.as_str())),
        planted.map(|lint| lint.name()).collect()
    );
    for example in ["msaa", "grade_chain", "deferred", "outline"] {
        let output = tilewise(workspace(), &[&format!("examples/{example}"), "-D", "warnings"]);
        assert!(output.status.success(), "{}", text(&output));
    }
}

#[test]
fn the_fixed_shooter_draws_the_same_with_fewer_bytes() {
    let mut files = read_folder(&workspace().join("examples"));
    files.retain(|name, _| name.starts_with("shooter/frame/") || name.ends_with(".wgsl"));
    let project = Project::new(&Vec::from_iter(files.iter().map(|(a, b)| (&**a, &**b))));
    std::fs::write(project.path().join("main.rs"), "#[path = \"shooter/frame/mod.rs\"] mod frame;")
        .unwrap();
    project.says("--fix --allow-no-vcs", 0, &["Fixed"]);

    let fixed =
        read_folder(project.path()).into_iter().map(|(name, text)| (format!("fixed/{name}"), text));
    let mut files = BTreeMap::from_iter(files.into_iter().chain(fixed));
    files.insert("main.rs".to_owned(), include_str!("../programs/fixed_shooter.rs").to_owned());
    let package = Package::program("fixed_shooter", "main.rs", files, "");
    let built = package.cargo(&["build"]);
    assert!(built.status.success(), "{}", text(&built));
    package.run();
}
