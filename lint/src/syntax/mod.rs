//! Reads passes and graphs from Rust source. The macros and the command line share all of it.
//!
//! An attribute macro sees one item, but a graph's passes live in other files. So this reads the
//! crate from disk, lazily along `mod` and `use`. Its failure is a missed lint, never a broken build.

mod arguments;
mod callers;
mod config;
mod field;
mod files;
#[cfg(feature = "fixes")]
pub mod fixes;
mod interpret;
mod items;
mod modules;
mod names;
mod parse;
mod pass;
mod paths;
#[cfg(feature = "plain")]
mod plain;
mod planned;
mod settings;
mod shaders;

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

pub use config::Config;
pub use field::FieldSyntax;
pub use files::{file_name, position};
pub use modules::Unreadable;
pub use parse::fits_rustc_stack;
pub use pass::{
    GraphAttribute, PassSyntax, ShaderSyntax, correct_spelling, graph_parameter,
    read_graph_attribute,
};
#[cfg(feature = "plain")]
pub use plain::PlainReport;
pub use settings::Setting;
pub use shaders::Shaders;

use self::interpret::Route;
use self::items::{Crate, Found, Function};
use self::modules::{Modules, Storage, address};
use self::paths::{GraphFinding, Verdict};
use crate::Site;
use crate::plan::Summary;
use crate::rules::{Finding, Group, INFER_THE_OP, Level, Lint};

/// What to read of a crate, and how.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// Check passes that no graph uses too. A pass's macro checks it by itself.
    pub all_passes: bool,
    /// Plan each graph.
    pub plans: bool,
    /// Leave out the findings on graph functions of other names.
    pub graph: Option<String>,
    /// Its package's configuration.
    pub config: Config,
    /// The root file of each library that it can name.
    pub dependencies: FxHashMap<String, PathBuf>,
    /// Texts that stand in for files on disk, by their [`file_name`].
    pub edited: FxHashMap<&'static str, String>,
    /// The shaders that need not be loaded again.
    pub shaders: Shaders,
}

/// What was learned about a crate.
#[derive(Debug, Default)]
pub struct CrateReport {
    /// Each pass's name, and whether it could be checked. Only with [`Request::all_passes`].
    pub passes: Vec<(Site, bool)>,
    /// The findings that hold for every use of a pass, and those on `#[render_graph]` attributes.
    /// Only with [`Request::all_passes`].
    pub item_findings: Vec<Finding>,
    /// The graph functions.
    pub graphs: Vec<GraphReport>,
    /// The findings on them, each with the nearest place that a macro sees.
    pub graph_findings: Vec<(Finding, Site)>,
    /// The passes that it begins in plain wgpu. Only with [`Request::all_passes`].
    #[cfg(feature = "plain")]
    pub plain: PlainReport,
    /// The files that belong to the crate.
    pub files: Vec<&'static str>,
    /// Those that could not be read.
    pub unreadable: Vec<Unreadable>,
}

/// What was learned about a graph function.
#[derive(Debug)]
pub struct GraphReport {
    /// Its name.
    pub name: String,
    /// Where that stands.
    pub site: Site,
    /// Its plan. Only with [`Request::plans`].
    pub plan: Option<Summary>,
    /// Where the graph goes to code that could not be followed.
    pub unfollowed: Vec<Site>,
}

/// Checks the crate whose root file is `root`.
///
/// Inside a procedural macro, `proc_macro2::fallback::force` must be on meanwhile.
pub fn check_crate(root: &Path, request: &Request) -> CrateReport {
    let read = || {
        let report = read_crate(root, request);
        // The lexer keeps each text for the life of the thread, which may check many crates.
        proc_macro2::extra::invalidate_current_thread_spans();
        report
    };
    crate::with_deep_stack(read).unwrap_or_else(|message| CrateReport {
        unreadable: vec![Unreadable { site: Site::point(file_name(root), 1, 1), message }],
        ..CrateReport::default()
    })
}

