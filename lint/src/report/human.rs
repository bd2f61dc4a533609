//! Findings as rustc would print them.

use codespan_reporting::diagnostic::{Diagnostic, Label, Severity};
use codespan_reporting::term::{
    self, Chars, Config, DisplayStyle, Styles, StylesWriter, termcolor::Ansi,
};

use super::Texts;
use crate::Site;
use crate::rules::{Finding, Level};
use crate::shader::Excerpt;

/// Whether text has colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// No.
    Plain,
    /// Yes, as ANSI escapes.
    Colored,
}

fn emit(texts: &Texts, diagnostic: &Diagnostic<usize>, style: Style) -> String {
    let config =
        Config { chars: Chars::ascii(), display_style: DisplayStyle::Rich, ..Config::default() };
    let rendered = match style {
        Style::Plain => term::emit_into_string(&config, &texts.files, diagnostic),
        Style::Colored => {
            let (mut bytes, styles) = (Vec::new(), Styles::default());
            let written = term::emit_to_write_style(
                &mut StylesWriter::new(Ansi::new(&mut bytes), &styles),
                &config,
                &texts.files,
                diagnostic,
            );
            written.map(|()| String::from_utf8_lossy(&bytes).into_owned())
        }
    };
    // A file that changed since it was checked may no longer have the lines.
    rendered.unwrap_or_else(|_| format!("{}\n\n", diagnostic.message))
}

fn excerpt_labels(
    texts: &mut Texts,
    excerpts: &[Excerpt],
    label: fn(usize, std::ops::Range<usize>) -> Label<usize>,
) -> Vec<Label<usize>> {
    let labelled = excerpts.iter().map(|excerpt| {
        let (file, range) = texts.locate_excerpt(excerpt);
        label(file, range).with_message(&excerpt.label)
    });
    labelled.collect()
}

fn footers(finding: &Finding) -> impl Iterator<Item = String> {
    finding.footers().map(|(kind, text)| format!("{kind}: {text}"))
}

/// `finding` with its source lines, followed by an empty line.
pub fn render(finding: &Finding, texts: &mut Texts, style: Style) -> String {
    let severity = if finding.level() == Level::Deny { Severity::Error } else { Severity::Warning };
    let mut labels =
        Vec::from_iter(texts.locate(finding.site).map(|(file, range)| Label::primary(file, range)));
    for (site, message) in &finding.labels {
        labels.extend(
            texts
                .locate(*site)
                .map(|(file, range)| Label::secondary(file, range).with_message(message)),
        );
    }
    labels.extend(excerpt_labels(texts, &finding.excerpts, Label::secondary));
    let notes = footers(finding).collect();
    let diagnostic = Diagnostic::new(severity)
        .with_message(finding.headline())
        .with_labels(labels)
        .with_notes(notes);
    emit(texts, &diagnostic, style)
}

/// The shader lines of `excerpts`, with carets and without a heading.
pub fn excerpts(excerpts: &[Excerpt]) -> String {
    let mut texts = Texts::default();
    let labels = excerpt_labels(&mut texts, excerpts, Label::primary);
    let rendered = emit(&texts, &Diagnostic::note().with_labels(labels), Style::Plain);
    rendered.lines().skip(1).collect::<Vec<_>>().join("\n").trim_end().to_owned()
}

/// The text of a compiler message for `finding`. rustc shows the line at `shown_at` after it, and
/// can show no other, so the other places are named in the text.
pub fn for_rustc(finding: &Finding, shown_at: Site) -> String {
    let mut lines = vec![finding.headline()];
    if shown_at != finding.site {
        lines.push(format!("at {}", finding.site));
    }
    lines.extend(
        finding
            .labels
            .iter()
            .filter(|(site, _)| *site != shown_at)
            .map(|(site, label)| format!("{site}: {label}")),
    );
    if !finding.excerpts.is_empty() {
        lines.push(excerpts(&finding.excerpts));
    }
    lines.extend(footers(finding));
    lines.join("\n")
}
