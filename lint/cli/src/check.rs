//! `cargo tilewise check`.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use tilewise_lint::rules::{Finding, Level};
use tilewise_lint::syntax::{self, Config, CrateReport, GraphReport, Request, Unreadable};
use tilewise_lint::{Site, words};

use crate::args::Sources;
use crate::crates::{self, Crate};
use crate::output::Output;
use crate::{Failure, Status, fix};

/// What was found in all crates together. A file that several crates share counts once.
#[derive(Default)]
pub struct Results {
    /// Each crate, and how it was read.
    pub crates: Vec<(Crate, Request)>,
    /// Each with the index of its crate.
    pub findings: Vec<(Finding, usize)>,
    /// Whether each pass could be checked.
    passes: BTreeMap<Site, bool>,
    pub graphs: BTreeMap<Site, GraphReport>,
    /// Where passes begin in plain wgpu.
    plain_passes: BTreeSet<Site>,
    /// Whether all that may read each of their stores could be seen.
    stores: BTreeMap<Site, bool>,
    /// Each with the index of its crate.
    unreadable: Vec<(Unreadable, usize)>,
    /// These are what `--fix` has left.
    pub is_fixed: bool,
}

pub fn run(sources: &Sources, output: &mut Output) -> Result<Status, Failure> {
    Ok(gather(sources, &Request::default(), output)?.report(output))
}

/// Checks each crate as `base` asks.
pub fn gather(sources: &Sources, base: &Request, output: &mut Output) -> Result<Results, Failure> {
    let selection = crates::select(sources)?;
    if let Some(base) = &selection.base {
        std::env::set_current_dir(base).map_err(|error| Failure::Read(base.clone(), error))?;
    }
    let (flags, warnings) = sources.lints.resolve(&output.matches);
    let is_within = |site: &Site| {
        Path::new(site.file).canonicalize().is_ok_and(|path| path.starts_with(&selection.within))
    };
    let (mut results, mut claimed) = (Results::default(), HashSet::new());
    for krate in selection.crates.into_iter().chain(selection.loose.into_iter().map(Crate::loose)) {
        if krate.package.is_none() && claimed.contains(syntax::file_name(&krate.root)) {
            continue;
        }
        output.progress("Checking", syntax::file_name(&krate.root));
        let folder =
            krate.package.as_ref().and_then(|package| Path::new(&package.manifest).parent());
        let request = Request {
            all_passes: true,
            config: flags.clone().over(folder.map(Config::of_package).unwrap_or_default()),
            dependencies: krate.dependencies.iter().cloned().collect(),
            ..base.clone()
        };
        let mut report = syntax::check_crate(&krate.root, &request);
        claimed.extend(report.files.drain(..));
        // A module of the package's may lie outside its folder.
        let is_whole = folder.is_none_or(|folder| folder.starts_with(&selection.within));
        let is_wanted = |site: &Site| is_whole || is_within(site);
        let mut findings = shown(&mut report);
        findings.retain(|f| is_wanted(&f.site) || f.use_site.as_ref().is_some_and(is_wanted));
        for mut finding in request.config.findings.iter().cloned() {
            finding.configure(&request.config.settings());
            findings.push(finding);
        }
        for finding in findings.iter_mut().filter(|finding| finding.level() == Level::Warn) {
            finding.set_level = Some(warnings);
        }
        findings.retain(|finding| finding.level() != Level::Allow);
        results
            .findings
            .extend(findings.into_iter().map(|finding| (finding, results.crates.len())));
        results.passes.extend(report.passes.into_iter().filter(|(site, _)| is_wanted(site)));
        results.plain_passes.extend(report.plain.passes.into_iter().filter(is_wanted));
        results.stores.extend(report.plain.stores.into_iter().filter(|(site, _)| is_wanted(site)));
        if report.plain.is_abandoned {
            let site = Site::point(syntax::file_name(&krate.root), 1, 1);
            report.unreadable.push(Unreadable {
                site,
                message: "its crate is too large for its plain wgpu to be followed".to_owned(),
            });
        }
        let graphs = report.graphs.into_iter().filter(|graph| is_wanted(&graph.site));
        results.graphs.extend(graphs.map(|graph| (graph.site, graph)));
        let unreadable = report.unreadable.into_iter().filter(|file| is_wanted(&file.site));
        results.unreadable.extend(unreadable.map(|file| (file, results.crates.len())));
        results.crates.push((krate, request));
    }
    results
        .findings
        .sort_by(|(a, _), (b, _)| (a.site, a.lint, &a.message).cmp(&(b.site, b.lint, &b.message)));
    results
        .findings
        .dedup_by(|(a, _), (b, _)| (a.site, a.lint, &a.message) == (b.site, b.lint, &b.message));
    results.unreadable.sort_by_key(|(file, _)| file.site);
    results.unreadable.dedup_by(|(a, _), (b, _)| a == b);
    Ok(results)
}

