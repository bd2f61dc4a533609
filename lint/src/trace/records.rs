//! Cuts the file into the items of its list, so that only one is in memory at a time.

use std::fs::File;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use rustc_hash::FxHashMap;
use serde::Deserialize;

use super::Error;
use crate::rules::Finding;
use crate::{Position, Quote, Quotes, Site};

/// The most bytes in one record. A draw takes about 200.
const MAX_RECORD: usize = 64 << 20;
/// The most brackets around anything. wgpu writes about 10.
const MAX_DEPTH: usize = 64;
/// The most bytes of a line that are shown.
const MAX_LINE: usize = 400;

/// A stretch of one line.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub site: Site,
    /// Where in the file that line starts.
    pub line_offset: u64,
}

pub(super) struct Records<R> {
    input: R,
    file: &'static str,
    text: Vec<u8>,
    /// Where in `text` each line after the first starts.
    breaks: Vec<u32>,
    /// The line that `text` starts on, and where in the file `text` and that line start.
    line: u32,
    offset: u64,
    line_offset: u64,
    is_open: bool,
    /// The list's closing bracket was seen.
    pub is_closed: bool,
}

/// One item of the list, with the space before it.
pub(super) struct Record<'a> {
    text: &'a str,
    breaks: &'a [u32],
    start: Place,
    offset: u64,
}

/// What the scan has open.
#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl<R: BufRead> Records<R> {
    pub fn new(input: R, file: &'static str) -> Self {
        let (text, breaks) = Default::default();
        let (is_open, is_closed) = (false, false);
        Self { input, file, text, breaks, line: 1, offset: 0, line_offset: 0, is_open, is_closed }
    }

    /// The next whole record. One that the file's end cuts short is left out.
    pub fn next(&mut self) -> Result<Option<Record<'_>>, Error> {
        if !self.is_open {
            self.open()?;
        }
        self.advance();
        if self.is_closed || !self.scan()? {
            return Ok(None);
        }
        let text = std::str::from_utf8(&self.text[..self.text.len() - 1])
            .map_err(|error| self.fault(error.valid_up_to(), "this is not UTF-8"))?;
        let site = Site::point(self.file, self.line, 1);
        let start = Place { site, line_offset: self.line_offset };
        let record = Record { text, breaks: &self.breaks, start, offset: self.offset };
        Ok((!self.is_closed || !text.trim().is_empty()).then_some(record))
    }

    fn open(&mut self) -> Result<(), Error> {
        let read = self.input.by_ref().take(MAX_LINE as u64).read_until(b'[', &mut self.text);
        read.map_err(|error| Error::Read(self.file, error))?;
        if String::from_utf8_lossy(&self.text).trim_start_matches('\u{feff}').trim() != "[" {
            return Err(self.fault(0, "expected the `[` that starts its list"));
        }
        self.breaks.extend((1..).zip(&self.text).filter(|(_, b)| **b == b'\n').map(|(at, _)| at));
        self.is_open = true;
        Ok(())
    }

    /// Moves past the text in hand.
    fn advance(&mut self) {
        if let Some(&last) = self.breaks.last() {
            self.line_offset = self.offset + u64::from(last);
        }
        self.line = self.line.saturating_add(self.breaks.len() as u32);
        self.offset += self.text.len() as u64;
        self.text.clear();
        self.breaks.clear();
    }

    /// Reads through the comma or bracket that ends a record. `false` if the file ends first.
    fn scan(&mut self) -> Result<bool, Error> {
        let mut open = Nesting::default();
        loop {
            let chunk = self.input.fill_buf().map_err(|error| Error::Read(self.file, error))?;
            if chunk.is_empty() {
                return Ok(false);
            }
            let (mut taken, mut last) = (0, None);
            while taken < chunk.len() && last.is_none() {
                let byte = chunk[taken];
                taken += 1;
                match byte {
                    // No string of wgpu's spans lines, so a stray quote shows on its own.
                    b'\n' if open.in_string => last = Some(byte),
                    b'\n' => self.breaks.push((self.text.len() + taken) as u32),
                    _ if open.is_escaped => open.is_escaped = false,
                    b'"' => open.in_string = !open.in_string,
                    _ if open.in_string => open.is_escaped = byte == b'\\',
                    b'(' | b'[' | b'{' if open.depth < MAX_DEPTH => open.depth += 1,
                    b')' | b']' | b'}' if open.depth > 0 => open.depth -= 1,
                    b',' if open.depth > 0 => {}
                    b',' | b'(' | b'[' | b'{' | b')' | b']' | b'}' => last = Some(byte),
                    _ => {}
                }
            }
            self.text.extend_from_slice(&chunk[..taken]);
            self.input.consume(taken);
            let here = |message: &str| Err(self.fault(self.text.len() - 1, message));
            match last {
                _ if self.text.len() > MAX_RECORD => {
                    let start = self.text.iter().position(|byte| !byte.is_ascii_whitespace());
                    let message = format!("this record is longer than {} MiB", MAX_RECORD >> 20);
                    return Err(self.fault(start.unwrap_or(0), &message));
                }
                None => {}
                Some(b'\n') => return here("this string has no end"),
                Some(b')' | b'}') => return here("this bracket closes nothing"),
                Some(end @ (b',' | b']')) => {
                    self.is_closed = end == b']';
                    return Ok(true);
                }
                Some(_) => return here(&format!("brackets nest more than {MAX_DEPTH} deep")),
            }
        }
    }

    fn fault(&self, at: usize, message: &str) -> Error {
        let line = self.breaks.partition_point(|&start| start as usize <= at);
        let column = at - line.checked_sub(1).map_or(0, |last| self.breaks[last] as usize);
        let site = Site::point(self.file, self.line.saturating_add(line as u32), column as u32 + 1);
        Error::Invalid(site, message.to_owned())
    }
}

