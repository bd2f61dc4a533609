//! Reads the findings that a case expects.
//!
//! `//~ error unread_store at Store` expects a finding on its line, whose caret starts at the last
//! `Store` there. Each `^` in `//~^` moves it up a line. `rustc:` or `cli:` before the level limits
//! it to one tool: rustc shows a finding in a plain helper at the graph's call. After `:`, the
//! annotation can end with words that the finding's text must hold.

use std::collections::BTreeMap;

use crate::reported::Reported;

/// Who reports a finding.
#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Rustc,
    Cli,
}

struct Expected {
    /// As in [`crate::reported::Reported::summary`].
    pub summary: String,
    pub words: String,
}

/// `line` without its annotations.
pub fn code_of(line: &str) -> &str {
    line.split_once("//~").map_or(line, |(code, _)| code)
}

fn read(file: &str, text: &str, tool: Tool) -> Vec<Expected> {
    let lines: Vec<_> = text.lines().collect();
    let mut expected = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        for annotation in line.split("//~").skip(1) {
            let rest = annotation.trim_start_matches('^');
            let index = index - (annotation.len() - rest.len());
            let rest = match rest.trim().split_once(": ") {
                Some(("rustc", rest)) if tool == Tool::Rustc => rest,
                Some(("cli", rest)) if tool == Tool::Cli => rest,
                Some(("rustc" | "cli", _)) => continue,
                _ => rest.trim(),
            };
            let (rest, words) = rest.split_once(": ").unwrap_or((rest, ""));
            let code = code_of(lines[index]);
            let place =
                rest.split_once(" at ").and_then(|(kind, at)| Some((kind, code.rfind(at)?)));
            let (kind, offset) = place.unwrap_or_else(|| panic!("{file}: cannot place `{rest}`"));
            let column = code[..offset].chars().count() + 1;
            let summary = format!("{file}:{}:{column}: {kind}", index + 1);
            expected.push(Expected { summary, words: words.to_owned() });
        }
    }
    expected
}

/// Asserts that `reported` is exactly what `sources` expect.
pub fn assert_met(sources: &BTreeMap<String, String>, reported: &[Reported], tool: Tool) {
    let mut left: Vec<_> = reported.iter().collect();
    let mut faults = String::new();
    for (file, text) in sources {
        for expected in read(file, text, tool) {
            let fits =
                |r: &&Reported| r.summary == expected.summary && r.text.contains(&expected.words);
            match left.iter().position(fits) {
                Some(index) => _ = left.remove(index),
                None => faults += &format!("missing {} {}\n", expected.summary, expected.words),
            }
        }
    }
    for extra in left {
        faults += &format!("unexpected {}\n{}\n", extra.summary, extra.text.trim_end());
    }
    assert!(faults.is_empty(), "\n{faults}");
}