fn read_crate(root: &Path, request: &Request) -> CrateReport {
    let storage = Storage::default();
    let krate = Crate::new(Modules::new(&storage, request));
    let (mut found, mut report) = (Found::default(), CrateReport::default());
    let wanted = [
        &["render_graph", "Graph", ".render("][..],
        if request.all_passes { &pass::PASS_ATTRIBUTES } else { &[] },
    ]
    .concat();
    if let Some(root) = krate.modules.root(root) {
        krate.walk(root, &wanted, &mut found);
        #[cfg(feature = "plain")]
        if request.all_passes && plain::is_used(&krate.modules) {
            report.plain = plain::check(&krate.modules, root, &request.config);
        }
    }
    if request.all_passes {
        for &(scope, item) in &found.passes {
            let ty = krate.pass(scope, item);
            report.passes.push((scope.site(&item.ident), ty.is_some()));
            report.item_findings.extend(ty.iter().flat_map(|ty| ty.findings.clone()));
        }
        for graph in &found.graphs {
            report.item_findings.extend(
                graph
                    .graph_attribute()
                    .into_iter()
                    .flat_map(|a| read_graph_attribute(graph.scope.file, a).findings),
            );
        }
    }
    let settings = request.config.settings();
    report.item_findings.iter_mut().for_each(|finding| finding.configure(&settings));
    let check = |graph, is_nested| {
        let (config, is_optimized) = (&request.config, is_nested && found.optimizes);
        let route = Route { flipped: &[], joins_branches: false, is_nested, is_optimized, config };
        paths::check(&krate, graph, route, request.plans)
    };
    let mut verdicts: Vec<_> = found.graphs.iter().map(|&graph| check(graph, false)).collect();
    let called: FxHashSet<_> =
        verdicts.iter().flat_map(|verdict| verdict.called.iter().copied()).collect();
    for (&graph, verdict) in found.graphs.iter().zip(&mut verdicts) {
        let is_part = called.contains(&address(graph.body))
            || found.parts.contains(&graph.signature.ident.to_string());
        if is_part && !verdict.findings.is_empty() {
            let alone = std::mem::replace(&mut verdict.findings, check(graph, true).findings);
            // As a part it has no size to count trips by, yet a stated budget must not go unheard.
            let is_overdrawn = |found: &GraphFinding| {
                found.finding.lint == Lint::TrafficBudget
                    && found.finding.usual_level == Level::Deny
            };
            for mut overdrawn in alone.into_iter().filter(is_overdrawn).filter(|_| !found.optimizes)
            {
                overdrawn.finding.is_doubtful = true;
                verdict.findings.push(overdrawn);
            }
        }
    }
    report.graph_findings = settle(&krate.modules, &found.graphs, &verdicts, request);
    for mut finding in
        unfulfilled(&verdicts).filter(|finding| !krate.modules.is_foreign(finding.site.file))
    {
        finding.configure(&settings);
        report.graph_findings.push((finding.clone(), finding.site));
    }
    for (graph, Verdict { plan, mut unfollowed, .. }) in found.graphs.iter().zip(verdicts) {
        let site = graph.scope.site(&graph.signature.ident);
        if graph_parameter(graph.signature).is_none() {
            unfollowed.push(site);
        }
        report.graphs.push(GraphReport {
            name: graph.signature.ident.to_string(),
            site,
            plan,
            unfollowed,
        });
    }
    report.files = krate.modules.files.take();
    report.unreadable = krate.modules.unreadable.take();
    report
}

/// A finding for each `expect` that nothing has met, unless code that was not followed might.
fn unfulfilled(verdicts: &[Verdict]) -> impl Iterator<Item = Finding> {
    let mut settled: FxHashSet<_> = verdicts.iter().flat_map(|v| &v.fulfilled).copied().collect();
    let unsure = verdicts.iter().filter(|verdict| !verdict.is_complete);
    settled.extend(unsure.flat_map(|verdict| &verdict.expectations).map(|&(_, site)| site));
    let all = verdicts.iter().flat_map(|verdict| &verdict.expectations);
    all.filter(move |(_, site)| settled.insert(*site)).map(|&(selector, site)| {
        let message = format!("`{}` is expected here, but does not fire", selector.name());
        Finding::new(Lint::UnfulfilledExpectation, site, message).help("remove it")
    })
}

