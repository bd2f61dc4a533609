//! Rust source: attributes, graph functions and plain wgpu.

use std::path::Path;

use tilewise_lint::report::Texts;
use tilewise_lint::syntax::{self, CrateReport, Request, fixes};

use super::mutate::{Corpus, Focus, Grammar};
use super::{PANICKED, fuzz, seeds, show};
use crate::package::{read_folder, workspace};
use crate::project::Project;

#[rustfmt::skip]
const ATTRIBUTES: Grammar = Grammar {
    statements: &[],
    elements: &[
        "$, $", "$,", "color", "depth", "depth(read_only)", "stencil(reference = 1)", "read", "read(pixel)",
        "write", "resolve(dst)", "resolve(color)", "uniform", "constant", "dispatch", "bind(group = 1)",
        "sampler(filter = Nearest)", "raster_pass", "compute_pass", "raw_pass", "render_graph",
        "$, mesh", "$, vertices = 4", "$, entry = \"fs\"", "$, name = \"a.b\"", "$, load = DontCare",
        "$, load = Clear(1.0)", "$, load = Load", "$, store = Discard", "$, store = Store", "$, blend = Add",
        "$, budget = 0", "$, allow(waste)", "$, expect(dead_pass)", "$, deny(unchecked)", "$, defs(A, B = 1)",
        "$, topology = LineList", "$, depth_compare = Less", "cfg_attr(a, $)", "cfg(a)",
    ],
    values: &["$()", "-$", "($)", "[$, $]", "a::$", "$(1, 2, 3, 4, 5)", "true", "4294967296", "1e999", "r#in", "'é'", "b\"\""],
};

#[rustfmt::skip]
const BODIES: Grammar = Grammar {
    statements: &[
        "$ $", "{ $ }", "if a { $ }", "if a { $ } else { return; }", "if let Some(x) = a { $ }",
        "for i in 0..3 { $ }", "for i in 0..n { $ }", "for i in (0..=2).rev() { $ continue; }",
        "for x in [a, b] { $ }", "while a { $ }", "loop { $ if a { break; } }", "'a: { $ break 'a; }",
        "match a { 0 => { $ } 1 | 2 if b => {} _ => panic!() }", "#[cfg(a)] { $ }", "a?; $", "unknown!(g); $",
        "let f = || { $ }; f(); f();", "let Some(x) = a else { $ return };", "fn inner() { $ } inner();",
        "g.uber(|| { $ });", "g.chain(\"c\", || { $ });", "g.scope(1, || { $ });", "g.optimize(); $",
        "$ g.generate_mips(a);", "$ g.copy(a, b);", "$ g.blit(a, a);", "$ g.readback(a);", "g.clear(a, 0.0); $",
    ],
    elements: &["$, $", "..$"],
    values: &[
        "($)", "&$", "&mut $", "*$", "-$", "!$", "Some($)", "None", "[$; 3][1]", "[$][7]", "($, 1).0", "vec![$]",
        "{ $ }", "if a { $ } else { b }", "(|| $)()", "$.clone()", "$.unwrap()", "$?", "$ as u8", "$ + 1", "$ / 0",
        "$ << 200", "-9223372036854775807 - 1", "$.mip(40)", "$.mip(1)", "$.layer(1)", "$.mips(0)", "$.mips(99)",
        "$.layers(4294967295)", "$.samples(4)", "$.scale(0.0)", "$.div(0)", "$.div(2)", "$.rect(1, 1, 0, 4294967295)", "$.view_as(Format::R8Unorm)", "$.previous",
        "$.size(0, 4294967295)", "Rc::new($)",
    ],
};

/// Checks the crate in `folder`, with all that may follow from its findings.
pub fn check(folder: &Path) -> CrateReport {
    let request = Request { all_passes: true, plans: true, ..Request::default() };
    let report = syntax::check_crate(&folder.join("mutant.rs"), &request);
    assert!(report.unreadable.iter().all(|file| !file.message.contains(PANICKED)));
    let of_graphs = report.graph_findings.iter().map(|(finding, _)| finding);
    let findings =
        Vec::from_iter(of_graphs.chain(&report.item_findings).chain(&report.plain.findings));
    for fix in findings.iter().filter_map(|finding| finding.fix.as_ref()).take(3) {
        for edit in fixes::edits(fix, |file| std::fs::read_to_string(file).ok()) {
            std::fs::read_to_string(edit.file).unwrap().replace_range(edit.range, &edit.text);
        }
    }
    show(findings, report.graphs.iter().filter_map(|graph| graph.plan.as_ref()), Texts::default());
    report
}

/// Fuzzes the Rust files under `folder` as crate roots, beside the files that they name.
fn fuzz_files(
    folder: &str,
    count: u64,
    focus: Focus,
    grammar: Grammar,
    root: fn(String) -> String,
) {
    let files = read_folder(&workspace().join(folder));
    let project =
        Project::new(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))));
    let corpus = Corpus::new(seeds(folder, ".rs").iter(), focus, grammar);
    let make = |rng: &mut _| vec![("mutant.rs", root(corpus.mutant(rng, 4)))];
    fuzz(project.path(), (count, 40), make, |folder| check(folder).unreadable.is_empty());
}

fn is_in_braces(around: &[&str]) -> bool {
    around.contains(&"{") && !around.contains(&"#")
}

#[test]
fn attributes() {
    fuzz_files("lint/cli/tests/cases", 40, |around| around.contains(&"#"), ATTRIBUTES, |text| text);
}

#[test]
fn graph_bodies() {
    fuzz_files("lint/cli/tests/cases", 40, is_in_braces, BODIES, |text| text);
}

#[test]
fn plain_wgpu() {
    let root = |text| format!("mod common;\npub mod mutant {{ {text} }}");
    fuzz_files("lint/cli/tests/programs/plain", 40, is_in_braces, BODIES, root);
}
