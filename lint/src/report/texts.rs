//! The source text that findings point into.

use std::ops::Range;
use std::sync::Arc;

use codespan_reporting::files::{Error, Files, SimpleFiles};
use rustc_hash::FxHashMap;

use crate::shader::Excerpt;
use crate::{Position, Quotes, Site};

/// Rust files and shaders, each loaded once.
#[derive(Default)]
pub struct Texts {
    pub(super) files: Loaded,
    quotes: Quotes,
    /// The number of each quoted line, which stands as a file of its own.
    quoted: FxHashMap<(&'static str, u32), usize>,
    /// Each Rust file's number, and the length of the byte order mark that was cut from it.
    rust: FxHashMap<&'static str, Option<(usize, usize)>>,
    shaders: FxHashMap<(Arc<str>, Arc<str>), usize>,
}

/// Whole files, and single lines of others.
#[derive(Default)]
pub(super) struct Loaded {
    texts: SimpleFiles<Arc<str>, Arc<str>>,
    /// How many lines and bytes come before each text that is not its whole file.
    skipped: FxHashMap<usize, (usize, usize)>,
}

impl Loaded {
    fn add(&mut self, name: Arc<str>, text: Arc<str>) -> usize {
        self.texts.add(name, text)
    }

    /// How many lines and bytes of its file come before the text `id`.
    pub fn skipped(&self, id: usize) -> (usize, usize) {
        self.skipped.get(&id).copied().unwrap_or_default()
    }
}

impl<'a> Files<'a> for Loaded {
    type FileId = usize;
    type Name = Arc<str>;
    type Source = &'a str;

    fn name(&'a self, id: usize) -> Result<Arc<str>, Error> {
        self.texts.name(id)
    }

    fn source(&'a self, id: usize) -> Result<&'a str, Error> {
        self.texts.source(id)
    }

    fn line_index(&'a self, id: usize, byte: usize) -> Result<usize, Error> {
        self.texts.line_index(id, byte)
    }

    fn line_number(&'a self, id: usize, index: usize) -> Result<usize, Error> {
        Ok(self.skipped(id).0 + index + 1)
    }

    fn line_range(&'a self, id: usize, index: usize) -> Result<Range<usize>, Error> {
        self.texts.line_range(id, index)
    }
}

impl Texts {
    /// Texts that show `quotes` in place of the files that they come from.
    pub fn quoting(quotes: Quotes) -> Self {
        Self { quotes, ..Self::default() }
    }

    /// The file and the bytes of `site`, if the file can be read.
    pub(super) fn locate(&mut self, site: Site) -> Option<(usize, Range<usize>)> {
        if let Some((quote, range)) = self.quotes.get(site) {
            let id = self.quoted.entry((site.file, site.start.line)).or_insert_with(|| {
                let id = self.files.add(site.file.into(), quote.text.as_str().into());
                let lines = site.start.line.saturating_sub(1) as usize;
                self.files.skipped.insert(id, (lines, quote.offset as usize));
                id
            });
            return Some((*id, range));
        }
        let (id, _) = self.load(site.file)?;
        let text = self.files.source(id).ok()?;
        let offset = |at: Position| {
            let line = self.files.line_range(id, at.line.checked_sub(1)? as usize).ok()?;
            let mut starts = text[line.clone()].char_indices().map(|(start, _)| start);
            Some(line.start + starts.nth(at.column.checked_sub(1)? as usize).unwrap_or(line.len()))
        };
        Some((id, offset(site.start)?..offset(site.end)?))
    }

    /// The same for bytes of `file` as it is saved.
    #[cfg(feature = "formats")]
    pub(super) fn locate_saved(
        &mut self,
        file: &'static str,
        range: Range<usize>,
    ) -> Option<(usize, Range<usize>)> {
        let (id, skipped) = self.load(file)?;
        Some((id, range.start.checked_sub(skipped)?..range.end.checked_sub(skipped)?))
    }

    fn load(&mut self, file: &'static str) -> Option<(usize, usize)> {
        *self.rust.entry(file).or_insert_with(|| {
            let saved = crate::input::read_text(file.as_ref()).ok()?;
            let text = saved.trim_start_matches('\u{feff}');
            let (id, skipped) =
                (self.files.add(file.into(), text.into()), saved.len() - text.len());
            self.files.skipped.insert(id, (0, skipped));
            Some((id, skipped))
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
