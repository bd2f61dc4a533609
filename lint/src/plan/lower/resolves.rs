//! With one sample there is nothing to resolve: the passes draw straight into the destination,
//! or, where that would show, it is copied.

use rustc_hash::FxHashMap;

use super::rewrite;
use crate::Id;
use crate::frame::{Lifetime, Load, Resource, Slot, Store, View};
use crate::plan::{Access, Node, Use, Work};

/// The colour that `resolve` takes, if that has one sample.
fn single_sampled_source(work: &Work, node: &Node, resolve: &Use) -> Option<View> {
    let Access::Resolve(location) = resolve.access else {
        return None;
    };
    let (color, _) = node.attachments().find(|(_, attach)| attach.slot == Slot::Color(location))?;
    (work.shape(color.view).samples == Some(1)).then_some(color.view)
}

/// The first and the last node that use each resource.
#[derive(Default)]
struct Spans(FxHashMap<Id<Resource>, [Id<Node>; 2]>);

impl Spans {
    fn widen(&mut self, resource: Id<Resource>, [first, last]: [Id<Node>; 2]) {
        let span = self.0.entry(resource).or_insert([first, last]);
        *span = [span[0].min(first), span[1].max(last)];
    }
}

pub(super) fn replace_single_sampled(work: &mut Work) {
    if !work.uses().any(|(_, used)| matches!(used.access, Access::Resolve(_))) {
        return;
    }
    let mut spans = Spans::default();
    work.uses().for_each(|(by, used)| spans.widen(used.view.resource, [by.node; 2]));
    for id in work.nodes.ids().rev() {
        for resolve in work.nodes[id].uses.clone() {
            if let Some(source) = single_sampled_source(work, &work.nodes[id], &resolve)
                && let span = spans.0[&source.resource]
                && span[1] == id
                && can_alias(work, span, source, resolve.view)
            {
                alias(work, span, source.resource, resolve.view);
                spans.0.remove(&source.resource);
                spans.widen(resolve.view.resource, span);
            }
        }
    }
    rewrite(work, |work, mut node, nodes| {
        let mut copies = Vec::new();
        for resolve in node.uses.clone() {
            let Some(source) = single_sampled_source(work, &node, &resolve) else {
                continue;
            };
            node.uses.retain(|used| *used != resolve);
            // The written store op was meant for the samples, not for the resolved picture.
            for used in node.uses.iter_mut().filter(|used| used.view == source) {
                if let Access::Attach(attach) = &mut used.access
                    && attach.store != Some(Store::Store)
                {
                    attach.store = None;
                }
            }
            let [from, to] = [source, resolve.view].map(|view| View {
                mip: view.mip.or(Some(0)),
                layer: view.layer.or(Some(0)),
                rect: None,
                ..view
            });
            if from != to {
                copies.push(node.copy(from, to));
            }
        }
        nodes.push(node);
        nodes.append(&mut copies);
    });
}

/// Whether nobody can tell if `source` is `destination` all along, from its `first` use to its resolve in `last`.
fn can_alias(work: &Work, [first, last]: [Id<Node>; 2], source: View, destination: View) -> bool {
    let (shape, lifetime) = (work.shape(source), work.lifetime(destination));
    let during = &(*work.nodes)[first.index()..=last.index()];
    let leaves_destination_alone = |node: &Node| {
        let is_same_resolve = |used: &Use| {
            used.view == destination
                && single_sampled_source(work, node, used)
                    .is_some_and(|s| s.resource == source.resource)
        };
        let may_peek = lifetime.is_reachable_unseen() && node.ty.has_unseen_reads();
        let mut uses = node.uses.iter();
        !may_peek
            && uses.all(|used| used.view.resource != destination.resource || is_same_resolve(used))
    };
    let only_draws = |node: &Node| {
        let mut uses = node.uses.iter().filter(|used| used.view.resource == source.resource);
        uses.all(|used| used.attach().is_some() && used.view.format.is_none() && node.is_raster())
    };
    work.lifetime(source) == Lifetime::Frame
        && (shape.mips, shape.layers) == (1, 1)
        && during.iter().all(|node| leaves_destination_alone(node) && only_draws(node))
}

fn alias(work: &mut Work, [first, last]: [Id<Node>; 2], source: Id<Resource>, destination: View) {
    let mut is_first = true;
    for id in (first.index()..=last.index()).map(Id::new) {
        for index in 0..work.nodes[id].uses.len() {
            let (node, used) = (&work.nodes[id], work.nodes[id].uses[index]);
            if used.view.resource != source {
                continue;
            }
            let finds_zeros = std::mem::take(&mut is_first) && !node.replaces(&used);
            let used = &mut work.nodes[id].uses[index];
            used.view = View { rect: used.view.rect, ..destination };
            // The source began empty, whatever the destination holds.
            if let (true, Access::Attach(attach)) = (finds_zeros, &mut used.access) {
                (attach.load, attach.clear) = (Some(Load::Clear), None);
            }
        }
    }
}
