//! Findings as a SARIF 2.1.0 log.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::Site;
use crate::rules::{Finding, Level, Lint};

const NOT_IN_PATHS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// One run with `findings`. `path` gives a file's name as the log is to have it.
pub fn sarif(findings: &[Finding], is_complete: bool, path: impl Fn(&str) -> String) -> Value {
    let rule = |&lint: &Lint| {
        let level = match lint.group().default_level() {
            Level::Deny => "error",
            Level::Warn => "warning",
            _ => "none",
        };
        json!({
            "id": lint.path(),
            "shortDescription": { "text": lint.about().summary },
            "fullDescription": { "text": lint.about().why },
            "defaultConfiguration": { "level": level },
            "properties": { "tags": [lint.group().name()] },
        })
    };
    let location = |file: &str, region: Value| {
        let uri = utf8_percent_encode(&path(file), NOT_IN_PATHS).to_string();
        json!({ "physicalLocation": { "artifactLocation": { "uri": uri }, "region": region } })
    };
    let at = |Site { file, start, end }| {
        location(
            file,
            json!({ "startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column }),
        )
    };
    let result = |finding: &Finding| {
        let labels = finding.labels.iter().map(|(site, label)| (at(*site), label));
        // An inline shader is no file.
        let in_files =
            finding.excerpts.iter().filter(|excerpt| !excerpt.source.name.starts_with('<'));
        let excerpts = in_files.map(|excerpt| {
            let (line, column) = excerpt.position();
            (
                location(&excerpt.source.name, json!({ "startLine": line, "startColumn": column })),
                &excerpt.label,
            )
        });
        let related = labels.chain(excerpts).enumerate().map(|(index, (mut place, label))| {
            (place["id"], place["message"]) = (index.into(), json!({ "text": label }));
            place
        });
        json!({
            "ruleId": finding.lint.path(),
            "ruleIndex": Lint::ALL.iter().position(|&lint| lint == finding.lint),
            "level": finding.severity(),
            "message": { "text": finding.body() },
            "locations": [at(finding.site)],
            "relatedLocations": Vec::from_iter(related),
        })
    };
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "tilewise",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": Vec::from_iter(Lint::ALL.iter().map(rule)),
            } },
            "invocations": [{ "executionSuccessful": is_complete }],
            "columnKind": "unicodeCodePoints",
            "results": Vec::from_iter(findings.iter().map(result)),
        }],
    })
}
