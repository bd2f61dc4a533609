//! Reads cargo's `compiler-message` lines, which rustc and `cargo tilewise` both print.

use std::process::Output;

use serde_json::Value;

pub struct Reported {
    /// `file:line:column: level lint`.
    pub summary: String,
    /// The name of the lint, or nothing for a message that is not tilewise's.
    pub lint: String,
    /// What a user sees.
    pub text: String,
}

pub fn json_lines(output: &Output) -> Vec<Value> {
    let text = std::str::from_utf8(&output.stdout).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn read(output: &Output) -> Vec<Reported> {
    let lines = json_lines(output);
    let finished = lines.last().is_some_and(|line| line["reason"] == "build-finished");
    assert!(finished, "{}", String::from_utf8_lossy(&output.stderr));
    let messages = lines.iter().filter(|line| line["reason"] == "compiler-message");
    let mut all: Vec<_> = messages.filter_map(|line| message(&line["message"])).collect();
    all.sort_by(|a, b| a.summary.cmp(&b.summary));
    all
}

fn message(message: &Value) -> Option<Reported> {
    let (level, text) = (message["level"].as_str()?, message["rendered"].as_str()?);
    if level == "failure-note" {
        return None;
    }
    let named = text.split_once("[tilewise::").and_then(|(_, rest)| rest.split_once(']'));
    let lint = named.map_or("", |(lint, _)| lint);
    let span = message["spans"].as_array()?.iter().find(|span| span["is_primary"] == true);
    let span = span.unwrap_or(&Value::Null);
    let file = span["file_name"].as_str().unwrap_or_default().replace('\\', "/");
    let summary = format!("{file}:{}:{}: {level} {lint}", span["line_start"], span["column_start"]);
    Some(Reported { summary, lint: lint.to_owned(), text: text.to_owned() })
}
