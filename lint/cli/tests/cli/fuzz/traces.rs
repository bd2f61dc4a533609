//! API traces.

use std::path::Path;

use tilewise_lint::report::Texts;
use tilewise_lint::rules::Settings;
use tilewise_lint::{syntax, trace};

use super::mutate::{Corpus, Grammar};
use super::{fuzz, seeds, show};
use crate::project::Project;
use crate::trace::script::{CLEAR, SURFACE, Script, color, depth, draw, fresh, pass};

const FOLDER: &str = "lint/cli/tests/traces";

fn check(folder: &Path) -> bool {
    let path = folder.join("trace.ron");
    let read = trace::read(&path, syntax::file_name(&path), &Settings::default());
    let Ok(trace) = read.map_err(|error| error.to_string()) else { return false };
    let plans = trace.frames.iter().flat_map(|frame| [&frame.submitted, &frame.planned]).flatten();
    show(trace.findings.iter().collect(), plans, Texts::quoting(trace.quotes.clone()));
    true
}

#[test]
fn records() {
    let chain = [
        pass("scene", &[fresh(1), depth(3, "clear(1.0)", "store")], &draw(2, 2)),
        pass("effect", &[color(2, "load", "store")], &draw(1, 1)),
        pass("show", &[color(SURFACE, CLEAR, "discard")], &draw(1, 2)),
    ];
    let mut texts = seeds(FOLDER, ".ron");
    texts.push(Script::new().frames(2, &chain).text + "]");
    let grammar = Grammar {
        elements: &["$, $"],
        values: &["None", "[]", "load", "discard", "store"],
        ..Grammar::default()
    };
    let corpus = Corpus::new(texts.iter(), |_| true, grammar);
    let project = Project::new(&[("data1.wgsl", &seeds(FOLDER, ".wgsl")[0])]);
    let make = |rng: &mut fastrand::Rng| {
        let mut text = corpus.mutant(rng, 3);
        // As when the program was killed.
        if rng.u8(..10) == 0 {
            text.truncate(text.floor_char_boundary(rng.usize(..=text.len())));
        }
        vec![("trace.ron", text)]
    };
    fuzz(project.path(), (80, 30), make, check);
}
