//! Checks each distinct frame, and makes one finding of those that repeat.

use rustc_hash::{FxHashMap, FxHashSet};

use super::history::{Fate, History, Pattern};
use super::work::{How, Use};
use super::{DistinctFrame, build};
use crate::frame::{Frame, Lifetime, Origin, Slot};
use crate::plan::{Options, Plan, Summary};
use crate::rules::{self, Checked, Finding, Level, Lint, Settings};
use crate::words;

/// The names of a pass and of a texture that it stores.
type StoreName = (String, &'static str);

struct Repeated {
    finding: Finding,
    store: Option<StoreName>,
    frames: usize,
    first: usize,
}

pub(super) fn check(history: &History, settings: &Settings) -> (Vec<DistinctFrame>, Vec<Finding>) {
    let options = Options { profile: settings.gpu.unwrap_or_default(), ..Options::default() };
    let (mut frames, mut repeated) = (Vec::new(), Vec::<Repeated>::new());
    let (mut known, mut needed) = (FxHashMap::default(), FxHashSet::default());
    // A finding shows the frame that is most usual, and not the first, which also sets things up.
    let mut patterns = Vec::from_iter(&history.patterns);
    patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.count));
    for pattern in patterns {
        let frame = build::frame(pattern, Origin::Wgpu, settings);
        let Checked { plan, findings } = rules::check(&frame, &options);
        needed.extend(plan.iter().flat_map(|plan| needed_stores(pattern, plan)));
        let mut namesakes = FxHashMap::default();
        for (finding, store) in findings.into_iter().filter_map(|f| review(f, pattern, &frame)) {
            // These messages hold a figure, which differs from frame to frame.
            let is_whole = finding.lint == Lint::TrafficBudget;
            let about = (!is_whole).then(|| (finding.message.clone(), finding.pass.clone()));
            let key = (finding.lint, about, store.clone());
            let nth = *namesakes.entry(key.clone()).and_modify(|n| *n += 1).or_insert(0);
            let index = *known.entry((key, nth)).or_insert_with(|| {
                repeated.push(Repeated { finding, store, frames: 0, first: pattern.first });
                repeated.len() - 1
            });
            repeated[index].frames += pattern.count;
        }
        let graph = build::frame(pattern, Origin::Graph, settings);
        let planned = rules::plan_observed(&graph, &options).map(|plan| plan.summary(&graph));
        let replanned = planned.as_ref().map(|summary| summary.traffic);
        frames.push(DistinctFrame {
            first: pattern.first,
            count: pattern.count,
            site: pattern.ops[0].place.site,
            is_complete: pattern.is_complete(),
            submitted: plan.map(|plan| Summary { replanned, ..plan.summary(&frame) }),
            planned,
        });
    }
    frames.sort_by_key(|frame| frame.first);
    let findings = repeated.into_iter().map(|Repeated { mut finding, store, frames, first }| {
        let all = words::count(history.frames, "frame");
        finding = finding.note(format!("in {frames} of {all}; this is frame {first}"));
        match store.is_some_and(|store| needed.contains(&store)) {
            true => {
                finding.note("other frames read it, so choose the op for each").doubtful_if(true)
            }
            false => finding,
        }
    });
    let mut findings = Vec::from_iter(findings.filter(|finding| finding.level() != Level::Allow));
    findings.sort_by_key(|finding| (finding.site, finding.lint));
    (frames, findings)
}

/// The stores that something reads.
fn needed_stores(pattern: &Pattern, plan: &Plan) -> Vec<StoreName> {
    let work = &plan.work;
    let is_read = |by, fate: &Fate| {
        plan.flow.made(by).any(|made| !made.readers.is_empty() || (made.is_kept && fate.is_carried))
    };
    let stores = work
        .uses()
        .filter(|&(by, used)| is_read(by, &pattern.objects[used.view.resource.index()].1));
    let name = |(by, used): (crate::plan::UseId, &crate::plan::Use)| {
        Some((work.nodes[by.node].name().to_owned(), work.resources[used.view.resource].name?))
    };
    stores.filter_map(name).collect()
}

/// Applies what the whole trace knows, and one frame does not. Also names the store that is unread.
fn review(
    mut finding: Finding,
    pattern: &Pattern,
    frame: &Frame,
) -> Option<(Finding, Option<StoreName>)> {
    let uses = finding.passes.first().map_or(&[][..], |pass| &pattern.ops[pass.index()].uses);
    let is_here = |used: &&Use| used.ops().is_some_and(|ops| ops.store.1.site == finding.site);
    let Some(used) = uses.iter().find(is_here) else {
        return Some((finding, None));
    };
    let serial = used.piece.object.serial;
    let index = pattern.objects.iter().position(|(object, _)| object.serial == serial)?;
    let (fate, resource) = (&pattern.objects[index].1, &frame.resources[crate::Id::new(index)]);
    let (pass, name) = (finding.pass.clone()?, resource.name?);
    let How::Attach(slot, _) = used.how else { return None };
    if finding.lint == Lint::ReadAfterDiscard {
        // A texture is kept unless it is proven spent, which does not mean that anything reads it.
        if finding.passes.len() == 1 && resource.lifetime != Lifetime::Output {
            fate.is_read_after_discard.then_some(())?;
            finding.message = format!("`{name}` is discarded, but a later frame reads it");
        }
        let is_sure =
            finding.passes.get(1).map(|reader| &pattern.ops[reader.index()]).is_none_or(|op| {
                op.uses
                    .iter()
                    .any(|read| read.piece.object.serial == serial && op.surely_reads(read))
            });
        return Some((finding.doubtful_if(!is_sure || slot == Slot::Stencil), None));
    }
    if !slot.is_color() {
        let named = format!("the {} in `{name}` is stored", slot.noun());
        finding.message =
            finding.message.replacen(&format!("{} is stored", slot.noun()), &named, 1);
    }
    let site = frame.passes[finding.passes[0]].site;
    finding = finding.label(site, "in this render pass");
    if !slot.is_color() && uses.iter().any(|other| matches!(other.how, How::Attach(_, None))) {
        finding =
            finding.note("give depth and stencil the same store op, or wgpu adds a hidden pass");
    }
    Some((finding, Some((pass, name))))
}
