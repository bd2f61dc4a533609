//! Findings in the form of rustc's JSON diagnostics, and footprints.

use std::ops::Range;

use codespan_reporting::files::Files;
use serde_json::{Value, json};

pub use super::plan::plan;
use super::{Style, Texts};
use crate::rules::Finding;
use crate::shader::Shader;
use crate::shader::analysis::{Analysis, Coverage, Footprint, TextureReads};

fn span(texts: &Texts, (file, range): (usize, Range<usize>), label: Option<&str>) -> Option<Value> {
    let (start, end) = (
        texts.files.location(file, range.start).ok()?,
        texts.files.location(file, range.end).ok()?,
    );
    let (source, (lines, skipped)) = (texts.files.source(file).ok()?, texts.files.skipped(file));
    let line = |number: usize| {
        let text = source[texts.files.line_range(file, number - lines - 1).ok()?]
            .trim_end_matches(['\r', '\n']);
        Some(json!({
            "text": text,
            "highlight_start": if number == start.line_number { start.column_number } else { 1 },
            "highlight_end": if number == end.line_number { end.column_number } else { text.chars().count() + 1 },
        }))
    };
    Some(json!({
        "file_name": *texts.files.name(file).ok()?,
        "byte_start": range.start + skipped,
        "byte_end": range.end + skipped,
        "line_start": start.line_number,
        "line_end": end.line_number,
        "column_start": start.column_number,
        "column_end": end.column_number,
        "is_primary": label.is_none(),
        "text": Vec::from_iter((start.line_number..=end.line_number).filter_map(line)),
        "label": label,
        "suggested_replacement": null,
        "suggestion_applicability": null,
        "expansion": null,
    }))
}

/// `finding` as the `message` of one of cargo's `compiler-message` lines.
///
/// `fix` is a file, some of its bytes as they are saved, and their replacement.
pub fn diagnostic(
    finding: &Finding,
    fix: Option<(&'static str, Range<usize>, &str)>,
    texts: &mut Texts,
) -> Value {
    let mut spans = Vec::new();
    let labels = finding.labels.iter().map(|(site, label)| (*site, Some(label.as_str())));
    for (site, label) in std::iter::once((finding.site, None)).chain(labels) {
        spans.extend(texts.locate(site).and_then(|place| span(texts, place, label)));
    }
    for excerpt in &finding.excerpts {
        let place = texts.locate_excerpt(excerpt);
        spans.extend(span(texts, place, Some(&excerpt.label)));
    }
    let child = |(level, message)| json!({ "message": message, "code": null, "level": level, "spans": [], "children": [], "rendered": null });
    let mut children: Vec<_> = finding.footers().map(child).collect();
    let suggestion = fix.and_then(|(file, range, text)| {
        let place = texts.locate_saved(file, range)?;
        let mut span = span(texts, place, None)?;
        span["suggested_replacement"] = text.into();
        span["suggestion_applicability"] = "MachineApplicable".into();
        Some(span)
    });
    if let (Some(span), Some(help)) = (suggestion, children.last_mut()) {
        help["spans"] = json!([span]);
    }
    json!({
        "$message_type": "diagnostic",
        "message": finding.message,
        "code": { "code": finding.lint.path(), "explanation": null },
        "level": finding.severity(),
        "spans": spans,
        "children": children,
        "rendered": super::render(finding, texts, Style::Plain),
    })
}

/// How the entry point at `entry` reads one texture, with what else is known about that entry.
pub fn texture_reads(
    shader: &Shader,
    entry: usize,
    analysis: &Analysis,
    reads: &TextureReads,
) -> Value {
    let place = |span| {
        let excerpt = shader.source.excerpt(span, "")?;
        let (line, column) = excerpt.position();
        Some(
            json!({ "file": *excerpt.source.name, "line": line, "column": column, "text": excerpt.source.text[excerpt.range] }),
        )
    };
    json!({
        "entry": shader.entry_name(entry),
        "texture": shader.name(reads.texture),
        "footprint": reads.footprint.name(),
        "radius": match reads.footprint {
            Footprint::Pixel => Some(0),
            Footprint::Neighborhood { radius } => radius,
            Footprint::Arbitrary => None,
        },
        "disproved": reads.disproved,
        "same_size": Vec::from_iter(reads.same_size.iter().map(|&other| shader.name(other))),
        "channels": reads.channel_names(),
        "differentiated": reads.differentiated,
        "read": place(reads.read),
        "moved_by": reads.moved_by.and_then(place),
        "coverage": match analysis.coverage {
            Coverage::Full(_) => "full",
            Coverage::Partial(_) => "partial",
            Coverage::Unknown(_) => "unknown",
        },
        "discards": analysis.discard.is_some(),
        "derivatives": analysis.derivatives,
        "writes_depth": analysis.writes_depth,
        "side_effects": analysis.side_effects,
    })
}
