//! The source text that findings point into.

use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::files::{Files, SimpleFiles};
use rustc_hash::FxHashMap;

use crate::shader::Excerpt;
use crate::{Position, Site};

/// Rust files and shaders, each loaded once.
#[derive(Default)]
pub struct Texts {
    pub(super) files: SimpleFiles<Arc<str>, Arc<str>>,
    /// Each Rust file's number, and the length of the byte order mark that was cut from it.
    rust: FxHashMap<&'static str, Option<(usize, usize)>>,
    shaders: FxHashMap<(Arc<str>, Arc<str>), usize>,
}

impl Texts {
    /// The file and the bytes of `site`, if the file can be read.
    pub(super) fn locate(&mut self, site: Site) -> Option<(usize, Range<usize>)> {
        let (id, _) = self.load(site.file)?;
        let text = self.files.source(id).ok()?;
        let offset = |at: Position| {
            let line = self.files.line_range(id, at.line.checked_sub(1)? as usize).ok()?;
            let mut starts = text[line.clone()].char_indices().map(|(start, _)| start);
            Some(line.start + starts.nth(at.column.checked_sub(1)? as usize).unwrap_or(line.len()))
        };
        Some((id, offset(site.start)?..offset(site.end)?))
    }

    /// The same for bytes of `file` as it is saved, and how many of those come before its text.
    #[cfg(feature = "formats")]
    pub(super) fn locate_saved(
        &mut self,
        file: &'static str,
        range: Range<usize>,
    ) -> Option<((usize, Range<usize>), usize)> {
        let (id, skipped) = self.load(file)?;
        Some(((id, range.start.checked_sub(skipped)?..range.end.checked_sub(skipped)?), skipped))
    }

    /// How many bytes of `file` on disk come before its text.
    #[cfg(feature = "formats")]
    pub(super) fn skipped_bytes(&mut self, file: &'static str) -> usize {
        self.load(file).map_or(0, |(_, skipped)| skipped)
    }

    fn load(&mut self, file: &'static str) -> Option<(usize, usize)> {
        *self.rust.entry(file).or_insert_with(|| {
            let saved = std::fs::read_to_string(file).ok()?;
            let text = saved.trim_start_matches('\u{feff}');
            Some((self.files.add(file.into(), text.into()), saved.len() - text.len()))
        })
    }

    pub(super) fn locate_excerpt(&mut self, excerpt: &Excerpt) -> (usize, Range<usize>) {
        let key = (excerpt.source.name.clone(), excerpt.source.text.clone());
        let id = self
            .shaders
            .entry(key)
            .or_insert_with_key(|(name, text)| self.files.add(name.clone(), text.clone()));
        (*id, excerpt.range.clone())
    }
}
