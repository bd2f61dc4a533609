//! Findings with their source lines.

use std::fmt::{self, Formatter};
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::text::{Prose, Text};
use crate::rules::Finding;
use crate::{Position, Quotes, Site};

/// How many lines of one span are shown.
const MAX_LINES: usize = 6;

pub(super) fn write(f: &mut Formatter<'_>, findings: &[&Finding], quotes: &Quotes) -> fmt::Result {
    f.write_str("<section id=findings><h2>Findings</h2>")?;
    if findings.is_empty() {
        f.write_str("<p class=card>None.</p>")?;
    }
    let mut files = FxHashMap::default();
    for (index, finding) in findings.iter().enumerate() {
        write!(
            f,
            "\n<article id=f{index} class='card {level}'><h3><b>{level}</b> {} <small>{}</small></h3>",
            Prose(&finding.message),
            finding.lint.path(),
            level = finding.severity(),
        )?;
        let is_new = |site: &Site| {
            *site != finding.site && finding.labels.iter().all(|(other, _)| other != site)
        };
        let added = finding.use_site.filter(is_new).map(|site| (site, "the pass is added here"));
        let labels = finding.labels.iter().map(|(site, label)| (*site, label.as_str()));
        let places = [(finding.site, "")].into_iter().chain(added).chain(labels);
        for (site, label) in places.filter(|(site, _)| !site.file.is_empty()) {
            write!(f, "<p class=site>{} <span>{}</span></p>", Text(site), Prose(label))?;
            if let Some((quote, range)) = quotes.get(site) {
                lines(f, &quote.text, range, site.start.line as usize)?;
                continue;
            }
            let saved = files
                .entry(site.file)
                .or_insert_with(|| crate::input::read_text(site.file.as_ref()).ok());
            let text = saved.as_deref().unwrap_or_default().trim_start_matches('\u{feff}');
            if let Some(range) = locate(text, site) {
                lines(f, text, range, 1)?;
            }
        }
        for excerpt in &finding.excerpts {
            let (line, column) = excerpt.position();
            let (name, label) = (Text(&excerpt.source.name), Prose(&excerpt.label));
            write!(f, "<p class=site>{name}:{line}:{column} <span>{label}</span></p>")?;
            lines(f, &excerpt.source.text, excerpt.range.clone(), 1)?;
        }
        for (kind, text) in finding.footers() {
            write!(f, "<p><b class=footer>{}</b> {}</p>", Text(kind), Prose(&text))?;
        }
        f.write_str("</article>")?;
    }
    f.write_str("</section>")
}

/// The bytes of `site`, unless the file has changed so that it has no such place.
fn locate(text: &str, site: Site) -> Option<Range<usize>> {
    let offset = |at: Position| {
        let before = text.split_inclusive('\n').take(at.line.checked_sub(1)? as usize);
        let start: usize = before.map(str::len).sum();
        let line = text[start..].lines().next()?;
        let mut columns = line.char_indices().map(|(index, _)| index).chain([line.len()]);
        Some(start + columns.nth(at.column.checked_sub(1)? as usize)?)
    };
    let (start, end) = (offset(site.start)?, offset(site.end)?);
    // A running program knows only where a token starts.
    let word = text[start..].find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(0);
    Some(start..if end > start { end } else { start + word })
}

/// The lines that hold `range`, numbered, with `range` marked. `text` starts on the line `top`.
fn lines(f: &mut Formatter<'_>, text: &str, range: Range<usize>, top: usize) -> fmt::Result {
    let mut start = text[..range.start].rfind('\n').map_or(0, |index| index + 1);
    let first = text[..start].matches('\n').count() + top;
    f.write_str("<pre class=lines>")?;
    for (number, whole) in (first..).zip(text[start..].split_inclusive('\n')).take(MAX_LINES) {
        let line = whole.trim_end_matches(['\r', '\n']);
        let [from, to] =
            [range.start, range.end].map(|at| at.saturating_sub(start).min(line.len()));
        let [before, marked, after] = [&line[..from], &line[from..to], &line[to..]].map(Text);
        writeln!(f, "<span data-line={number}></span>{before}<mark>{marked}</mark>{after}")?;
        start += whole.len();
        if start >= range.end {
            break;
        }
    }
    f.write_str("</pre>")
}
