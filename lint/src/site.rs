//! Places in Rust source.

use std::fmt;
use std::panic::Location;

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// A stretch of a Rust file. At run time only its start is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site {
    /// The file's path; empty for what tilewise itself declares.
    pub file: &'static str,
    /// The first character.
    pub start: Position,
    /// Just past the last character.
    pub end: Position,
}

impl Site {
    /// The place where a token starts.
    pub const fn point(file: &'static str, line: u32, column: u32) -> Self {
        let start = Position { line, column };
        Self { file, start, end: start }
    }

    /// Where the calling `#[track_caller]` function was called.
    #[track_caller]
    #[inline]
    pub fn caller() -> Self {
        let at = Location::caller();
        Self::point(at.file(), at.line(), at.column())
    }

    /// This site, or `fallback` if it is not in the user's code.
    pub fn or(self, fallback: Self) -> Self {
        if self.file.is_empty() { fallback } else { self }
    }

    /// Whether `other` starts inside this site.
    pub fn contains(&self, other: &Self) -> bool {
        self.file == other.file && (self.start..self.end).contains(&other.start)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.start.line, self.start.column)
    }
}
