//! A folder that only `cargo tilewise` looks at.

use std::path::Path;
use std::process::Output;

use crate::package::{tilewise, write};

/// A graph with an `unread_store`.
pub const WASTEFUL: &str = include_str!("../cases/dependency.rs");

pub struct Project(tempfile::TempDir);

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::Builder::new().prefix("mon été ").tempdir().unwrap();
        files.iter().for_each(|(name, text)| write(&folder.path().join(name), text));
        Self(folder)
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path().join(file)).unwrap()
    }

    pub fn output(&self, arguments: &str) -> Output {
        tilewise(self.path(), &Vec::from_iter(arguments.split_whitespace()))
    }

    /// Runs the command, which must exit with `status` and say all of `words`. Returns what it says.
    #[track_caller]
    pub fn says(&self, arguments: &str, status: i32, words: &[&str]) -> String {
        let output = self.output(arguments);
        let (code, text) = (output.status.code(), text(&output));
        let is_said = words.iter().all(|words| text.contains(words));
        assert!(code == Some(status) && is_said, "`{arguments}` gave {code:?}:\n{text}");
        text
    }
}

/// Standard output, then standard error.
pub fn text(output: &Output) -> String {
    String::from_utf8([&output.stdout[..], &output.stderr].concat()).unwrap()
}

/// The manifest of a library in `lib.rs`.
pub fn manifest(name: &str, rest: &str) -> String {
    format!("[package]\nname = '{name}'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n{rest}\n")
}
