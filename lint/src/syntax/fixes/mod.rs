//! Turns a [`Fix`] into edits of a file's text. All that it does not change stays byte for byte.

mod argument;
mod block;

use std::ops::Range;

use proc_macro2::LineColumn;
use quote::ToTokens;

use super::files;
use crate::rules::Fix;
use crate::{Position, Site};

/// New text for some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The file's name.
    pub file: &'static str,
    /// The bytes as they are saved, byte order mark and all.
    pub range: Range<usize>,
    /// What takes their place.
    pub text: String,
}

/// Some bytes of a file, and their new text.
type Replacement = (Range<usize>, String);

/// The ways to carry `fix` out, the best first. `read` gives the text of a file.
///
/// A block may take in more passes than were meant, so the crate is to be checked again with it.
pub fn edits(fix: &Fix, read: impl Fn(&'static str) -> Option<String>) -> Vec<Edit> {
    let in_file = |file, edit: &dyn Fn(&Source<'_>) -> Vec<Replacement>| {
        let text = read(file)?;
        let edits = edit(&Source::parse(file, &text)?).into_iter();
        Some(Vec::from_iter(edits.map(|(range, text)| Edit { file, range, text })))
    };
    let edits = match fix {
        Fix::InferOp(site) => {
            in_file(site.file, &|source| Vec::from_iter(argument::remove(source, *site)))
        }
        Fix::Replace(site, text) => {
            in_file(site.file, &|source| vec![(source.range(*site), (*text).to_owned())])
        }
        Fix::Fuse(places) => {
            let mut files: Vec<_> = places.iter().rev().flatten().map(|site| site.file).collect();
            files.sort();
            files.dedup();
            let all = files
                .into_iter()
                .filter_map(|file| in_file(file, &|source| block::wrap(source, places)));
            Some(all.flatten().collect())
        }
    };
    edits.unwrap_or_default()
}

/// A Rust file, with its tree.
struct Source<'t> {
    file: &'static str,
    text: &'t str,
    tree: syn::File,
    /// The offset of each line.
    lines: Vec<usize>,
}

impl<'t> Source<'t> {
    fn parse(file: &'static str, text: &'t str) -> Option<Self> {
        let first = text.len() - text.trim_start_matches('\u{feff}').len();
        let lines = std::iter::once(first).chain(text.match_indices('\n').map(|(at, _)| at + 1));
        Some(Self {
            file,
            text,
            tree: super::parse::file(text, &mut 0).ok()?,
            lines: lines.collect(),
        })
    }

    fn offset(&self, Position { line, column }: Position) -> usize {
        let start =
            self.lines.get(line.saturating_sub(1) as usize).copied().unwrap_or(self.text.len());
        let mut characters = self.text[start..].char_indices();
        characters
            .nth(column.saturating_sub(1) as usize)
            .map_or(self.text.len(), |(at, _)| start + at)
    }

    fn at(&self, at: LineColumn) -> usize {
        self.offset(files::position(at))
    }

    fn range(&self, site: Site) -> Range<usize> {
        self.offset(site.start)..self.offset(site.end)
    }

    fn site(&self, tokens: impl ToTokens) -> Site {
        files::site(self.file, tokens)
    }

    /// The whole lines that `range` stands on, if nothing else but a trailing comment does.
    fn own_lines(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let start = self.text[..range.start].trim_end_matches([' ', '\t']).len();
        let end =
            self.text[range.end..].find('\n').map_or(self.text.len(), |at| range.end + at + 1);
        let rest = self.text[range.end..end].trim();
        (self.lines.contains(&start) && (rest.is_empty() || rest.starts_with("//")))
            .then_some(start..end)
    }
}
