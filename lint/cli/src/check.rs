//! `cargo tilewise check`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use tilewise_lint::rules::{Finding, Level};
use tilewise_lint::syntax::{self, GraphReport, Request, Unreadable};
use tilewise_lint::{Site, words};

use crate::args::{MessageFormat, Sources};
use crate::crates::{self, Crate};
use crate::output::Output;
use crate::{Failure, Status};

/// What was found in all crates together. A file that several crates share counts once.
#[derive(Default)]
pub struct Results {
    crates: Vec<Crate>,
    /// Each with the index of its crate.
    pub findings: Vec<(Finding, usize)>,
    /// Whether each pass could be checked.
    passes: BTreeMap<Site, bool>,
    pub graphs: BTreeMap<Site, GraphReport>,
    unreadable: Vec<Unreadable>,
}

pub fn run(sources: &Sources, output: &mut Output) -> Result<Status, Failure> {
    Ok(gather(sources, false)?.report(output))
}

pub fn gather(sources: &Sources, plans: bool) -> Result<Results, Failure> {
    let selection = crates::select(sources.path.as_deref())?;
    if let Some(base) = &selection.base {
        std::env::set_current_dir(base).map_err(|error| Failure::Read(base.clone(), error))?;
    }
    let is_wanted = |site: &Site| {
        Path::new(site.file).canonicalize().is_ok_and(|path| path.starts_with(&selection.within))
    };
    let request = Request { all_passes: true, plans, size: sources.size };
    let (mut results, mut claimed) = (Results::default(), HashSet::new());
    for krate in selection.crates.into_iter().chain(selection.loose.into_iter().map(Crate::loose)) {
        if krate.package.is_none() && claimed.contains(syntax::file_name(&krate.root)) {
            continue;
        }
        let report = syntax::check_crate(&krate.root, request);
        claimed.extend(report.files);
        // A module of the package's may lie outside its folder.
        let is_whole = krate
            .package
            .as_ref()
            .is_none_or(|package| Path::new(&package.manifest).starts_with(&selection.within));
        let is_wanted = |site: &Site| is_whole || is_wanted(site);
        let findings = report
            .item_findings
            .into_iter()
            .chain(report.graph_findings.into_iter().map(|(finding, _)| finding));
        let shown = findings.filter(|f| {
            f.level() != Level::Allow
                && (is_wanted(&f.site) || f.use_site.as_ref().is_some_and(is_wanted))
        });
        results.findings.extend(shown.map(|finding| (finding, results.crates.len())));
        results.passes.extend(report.passes.into_iter().filter(|(site, _)| is_wanted(site)));
        results.graphs.extend(
            report
                .graphs
                .into_iter()
                .filter(|graph| is_wanted(&graph.site))
                .map(|graph| (graph.site, graph)),
        );
        results
            .unreadable
            .extend(report.unreadable.into_iter().filter(|file| is_wanted(&file.site)));
        results.crates.push(krate);
    }
    results
        .findings
        .sort_by(|(a, _), (b, _)| (a.site, a.lint, &a.message).cmp(&(b.site, b.lint, &b.message)));
    results
        .findings
        .dedup_by(|(a, _), (b, _)| (a.site, a.lint, &a.message) == (b.site, b.lint, &b.message));
    results.unreadable.sort_by_key(|file| file.site);
    results.unreadable.dedup();
    Ok(results)
}

impl Results {
    /// Prints the findings, and what was covered.
    pub fn report(&self, output: &mut Output) -> Status {
        for (finding, krate) in &self.findings {
            output.finding(finding, &self.crates[*krate]);
        }
        for Unreadable { site, message } in &self.unreadable {
            output.error(&format!("this file was not checked: {message}\n  --> {site}\n"));
        }
        let errors =
            self.findings.iter().filter(|(finding, _)| finding.level() == Level::Deny).count();
        let is_empty = self.passes.is_empty() && self.graphs.is_empty();
        if is_empty {
            output.error(
                "found no `#[raster_pass]` and no `#[render_graph]`, so nothing was checked",
            );
        } else {
            self.coverage(errors, output);
        }
        let status = match errors {
            0 if is_empty || !self.unreadable.is_empty() => Status::Incomplete,
            0 => Status::Clean,
            _ => Status::Errors,
        };
        if output.format == MessageFormat::Json {
            output.result(serde_json::json!({ "reason": "build-finished", "success": status == Status::Clean }));
        }
        status
    }

    fn coverage(&self, errors: usize, output: &mut Output) {
        for (site, _) in self.passes.iter().filter(|(_, is_checked)| !**is_checked) {
            output.remark(format_args!(
                "note: {site}: only the compiler can check this pass, as its fields depend on `cfg`"
            ));
        }
        for site in BTreeSet::from_iter(self.graphs.values().flat_map(|graph| &graph.unfollowed)) {
            output.remark(format_args!(
                "note: {site}: this could not be followed; the renderer checks what it adds"
            ));
        }
        if self.graphs.is_empty() {
            output.remark("note: no function is marked `#[render_graph]`, so loads and stores were not checked");
        }
        let passes = self.passes.values().filter(|is_checked| **is_checked).count();
        let graphs = self.graphs.values().filter(|graph| graph.unfollowed.is_empty()).count();
        output.remark(format_args!(
            "checked {passes} of {} and followed {graphs} of {} in full: {}, {}",
            words::count(self.passes.len(), "pass"),
            words::count(self.graphs.len(), "graph"),
            words::count(errors, "error"),
            words::count(self.findings.len() - errors, "warning"),
        ));
    }
}
