//! Findings on one line each: as rustc's short form, and as GitHub's workflow commands.

use crate::Site;
use crate::rules::Finding;

/// `finding` as its place and its headline.
pub fn short(finding: &Finding) -> String {
    format!("{}: {}: {}", finding.site, finding.severity(), finding.headline().replace('\n', " "))
}

/// `finding` as a command that annotates `file` in a pull request.
pub fn github(finding: &Finding, file: &str) -> String {
    let text = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |value: &str| text(value).replace(':', "%3A").replace(',', "%2C");
    let Site { start, end, .. } = finding.site;
    let mut place = format!("file={},line={},endLine={}", property(file), start.line, end.line);
    // GitHub refuses columns on several lines.
    if start.line == end.line {
        place += &format!(",col={},endColumn={}", start.column, end.column);
    }
    let title = property(&finding.lint.path());
    format!("::{} {place},title={title}::{}", finding.severity(), text(&finding.body()))
}
