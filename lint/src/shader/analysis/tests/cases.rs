//! The shaders in `tests/footprints`, each with its expectation on the first line.
//!
//! `// expect: src=pixel lut=arbitrary` names each texture's class; `not-pixel` accepts either other
//! one. A class may be narrowed with a radius, as in `neighborhood:2`, and end in `!` if it must be
//! disproved or `?` if it must not. The word `mesh` leaves the draws to the user.

use std::fs;
use std::path::Path;

use super::{describe, program, reads};
use crate::shader::{Entries, Form};

fn satisfies(found: &str, expected: &str) -> bool {
    let class = expected.trim_end_matches(['!', '?']);
    let proof = match &expected[class.len()..] {
        "" => true,
        mark => found.ends_with('!') == (mark == "!"),
    };
    let found = found.trim_end_matches('!');
    let any_radius = found.split(':').next() == Some(class);
    proof && (found == class || any_radius || class == "not-pixel" && found != "pixel")
}

#[test]
fn every_case_has_the_footprint_on_its_first_line() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/footprints");
    let (mut checked, mut misses) = (0, Vec::new());
    for file in fs::read_dir(folder).unwrap() {
        let path = file.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let header = text.lines().next().unwrap().strip_prefix("// expect:").unwrap();
        let is_mesh = header.split_whitespace().any(|word| word == "mesh");
        let entries = Entries {
            form: if is_mesh { Form::Mesh } else { Form::Fullscreen },
            ..Entries::default()
        };
        let program = program(&text, entries);
        for (name, expected) in header.split_whitespace().filter_map(|word| word.split_once('=')) {
            let found = describe(reads(&program, name));
            if !satisfies(&found, expected) {
                misses.push(format!("{}: `{name}` is {found}, not {expected}", path.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > 0);
    assert!(misses.is_empty(), "\n{}", misses.join("\n"));
}
