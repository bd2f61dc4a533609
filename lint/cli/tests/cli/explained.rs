//! The examples that `cargo tilewise explain` shows, through the macro, the command and the renderer.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use tilewise_lint::rules::Lint;

use crate::package::{Package, read_folder, tilewise, workspace};
use crate::reported::{self, Reported};

/// The lints that fire in each module.
type Fired = BTreeMap<String, BTreeSet<String>>;

/// Every lint is a warning here, so that the program can run.
static EXPLAINED: LazyLock<Package> = LazyLock::new(|| {
    let tests = workspace().join("lint/cli/tests");
    let (mut files, shaders) =
        (read_folder(&tests.join("programs/explained")), read_folder(&tests.join("cases/common")));
    for (name, like) in [("sky", "fill"), ("tonemap", "copy"), ("blur", "blur")] {
        files.insert(format!("{name}.wgsl"), shaders[&format!("{like}.wgsl")].clone());
    }
    let (mut modules, mut frames) = (String::new(), String::new());
    for lint in Lint::ALL {
        for (side, code) in [("before", lint.about().before()), ("after", lint.about().after())] {
            if side == "after" || !lint.is_unconditional() {
                let name = format!("{}_{side}", lint.name());
                modules += &format!("#[path = \"{name}.rs\"] mod {name};\n");
                frames += &format!("(\"{name}\", {name}::run),\n");
                files.insert(format!("{name}.rs"), module(&code));
            }
        }
    }
    let all = format!("{modules}pub const ALL: &[(&str, crate::Frame)] = &[{frames}];");
    files.insert("examples.rs".to_owned(), all);
    let levels = "[package.metadata.tilewise.lints]\ncorrectness = 'warn'\nwaste = 'warn'\npedantic = 'warn'";
    Package::program("explained", "main.rs", files, levels)
});

/// An example, with what it leaves out.
fn module(example: &str) -> String {
    let head = "use tilewise::prelude::*; use crate::passes::*;";
    let signature = "pub fn run(g: &Graph<'_>, surface: &wgpu::Texture, device: &wgpu::Device, \
        descriptor: &wgpu::TextureDescriptor<'_>)";
    if example.contains("#[render_graph") {
        return format!("{head}\n{example}\n{signature} {{ frame(g, surface) }}");
    }
    let (items, body) = example.rsplit_once("\n\n").unwrap_or(("", example));
    let name = items.split_once("struct ").and_then(|(_, rest)| rest.split(' ').next());
    let drawing = match name {
        Some(name) if items.contains("#[raw_pass]") => {
            format!("impl Record for {name} {{ fn record(&mut self, _: &mut RawPass<'_>) {{}} }}")
        }
        Some(name) if items.contains("#[raster_pass]") => {
            format!("impl Draw for {name} {{ fn draw(&mut self, _: &mut DrawPass<'_>) {{}} }}")
        }
        _ => String::new(),
    };
    let targets =
        "let (screen, color, depth) = (g.output(surface), g.target(COLOR), g.target(DEPTH));";
    format!("{head}\n{items}\n{drawing}\n#[render_graph]\n{signature} {{\n{targets}\n{body}}}")
}

fn fired<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Fired {
    let mut fired = Fired::new();
    for (module, lint) in pairs {
        fired.entry(module.to_owned()).or_default().insert(lint.to_owned());
    }
    fired
}

fn by_file(all: &[Reported]) -> Fired {
    fired(all.iter().map(|found| (found.summary.split('.').next().unwrap(), found.lint.as_str())))
}

#[track_caller]
fn assert_same(ours: &Fired, theirs: &Fired) {
    for module in ours.keys().chain(theirs.keys()) {
        let [ours, theirs] = [ours, theirs].map(|all| all.get(module).cloned().unwrap_or_default());
        assert_eq!(ours, theirs, "in {module}");
    }
}

static CLI: LazyLock<Vec<Reported>> =
    LazyLock::new(|| reported::read(&tilewise(&EXPLAINED.root, &["--message-format", "json"])));

#[test]
fn each_example_has_its_finding_before_and_none_after() {
    let fired = by_file(&CLI);
    for lint in Lint::ALL {
        let of = |side| fired.get(&format!("{}_{side}", lint.name())).cloned().unwrap_or_default();
        assert!(lint.is_unconditional() || of("before").contains(lint.name()), "{fired:#?}");
        // One example's cure may be pedantry's next case.
        let is_pedantic = |name: &String| {
            let other = Lint::ALL.iter().find(|other| other.name() == name).unwrap();
            other != lint && other.group() == tilewise_lint::rules::Group::Pedantic
        };
        assert!(of("after").iter().all(is_pedantic), "{}: {:?}", lint.name(), of("after"));
    }
}

#[test]
fn the_macro_the_command_and_the_renderer_agree() {
    let output = EXPLAINED.cargo(&["build"]);
    let rustc = reported::read(&output);
    assert!(output.status.success(), "{}", String::from_iter(rustc.iter().map(|r| &*r.text)));
    let mut expected = by_file(&CLI);
    assert_same(&by_file(&rustc), &expected);

    let printed = EXPLAINED.run();
    let rendered = fired(printed.lines().map(|line| line.split_once(' ').unwrap()));
    let about_source =
        [Lint::Unchecked, Lint::UnfulfilledExpectation, Lint::UnknownLint, Lint::UnmarkedTarget];
    for lints in expected.values_mut() {
        lints.retain(|name| about_source.iter().all(|lint| lint.name() != name));
    }
    assert_same(&rendered, &expected);
}

#[test]
fn each_example_reads_well() {
    let own =
        CLI.iter().filter(|found| found.summary.starts_with(&format!("{}_before", found.lint)));
    insta::assert_snapshot!("examples", String::from_iter(own.map(|found| &*found.text)));
}

#[test]
fn the_reference_is_up_to_date() {
    let written = std::fs::read_to_string(workspace().join("docs/lint-reference.md")).unwrap();
    let printed = tilewise(workspace(), &["explain", "--markdown"]).stdout;
    assert!(written.as_bytes() == printed, "`cargo tilewise explain --markdown` writes it anew");
}
