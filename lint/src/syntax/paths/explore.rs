//! Follows the paths through a graph function, nearest to "everything on" first, and checks each.

use std::cell::OnceCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::Site;
use crate::plan::Options;
use crate::rules::{self, Finding, Level, Lint};
use crate::syntax::interpret::{self, Ending, Path, Question, Route};
use crate::syntax::items::{Crate, Function};

/// How many paths are followed, beyond one for each switch. With many switches no number would
/// reach them all, and each path is longer.
fn spare_paths(switches: usize) -> usize {
    if switches <= 12 { 58 } else { 4 }
}

/// The most paths that are followed, and the most passes on all of them together.
const MAX_PATHS: usize = 256;
const MAX_PASSES: usize = 40_000;

/// What makes findings on different paths the same.
type Key = (Lint, Site, Option<Site>);

fn key(finding: &Finding) -> Key {
    (finding.lint, finding.site, finding.use_site)
}

/// One path, and what the rules say of it.
pub(super) struct Checked<'a> {
    pub path: Path<'a>,
    pub is_speculative: bool,
    /// The findings that no earlier path has shown.
    pub new_findings: Vec<Finding>,
    /// All of its findings, and whether each is doubtful.
    found: FxHashMap<Key, bool>,
    /// What its plan moves.
    pub bytes: Option<u64>,
    /// The places that add its passes, once they are asked for.
    sites: OnceCell<FxHashSet<Site>>,
}

/// Whether `path` only stands for what code that was not followed might do.
fn is_speculative(path: &Path<'_>) -> bool {
    path.switches
        .iter()
        .any(|switch| matches!(switch.question, Question::Usual) && switch.is_flipped)
}

impl Checked<'_> {
    pub(super) fn has(&self, finding: &Finding) -> bool {
        self.found.contains_key(&key(finding))
    }

    pub(super) fn adds_pass_at(&self, site: Site) -> bool {
        let passes = self.path.frame.passes.iter();
        self.sites.get_or_init(|| passes.map(|pass| pass.site).collect()).contains(&site)
    }

    fn bears_out(&self, finding: &Finding) -> bool {
        let is_skipped = || {
            self.is_speculative
                && !finding.use_site.is_some_and(|site| self.adds_pass_at(site))
                && self.path.unfollowed.is_empty()
        };
        self.found.get(&key(finding)) == Some(&false) || is_skipped()
    }
}

/// The paths that render something, and whether those are all of them.
pub(super) struct Exploration<'a> {
    pub paths: Vec<Checked<'a>>,
    pub is_complete: bool,
    pub fulfilled: FxHashSet<Site>,
}

impl Exploration<'_> {
    pub(super) fn proves(&self, finding: &Finding) -> bool {
        self.is_complete && self.paths.iter().all(|path| path.bears_out(finding))
    }
}

pub(super) fn options(route: Route<'_>) -> Options {
    Options { profile: route.config.gpu.unwrap_or_default(), ..Options::default() }
}

/// The `expect` that silences `finding`.
fn expected_at(finding: &Finding) -> Option<Site> {
    match finding.set_level {
        Some(Level::Expect(site)) => Some(site),
        _ => None,
    }
}

pub(super) fn explore<'a>(
    krate: &Crate<'a>,
    graph: Function<'a>,
    route: Route<'_>,
) -> Exploration<'a> {
    let mut exploration =
        Exploration { paths: Vec::new(), is_complete: true, fulfilled: FxHashSet::default() };
    let mut shown = FxHashSet::default();
    let mut queue = VecDeque::from([Vec::new()]);
    let (mut followed, mut budget, mut switches, mut passes) = (0, 1, 0, 0);
    while let Some(flipped) = queue.pop_front() {
        if followed >= budget || passes > MAX_PASSES {
            exploration.is_complete = false;
            break;
        }
        let path = interpret::follow(krate, graph, Route { flipped: &flipped, ..route });
        followed += 1;
        passes += path.frame.passes.len();
        switches = switches.max(path.switches.len());
        budget = budget.max(switches + spare_paths(switches)).min(MAX_PATHS);
        exploration.is_complete &= !path.is_inexact && path.ending != Ending::Exhausted;
        if path.ending == Ending::Exhausted {
            break;
        }
        // Flipping only what comes after the last flip reaches each path once.
        let open =
            path.switches.iter().rposition(|switch| switch.is_flipped).map_or(0, |last| last + 1);
        let room = (MAX_PATHS + 1).saturating_sub(queue.len());
        queue.extend(
            path.switches[open..]
                .iter()
                .take(room)
                .map(|switch| [&flipped[..], &[switch.key]].concat()),
        );
        if path.ending == Ending::Diverges || path.frame.passes.is_empty() {
            continue;
        }
        let rules::Checked { plan, mut findings } = rules::check(&path.frame, &options(route));
        exploration.fulfilled.extend(findings.iter().filter_map(expected_at));
        // What holds for every use of a pass is reported with the pass.
        findings.retain(|finding| finding.use_site.is_some());
        let is_speculative = is_speculative(&path);
        let found = findings.iter().map(|finding| (key(finding), finding.is_doubtful)).collect();
        findings.retain(|finding| !is_speculative && shown.insert(key(finding)));
        findings.shrink_to_fit();
        exploration.paths.push(Checked {
            path,
            is_speculative,
            new_findings: findings,
            found,
            bytes: plan.map(|plan| plan.traffic().bytes()),
            sites: OnceCell::new(),
        });
    }
    exploration
}
