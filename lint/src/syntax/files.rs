//! File names, and places in files.

use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use proc_macro2::LineColumn;
use quote::ToTokens;
use rustc_hash::FxHashSet;

use crate::{Position, Site};

/// Keeps one copy of `text` for the life of the process, which is one compilation or one command.
pub(super) fn intern(text: &str) -> &'static str {
    static INTERNED: LazyLock<Mutex<FxHashSet<&'static str>>> = LazyLock::new(Mutex::default);
    let mut interned = INTERNED.lock().unwrap_or_else(PoisonError::into_inner);
    interned.get(text).copied().unwrap_or_else(|| {
        let kept = String::leak(text.to_owned());
        interned.insert(kept);
        kept
    })
}

/// The one name of a file, however it was reached: relative to the working directory if it lies there.
pub fn file_name(path: &Path) -> &'static str {
    let full = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let here = Path::new(".").canonicalize().unwrap_or_default();
    intern(&full.strip_prefix(here).unwrap_or(&full).to_string_lossy())
}

/// A token's place, with its column counted from 1.
pub fn position(at: LineColumn) -> Position {
    Position { line: at.line as u32, column: at.column as u32 + 1 }
}

/// The place of `tokens` in `file`.
pub(super) fn site(file: &'static str, tokens: impl ToTokens) -> Site {
    let mut spans = tokens.into_token_stream().into_iter().map(|token| token.span());
    let Some(first) = spans.next() else {
        return Site::point(file, 1, 1);
    };
    Site {
        file,
        start: position(first.start()),
        end: position(spans.last().unwrap_or(first).end()),
    }
}

/// The text of a file, without a byte order mark.
pub(super) fn read(path: &Path) -> std::io::Result<String> {
    Ok(crate::input::read_text(path)?.trim_start_matches('\u{feff}').to_owned())
}

/// The place of the byte at `offset`.
pub(super) fn position_at(text: &str, offset: usize) -> Position {
    let before = text.get(..offset).unwrap_or(text);
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position {
        line: before.matches('\n').count() as u32 + 1,
        column: line.chars().count() as u32 + 1,
    }
}
