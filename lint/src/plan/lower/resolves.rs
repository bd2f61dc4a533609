//! With one sample there is nothing to resolve: the passes draw straight into the destination,
//! or, where that would show, it is copied.

use super::rewrite;
use crate::Id;
use crate::frame::{Lifetime, Resource, Slot, Store, View};
use crate::plan::{Access, Node, Use, Work};

/// The colour that `resolve` takes, if that has one sample.
fn single_sampled_source(work: &Work, node: &Node, resolve: &Use) -> Option<View> {
    let Access::Resolve(location) = resolve.access else {
        return None;
    };
    let (color, _) = node.attachments().find(|(_, attach)| attach.slot == Slot::Color(location))?;
    (work.shape(color.view).samples == Some(1)).then_some(color.view)
}

pub(super) fn replace_single_sampled(work: &mut Work) {
    for id in work.nodes.ids().rev() {
        for resolve in work.nodes[id].uses.clone() {
            if let Some(source) = single_sampled_source(work, &work.nodes[id], &resolve)
                && can_alias(work, id, source, resolve.view)
            {
                alias(work, source.resource, resolve.view);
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

/// Whether nobody can tell if `source` is `destination` all along, up to its resolve in `last`.
fn can_alias(work: &Work, last: Id<Node>, source: View, destination: View) -> bool {
    let (shape, lifetime) = (work.shape(source), work.lifetime(destination));
    let uses_source =
        |node: &Node| node.uses.iter().any(|used| used.view.resource == source.resource);
    let first = work.nodes.iter().position(uses_source).unwrap_or_default();
    let (during, after) = work.nodes.split_at(last.index() + 1);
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
        && !after.iter().any(uses_source)
        && during[first..].iter().all(|node| leaves_destination_alone(node) && only_draws(node))
}

fn alias(work: &mut Work, source: Id<Resource>, destination: View) {
    let mut is_first = true;
    for id in work.nodes.ids() {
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
                (attach.load, attach.clear) = (Some(crate::frame::Load::Clear), None);
            }
        }
    }
}
