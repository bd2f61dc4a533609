//! Checks a graph function on its paths, and weighs the findings.
//!
//! A finding is an error only if it holds on every path. With few switches, every path is
//! followed. With many, those nearest to "everything on" are; a finding that holds on all of them
//! must then also survive a pass in which every branch is unknown.

mod explore;

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use self::explore::{Checked, explore, options};
use super::interpret::{self, Path, Question, Route};
use super::items::{Crate, Function};
use super::planned;
use crate::Site;
use crate::frame::{BlockKind, Frame};
use crate::plan::Summary;
use crate::rules::{Finding, Fix, Level, Levels, Lint, Selector};

/// A finding on a graph.
pub(super) struct GraphFinding {
    pub finding: Finding,
    /// The place in the graph function itself that leads to it.
    pub entry: Site,
}

/// What is learned about one graph function.
#[derive(Default)]
pub(super) struct Verdict {
    pub findings: Vec<GraphFinding>,
    /// The plan of the first path.
    pub plan: Option<Summary>,
    /// The name of each pass type that is used, with each place that adds it.
    pub uses: FxHashSet<(Site, Site)>,
    pub unfollowed: Vec<Site>,
    pub called: FxHashSet<usize>,
    /// What the attributes on its paths expect, and where.
    pub expectations: Vec<(Selector, Site)>,
    /// Those of these places that a finding has met.
    pub fulfilled: FxHashSet<Site>,
    /// Every path was followed to its end.
    pub is_complete: bool,
}

/// What the attributes of the passes and graphs in `frame` expect.
fn expectations(frame: &Frame) -> impl Iterator<Item = (Selector, Site)> {
    let declarations = frame.passes.iter().map(|pass| &pass.ty.decl);
    let of_passes = declarations
        .flat_map(|decl| decl.fields.iter().map(|field| &field.levels).chain([&decl.levels]));
    let of_graphs = frame.blocks.iter().filter_map(|block| match &block.kind {
        BlockKind::Graph { levels, .. } => Some(levels),
        _ => None,
    });
    of_passes.chain(of_graphs).flat_map(Levels::expectations)
}

pub(super) fn check<'a>(
    krate: &Crate<'a>,
    graph: Function<'a>,
    route: Route<'_>,
    wants_plan: bool,
) -> Verdict {
    let explored = explore(krate, graph, route);
    let joined = LazyCell::new(|| explore(krate, graph, Route { joins_branches: true, ..route }));
    let mut verdict = Verdict { fulfilled: explored.fulfilled.clone(), ..Verdict::default() };
    if wants_plan {
        let paths = explored.paths.iter().filter(|checked| !checked.is_speculative);
        let paths = Vec::from_iter(paths.map(|checked| (&checked.path, checked.bytes)));
        verdict.plan = planned::summary(&paths, &options(route));
    }
    let mut advised = FxHashSet::default();
    for checked in explored.paths.iter().filter(|checked| !checked.is_speculative) {
        let Path { frame, entries, unfollowed, called, .. } = &checked.path;
        verdict.uses.extend(frame.passes.iter().map(|pass| (pass.ty.decl.site, pass.site)));
        verdict.unfollowed.extend(unfollowed);
        verdict.called.extend(called);
        verdict.expectations.extend(expectations(frame));
        for finding in &checked.new_findings {
            // Each setting of the switches fuses differently, and one piece of advice covers them all.
            if finding.lint == Lint::FusablePasses {
                let sites: Vec<_> =
                    finding.passes.iter().map(|&pass| frame.passes[pass].site).collect();
                if sites.iter().any(|site| advised.contains(site)) {
                    continue;
                }
                advised.extend(sites);
            }
            let pass = frame.passes[finding.passes[0]].site;
            let refutes = |other: &Checked<'_>| !other.has(finding) && other.adds_pass_at(pass);
            if finding.lint.needs_every_path() && explored.paths.iter().any(refutes) {
                continue;
            }
            let mut finding = finding.clone();
            if let Some(Fix::Fuse(places)) = &mut finding.fix {
                places
                    .iter_mut()
                    .zip(&finding.passes)
                    .for_each(|(place, &pass)| place[1] = entries[pass]);
            }
            if explored.paths.iter().any(|path| !path.is_speculative && !path.has(&finding)) {
                finding.notes.push(condition(&explored.paths, checked, &finding));
                finding.is_doubtful = true;
            } else if finding.level() == Level::Deny
                && !explored.proves(&finding)
                && (explored.is_complete || joined.paths.is_empty() || !joined.proves(&finding))
            {
                finding.notes.push("this holds on every path that could be followed".to_owned());
                finding.is_doubtful = true;
            }
            verdict.findings.push(GraphFinding { entry: entries[finding.passes[0]], finding });
        }
    }
    if explored.paths.is_empty() && !explored.is_complete {
        verdict.unfollowed.push(graph.scope.site(&graph.signature.ident));
    }
    verdict.is_complete = explored.is_complete && verdict.unfollowed.is_empty();
    verdict.unfollowed.sort();
    verdict.unfollowed.dedup();
    verdict
}

/// Names the switches that bring `finding` about on the path `example`.
fn condition(paths: &[Checked<'_>], example: &Checked<'_>, finding: &Finding) -> String {
    let side = |path: &Checked<'_>, key| {
        path.path.switches.iter().find(|s| s.key == key).map(|s| s.is_flipped)
    };
    let mut without: Vec<_> =
        paths.iter().filter(|path| !path.is_speculative && !path.has(finding)).collect();
    let mut clauses = Vec::new();
    // Take the switch that tells the example from most paths without the finding, until none is left.
    while !without.is_empty() && clauses.len() < 3 {
        let excludes = |switch: &&interpret::Switch<'_>| {
            without.iter().filter(|path| side(path, switch.key) == Some(!switch.is_flipped)).count()
        };
        let candidates = example
            .path
            .switches
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, s)| !matches!(s.question, Question::Usual));
        let Some((order, switch)) =
            candidates.max_by_key(|(_, s)| excludes(s)).filter(|(_, s)| excludes(s) > 0)
        else {
            break;
        };
        without.retain(|path| side(path, switch.key) != Some(!switch.is_flipped));
        clauses.extend(switch.describe().map(|clause| (order, clause)));
    }
    clauses.sort();
    // The rounds of a loop ask the same again, and "runs more than once" covers "runs".
    let all = clauses.clone();
    clauses.retain(|(order, clause)| {
        !all.iter().any(|(later, other)| later > order && other.starts_with(clause))
    });
    match Vec::from_iter(clauses.into_iter().map(|(_, clause)| clause)).join(" and ") {
        clauses if clauses.is_empty() => "this happens on some paths only".to_owned(),
        clauses => format!("this happens when {clauses}"),
    }
}