/// Takes the findings that are not allowed out of `report`.
pub fn shown(report: &mut CrateReport) -> Vec<Finding> {
    let of_graphs = report.graph_findings.drain(..).map(|(finding, _)| finding);
    report
        .item_findings
        .drain(..)
        .chain(of_graphs)
        .chain(report.plain.findings.drain(..))
        .filter(|f| f.level() != Level::Allow)
        .collect()
}

impl Results {
    /// Prints the findings, and what was covered.
    pub fn report(&self, output: &mut Output) -> Status {
        for (finding, index) in &self.findings {
            let (krate, request) = &self.crates[*index];
            output.finding(finding, krate, || fix::suggest(krate, request, finding));
        }
        for (file, index) in &self.unreadable {
            output.unreadable(file, &self.crates[*index].0);
        }
        let errors =
            self.findings.iter().filter(|(finding, _)| finding.level() == Level::Deny).count();
        let is_empty = self.passes.is_empty()
            && self.graphs.is_empty()
            && self.plain_passes.is_empty()
            && self.stores.is_empty();
        if is_empty {
            output.error(
                "found no `#[raster_pass]`, no `#[render_graph]` and no render pass in plain wgpu, so nothing was checked",
            );
        } else {
            self.coverage(errors, output);
        }
        let status = match errors {
            0 if is_empty || !self.unreadable.is_empty() => Status::Incomplete,
            0 => Status::Clean,
            _ => Status::Errors,
        };
        output.finish(status);
        status
    }

    fn coverage(&self, errors: usize, output: &mut Output) {
        for (site, _) in self.passes.iter().filter(|(_, is_checked)| !**is_checked) {
            output.aside(format_args!(
                "note: {site}: only the compiler can check this pass, as its fields depend on `cfg`"
            ));
        }
        for site in BTreeSet::from_iter(self.graphs.values().flat_map(|graph| &graph.unfollowed)) {
            output.aside(format_args!(
                "note: {site}: this could not be followed; the renderer checks what it adds"
            ));
        }
        if self.graphs.is_empty() && !self.passes.is_empty() {
            output.aside("note: no function is marked `#[render_graph]`, so loads and stores were not checked");
        }
        let mut covered = Vec::new();
        if !self.passes.is_empty() || !self.graphs.is_empty() {
            let passes = self.passes.values().filter(|is_checked| **is_checked).count();
            let graphs = self.graphs.values().filter(|graph| graph.unfollowed.is_empty()).count();
            covered.push(format!(
                "checked {passes} of {} and followed {graphs} of {} in full",
                words::count(self.passes.len(), "pass"),
                words::count(self.graphs.len(), "graph"),
            ));
        }
        if !self.plain_passes.is_empty() || !self.stores.is_empty() {
            let followed = self.stores.values().filter(|is_followed| **is_followed).count();
            if followed < self.stores.len() {
                output.aside("note: some stores go to textures that code out of sight may read; `-W unchecked` lists them");
            }
            covered.push(format!(
                "read {} in plain wgpu and followed {followed} of {}",
                words::count(self.plain_passes.len(), "render pass"),
                words::count(self.stores.len(), "store"),
            ));
        }
        if !self.unreadable.is_empty() {
            covered
                .push(format!("could not check {}", words::count(self.unreadable.len(), "file")));
        }
        output.aside(format_args!(
            "{}: {}, {}",
            covered.join("; "),
            words::count(errors, "error"),
            words::count(self.findings.len() - errors, "warning"),
        ));
        let fixable = self.findings.iter().filter(|(finding, _)| fix::has_edit(finding)).count();
        if fixable > 0 && !self.is_fixed {
            output.aside(format_args!("`cargo tilewise --fix` may mend {fixable} of them"));
        }
    }
}