impl<'a> Record<'a> {
    /// The name of the action.
    pub fn name(&self) -> &'a str {
        super::schema::head(self.text)
    }

    /// Where that name stands.
    pub fn place(&self) -> Place {
        self.place_of(self.name())
    }

    /// Where the first line of `part`, a slice of this record, stands.
    pub fn place_of(&self, part: &str) -> Place {
        let part = part.trim_start();
        let at = part.as_ptr().addr().saturating_sub(self.text.as_ptr().addr());
        let line = self.breaks.partition_point(|&start| start as usize <= at);
        let (before, line_offset) = match line.checked_sub(1).map(|last| self.breaks[last]) {
            Some(start) => (at - start as usize, self.offset + u64::from(start)),
            None => (at + (self.offset - self.start.line_offset) as usize, self.start.line_offset),
        };
        // wgpu puts only ASCII before a value on its line, so bytes are columns.
        let width = part.lines().next().unwrap_or_default().trim_end().chars().count();
        let line = self.start.site.start.line.saturating_add(line as u32);
        let [start, end] = [before, before + width]
            .map(|column| Position { line, column: (column as u32).saturating_add(1) });
        Place { site: Site { start, end, ..self.start.site }, line_offset }
    }

    pub fn parse<T: Deserialize<'a>>(&self) -> Result<T, Error> {
        ron::from_str(self.text).map_err(|error| {
            let (at, start) = (error.span.start, self.start.site);
            let line = start.start.line.saturating_add(at.line.saturating_sub(1) as u32);
            let message = super::schema::plain(&error.code.to_string(), MAX_LINE);
            Error::Invalid(Site::point(start.file, line, at.col as u32), message)
        })
    }

    pub fn fault(&self, message: impl Into<String>) -> Error {
        Error::Invalid(self.place().site, message.into())
    }
}

/// Fetches the lines that `findings` point into. `starts` has the offset of each line.
pub(super) fn quote(
    mut file: &File,
    findings: &[Finding],
    starts: &FxHashMap<u32, u64>,
) -> io::Result<Quotes> {
    let mut quotes = Quotes::default();
    for finding in findings {
        let labels = finding.labels.iter().map(|(site, _)| *site);
        for site in labels.chain([finding.site]).chain(finding.use_site) {
            let (offset, mut bytes) = (starts.get(&site.start.line).copied(), Vec::new());
            if let Some(offset) = offset {
                file.seek(SeekFrom::Start(offset))?;
                file.take(MAX_LINE as u64).read_to_end(&mut bytes)?;
            }
            let text = String::from_utf8_lossy(&bytes);
            let text = text.lines().next().unwrap_or_default().replace(char::is_control, " ");
            quotes.add(site, Quote { text, offset: offset.unwrap_or(0) });
        }
    }
    Ok(quotes)
}
