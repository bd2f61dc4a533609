//! Reads render passes from a crate that uses wgpu by hand.
//!
//! The crate is run on sets of values until it is known where each texture can go (`machine`,
//! `heap`). Whatever reaches code out of sight has escaped, and counts as read. The functions that
//! draw then run once more, in order (`timeline`). Where that shows what comes before or after a
//! pass on every path, the two become a frame for the usual rules (`judge`, `stores`, `scene`).

mod api;
mod calls;
mod code;
mod heap;
mod judge;
mod leaves;
mod lower;
mod machine;
mod methods;
mod objects;
mod pipeline;
mod program;
mod scene;
mod stores;
mod timeline;
mod value;

use std::collections::{BTreeMap, BTreeSet};

use self::code::OpKind;
use self::judge::Judge;
use self::machine::Machine;
use self::program::Program;
use super::Config;
use super::modules::{Modules, Scope};
use crate::Site;
use crate::frame::Store;
use crate::rules::{Finding, Level, Levels, Selector};

/// A crate is read only if one of its files has one of these.
pub(super) const MARKS: [&str; 2] =
    ["RenderPassColorAttachment", "RenderPassDepthStencilAttachment"];

/// Starts the comment that silences findings.
const ALLOW: &str = "tilewise: allow(";

/// What was learned about the render passes that a crate begins by hand.
#[derive(Debug, Default)]
pub struct PlainReport {
    /// Where each begins.
    pub passes: BTreeSet<Site>,
    /// Each `Store`, and whether all that may read it could be seen.
    pub stores: BTreeMap<Site, bool>,
    /// The findings.
    pub findings: Vec<Finding>,
    /// The crate was too large to follow.
    pub is_abandoned: bool,
}

pub(super) fn check<'a>(
    modules: &Modules<'a>,
    root: &'a Scope<'a>,
    config: &Config,
) -> PlainReport {
    let program = Program::of(modules, root);
    let code = lower::lower(modules, &program);
    let mut report = PlainReport::default();
    let written =
        code.ops.iter().filter(|op| op.kind == OpKind::Store(Store::Store) && op.discard.is_some());
    report.stores.extend(written.map(|op| (op.site, false)));
    let mut machine = Machine {
        program: &program.declarations,
        code: &code,
        heap: Default::default(),
        calls: Default::default(),
        timeline: None,
        frame: Default::default(),
        steps: 0,
    };
    if !machine.learn() {
        return PlainReport { is_abandoned: true, ..report };
    }
    let mut timelines = BTreeMap::new();
    let mut wanted = Vec::from_iter(
        machine.calls.outcomes.entries().filter(|(_, outcome)| outcome.draws).map(|(id, _)| id),
    );
    for _ in 0..=stores::MAX_CALLERS {
        for id in std::mem::take(&mut wanted) {
            timelines.entry(id).or_insert_with(|| {
                wanted.extend(&machine.calls.outcomes[id].callers);
                machine.timeline_of(id)
            });
        }
    }
    report.passes.extend(
        timelines.values().flat_map(|timeline| timeline.passes()).map(|(_, pass)| pass.site),
    );
    let judge = Judge { machine: &machine, config, timelines: &timelines };
    report.findings = judge.passes();
    for (id, verdict) in judge.stores() {
        let (op, is_open) = (code.ops[id], verdict.is_open);
        let finding = verdict.into_finding(op);
        report.stores.insert(op.site, finding.is_some() || !is_open);
        report.findings.extend(finding);
    }
    report.findings.sort_by_key(|finding| (finding.site, finding.lint));
    report.findings.dedup_by_key(|finding| (finding.site, finding.lint));
    report.findings.iter_mut().for_each(|finding| obey_comments(modules, finding));
    report
}

/// Allows `finding` if a comment on its line or above it says so, or one at the start of its pass.
fn obey_comments(modules: &Modules<'_>, finding: &mut Finding) {
    let allowed = |site: Site| {
        let text = modules.read(site.file.as_ref()).unwrap_or_default();
        let mut upwards =
            Vec::from_iter(text.lines().take(site.start.line as usize)).into_iter().rev();
        let own = upwards.next();
        let comments =
            own.into_iter().chain(upwards.take_while(|line| line.trim_start().starts_with("//")));
        let lists = comments
            .filter_map(|line| line.split_once("//")?.1.split_once(ALLOW)?.1.split(')').next());
        let names = lists
            .flat_map(|list| list.split(','))
            .filter_map(|name| Selector::named(name.trim()).ok());
        Levels(names.map(|selector| (selector, Level::Allow)).collect()).get(finding.lint)
    };
    finding.set_level =
        [finding.site].into_iter().chain(finding.use_site).find_map(allowed).or(finding.set_level);
    if let Some(help) = &mut finding.help {
        *help += &format!("; or silence this with `// {ALLOW}{})`", finding.lint.name());
    }
}
