//! Reads render passes from a crate that uses wgpu by hand.
//!
//! The crate is run on sets of values until it is known where each texture can go (`machine`,
//! `heap`). Whatever reaches code out of sight has escaped, and counts as read. The functions that
//! draw then run once more, in order (`timeline`). Where that shows what comes before or after a
//! pass on every path, the two become a frame for the usual rules (`judge`, `stores`, `scene`).

mod api;
mod calls;
mod code;
mod declarations;
mod heap;
mod judge;
mod leaves;
mod lower;
mod machine;
mod methods;
mod names;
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
use crate::rules::{Finding, Level, Levels, Lint, Selector};

/// A crate is read only if one of its files has one of these.
const MARKS: [&str; 2] = ["RenderPassColorAttachment", "RenderPassDepthStencilAttachment"];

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

pub(super) fn is_used(modules: &Modules<'_>) -> bool {
    let is_marked = |text: String| MARKS.iter().any(|mark| text.contains(mark));
    modules.files.borrow().iter().any(|file| modules.read(file.as_ref()).is_ok_and(is_marked))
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
    let typos = Vec::from_iter(
        report.findings.iter_mut().flat_map(|finding| obey_comments(modules, finding)),
    );
    let open = report.stores.iter().filter(|(_, is_followed)| !**is_followed).map(|(&site, _)| {
        Finding::new(Lint::Unchecked, site, "code out of sight may read what this stores")
            .help("`cargo tilewise trace` checks it from a run")
    });
    for mut finding in Vec::from_iter(open.chain(typos)) {
        finding.configure(&config.settings());
        report.findings.push(finding);
    }
    report
}

/// Allows `finding` if a comment on its line or above it says so, or one at the start of its pass.
/// Returns a finding for each name there that is no lint.
fn obey_comments(modules: &Modules<'_>, finding: &mut Finding) -> Vec<Finding> {
    let (mut allowed, mut typos) = (Vec::new(), Vec::new());
    for site in [finding.site].into_iter().chain(finding.use_site) {
        let text = modules.read(site.file.as_ref()).unwrap_or_default();
        let upwards = Vec::from_iter((1..=site.start.line).zip(text.lines())).into_iter().rev();
        let comments = upwards.take_while(|(number, line)| {
            *number == site.start.line || line.trim_start().starts_with("//")
        });
        for (number, line) in comments {
            let list = line.split_once(ALLOW).and_then(|(_, rest)| rest.split(')').next());
            for name in list.into_iter().flat_map(|list| list.split(',')).map(str::trim) {
                match Selector::named(name) {
                    Ok(selector) => allowed.push((selector, Level::Allow)),
                    Err(help) => typos.push(
                        Finding::new(
                            Lint::UnknownLint,
                            Site::point(site.file, number, 1),
                            format!("there is no lint named `{name}`"),
                        )
                        .help(help),
                    ),
                }
            }
        }
    }
    finding.set_level = Levels(allowed.into()).get(finding.lint).or(finding.set_level);
    if let Some(help) = &mut finding.help {
        *help += &format!("; or silence this with `// {ALLOW}{})`", finding.lint.name());
    }
    typos
}