/// Decides whom each finding blames, and keeps one of those that several graphs or uses share.
fn settle(
    modules: &Modules<'_>,
    graphs: &[Function<'_>],
    verdicts: &[Verdict],
    request: &Request,
) -> Vec<(Finding, Site)> {
    let all = || verdicts.iter().flat_map(|verdict| &verdict.findings).map(|found| &found.finding);
    let flagged: FxHashSet<_> =
        all().map(|finding| (finding.lint, finding.site, finding.use_site)).collect();
    let uses: Vec<_> = verdicts.iter().flat_map(|verdict| &verdict.uses).collect();
    let whole = |graph: &Function<'_>| {
        let body = graph.scope.site(graph.body);
        Site {
            start: graph.graph_attribute().map_or(body, |meta| graph.scope.site(meta)).start,
            ..body
        }
    };
    let bodies: Vec<_> = graphs.iter().map(whole).collect();
    let mut settled = Vec::new();
    for ((graph, verdict), own_body) in graphs.iter().zip(verdicts).zip(&bodies) {
        if request.graph.as_ref().is_some_and(|name| graph.signature.ident != name) {
            continue;
        }
        for GraphFinding { finding, entry } in &verdict.findings {
            let (mut finding, use_site) = (finding.clone(), finding.use_site.unwrap_or(*entry));
            if modules.is_foreign(finding.site.file) {
                // Nobody here can mend a dependency, but its passes can be put to better use.
                let is_fault = finding.lint.group() == Group::Correctness;
                if modules.is_foreign(use_site.file) && !is_fault {
                    continue;
                }
                finding.labels.insert(0, (finding.site, "in another crate".to_owned()));
                finding.site = if modules.is_foreign(use_site.file) { *entry } else { use_site };
                (finding.use_site, finding.fix) = (Some(finding.site), None);
                finding.is_doubtful |= !is_fault;
            } else if finding.site != use_site {
                // An op that is right for another use of the same struct is not at fault itself.
                let declared =
                    uses.iter().find(|(_, site)| *site == use_site).map(|(declared, _)| declared);
                let mut others = uses.iter().filter(|(other, _)| Some(other) == declared);
                if others
                    .any(|&&(_, site)| !flagged.contains(&(finding.lint, finding.site, Some(site))))
                {
                    finding.labels.insert(
                        0,
                        (finding.site, "other uses of the pass need this op".to_owned()),
                    );
                    finding.help = Some(INFER_THE_OP.to_owned());
                    finding.site = use_site;
                } else {
                    finding.labels.insert(0, (use_site, "the pass is added here".to_owned()));
                }
            }
            // A graph that may be compiled out must report for itself, and no macro sees a plain helper.
            let is_seen = finding.use_site.is_some_and(|site| site != finding.site)
                || bodies.iter().any(|body| body.contains(&finding.site));
            let is_direct = own_body.contains(&finding.site) || (is_seen && !graph.is_configured());
            let shown_at = if is_direct { finding.site } else { *entry };
            settled.push((graph.is_configured(), finding, shown_at));
        }
    }
    settled.retain(|(_, finding, _)| finding.level() != Level::Allow);
    settled.sort_by_key(|(is_configured, finding, _)| {
        (finding.site, finding.lint, *is_configured, std::cmp::Reverse(finding.level()))
    });
    settled.dedup_by(|(is_configured, later, _), (was_configured, kept, _)| {
        (later.site, later.lint) == (kept.site, kept.lint) && (!*is_configured || !*was_configured)
    });
    settled.into_iter().map(|(_, finding, shown_at)| (finding, shown_at)).collect()
}
