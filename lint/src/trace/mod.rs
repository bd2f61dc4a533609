//! Reads the API trace of wgpu 29, 30 or 31.
//!
//! The file is read once, a record at a time. Submissions become `work::Op`s, which `split` groups
//! into frames. `history` keeps one of each distinct frame, and learns what becomes of its textures.
//! Only then is each built into the IR and checked, as a later frame may still read what it stores.

mod build;
mod commands;
mod findings;
mod formats;
mod history;
mod objects;
mod passes;
mod reader;
mod records;
mod schema;
mod shaders;
mod split;
mod work;

use std::io::BufReader;
use std::path::Path;

pub use self::history::MAX_DISTINCT_FRAMES;
use self::reader::Reader;
use self::records::Records;
use crate::plan::Summary;
use crate::rules::{Finding, Settings};
use crate::{Quotes, Site};

/// What a trace holds.
#[derive(Debug)]
pub struct Trace {
    /// Its distinct frames, in the order that they first occur.
    pub frames: Vec<DistinctFrame>,
    /// The findings that are not allowed, each once however many frames have it.
    pub findings: Vec<Finding>,
    /// The lines that they point into.
    pub quotes: Quotes,
    /// How much was read, and what was not.
    pub coverage: Coverage,
}

/// Frames with the same passes, ops and kinds of texture.
#[derive(Debug)]
pub struct DistinctFrame {
    /// The number of the first of them, counted from 1.
    pub first: usize,
    /// How many there are.
    pub count: usize,
    /// Where the first begins.
    pub site: Site,
    /// Whether all their commands are in the trace.
    pub is_complete: bool,
    /// What they submit.
    pub submitted: Option<Summary>,
    /// What the planner would make of them, unless they do something that a graph cannot.
    pub planned: Option<Summary>,
}

/// How much of a program's work a trace shows.
#[derive(Debug, Default)]
pub struct Coverage {
    /// Frames with a render pass or other work on textures.
    pub frames: usize,
    /// Those that came after [`MAX_DISTINCT_FRAMES`], or were too long to keep.
    pub skipped_frames: usize,
    /// Presents.
    pub presents: usize,
    /// Submissions that were recorded.
    pub submissions: u64,
    /// Render passes.
    pub render_passes: usize,
    /// Submissions whose indices are skipped, and where that first shows.
    pub missing: Tally,
    /// Commands that wgpu refused, or that name objects which the trace never made.
    pub unfollowed: Tally,
    /// Shaders in use that are not WGSL, or cannot be loaded.
    pub unanalysed_shaders: Tally,
    /// The list has no end, as when the program was killed.
    pub is_cut_off: bool,
}

/// How often something happens, and where it first does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// How often.
    pub count: u64,
    /// Where first.
    pub first: Option<Site>,
}

impl Tally {
    fn add(&mut self, count: u64, site: Site) {
        self.count = self.count.saturating_add(count);
        self.first.get_or_insert(site);
    }
}

/// Why a trace cannot be read.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The file is out of reach.
    #[error("cannot read `{0}`: {1}")]
    Read(&'static str, std::io::Error),
    /// Its text is at fault.
    #[error("this trace is damaged, or is not of wgpu 29, 30 or 31: {1}\n  --> {0}")]
    Invalid(Site, String),
}

/// Reads and checks the `trace.ron` at `path`, which findings call `name`.
///
/// # Errors
///
/// If it cannot be read, or is no trace. One that stops short is read as far as it goes.
pub fn read(path: &Path, name: &'static str, settings: &Settings) -> Result<Trace, Error> {
    let unreadable = |error| Error::Read(name, error);
    let file = crate::input::open(path).map_err(unreadable)?;
    let mut records = Records::new(BufReader::with_capacity(1 << 16, &file), name);
    let mut reader = Reader::new(path.parent().unwrap_or(path));
    while let Some(record) = records.next()? {
        reader.record(&record)?;
    }
    let (history, mut coverage) = reader.finish();
    coverage.is_cut_off = !records.is_closed;
    let (frames, findings) = findings::check(&history, settings);
    let starts = history.places().map(|place| (place.site.start.line, place.line_offset)).collect();
    let quotes = records::quote(&file, &findings, &starts).map_err(unreadable)?;
    Ok(Trace { frames, findings, quotes, coverage })
}
