//! Places in Rust source.

use std::fmt;
use std::panic::Location;

use rustc_hash::FxHashMap;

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

/// One line of a file.
#[derive(Clone, Debug)]
pub struct Quote {
    /// The line, or the start of a long one.
    pub text: String,
    /// How many bytes of the file come before it.
    pub offset: u64,
}

/// Lines of files that are too large to load, for findings to show.
#[derive(Clone, Debug, Default)]
pub struct Quotes(FxHashMap<(&'static str, u32), Quote>);

impl Quotes {
    /// Keeps the line that `site` starts on.
    pub fn add(&mut self, site: Site, quote: Quote) {
        self.0.insert((site.file, site.start.line), quote);
    }

    /// The line that `site` starts on, and the bytes of it that `site` covers.
    pub fn get(&self, site: Site) -> Option<(&Quote, std::ops::Range<usize>)> {
        let quote = self.0.get(&(site.file, site.start.line))?;
        let offset = |at: Position| {
            let mut starts = quote.text.char_indices().map(|(start, _)| start);
            starts.nth(at.column.saturating_sub(1) as usize).unwrap_or(quote.text.len())
        };
        Some((quote, offset(site.start)..offset(site.end)))
    }
}
