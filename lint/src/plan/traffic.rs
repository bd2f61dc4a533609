//! Applies the cost model to a step.

use rustc_hash::FxHashSet;
use wgpu_types::TextureUsages;

use super::{Access, Flow, Part, Plan, Plane, Step, UseId, Work};
use crate::cost::Traffic;
use crate::frame::{Extent, Lifetime, PassKind, Rect, Resource, Usage};
use crate::{Id, Table};

pub(super) fn of_step(work: &Work, flow: &Flow, step: &Step) -> Traffic {
    let mut total = Traffic::default();
    for_each_move(work, flow, step, |_, moved| total = [total, moved].into_iter().sum());
    total
}

/// Calls `add` for each trip that a resource makes in `step`.
fn for_each_move(
    work: &Work,
    flow: &Flow,
    step: &Step,
    mut add: impl FnMut(Id<Resource>, Traffic),
) {
    let none = Traffic::default();
    for attachment in &step.attachments {
        let bytes = work.bytes(attachment.view, attachment.slot.into());
        let [load, store] =
            [attachment.loads(), attachment.stores()].map(|is_moved| bytes * u64::from(is_moved));
        add(attachment.view.resource, Traffic { load, store, ..none });
        if let Some(view) = attachment.resolve {
            add(view.resource, Traffic { store: work.bytes(view, Plane::Main), ..none });
        }
    }
    let mut counted = FxHashSet::default();
    for (by, used) in step.real_uses(work).filter(|(_, used)| !used.is_drawn_to()) {
        let node = &work.nodes[by.node];
        // A shader takes about one texel a pixel, so a mip chain or an array counts as its first image.
        let Some(first) = work.parts(node, used).next() else { continue };
        let moved = match (used.access, node.kind()) {
            (Access::Read, PassKind::Copy) => {
                let bytes = |part: Part| {
                    let whole = work.bytes(part.view(), part.plane);
                    let of_rect = |rect: Rect| {
                        whole / work.extent(used.view).pixels() * Extent::fixed(rect.size).pixels()
                    };
                    used.view.rect.map_or(whole, of_rect)
                };
                Traffic { copied: 2 * work.parts(node, used).map(bytes).sum::<u64>(), ..none }
            }
            (_, PassKind::Copy | PassKind::Readback) => continue,
            _ if node.leaves_unbound(used) || !counted.insert(first) => continue,
            (Access::Read, _) if is_render_target(work, flow, by) => {
                Traffic { sampled: work.bytes(first.view(), first.plane), ..none }
            }
            (Access::Read, _) => continue,
            _ => Traffic { store: work.bytes(first.view(), first.plane), ..none },
        };
        add(used.view.resource, moved);
    }
}

/// Materials and look-up tables are not render-target traffic.
fn is_render_target(work: &Work, flow: &Flow, read: UseId) -> bool {
    let resource = &work.resources[work.used(read).view.resource];
    match (resource.lifetime, resource.usage) {
        (_, Some(Usage::Texture(usage))) => {
            usage.intersects(TextureUsages::RENDER_ATTACHMENT | TextureUsages::STORAGE_BINDING)
        }
        (Lifetime::Imported, _) => {
            flow.found(read).any(|version| version.writer.is_some() || version.successor.is_some())
        }
        _ => true,
    }
}

impl Plan {
    /// The bytes that `step` moves of the resources that `count`.
    pub(crate) fn bytes_in(&self, step: &Step, counts: &dyn Fn(Id<Resource>) -> bool) -> u64 {
        let mut bytes = 0;
        for_each_move(&self.work, &self.flow, step, |resource, moved| {
            bytes += if counts(resource) { moved.bytes() } else { 0 }
        });
        bytes
    }

    /// The bytes that the whole frame moves of each resource.
    pub(crate) fn bytes_by_resource(&self) -> Table<Resource, u64> {
        let mut bytes = self.work.resources.map(|_| 0);
        for step in &self.steps {
            for_each_move(&self.work, &self.flow, step, |resource, moved| {
                bytes[resource] += moved.bytes()
            });
        }
        bytes
    }

    /// Whether fusion has replaced the read `by`.
    pub(crate) fn is_fused_away(&self, by: UseId) -> bool {
        let step = self.step_of(by.node).map(|step| &self.steps[step]);
        let mut groups = step.into_iter().flat_map(|step| step.groups_across(by.node, by.node));
        groups.any(|group| group.links.iter().any(|link| link.consumer == by))
    }

    /// Whether the cost model counts the read `by`.
    pub(crate) fn counts_as_sampled(&self, by: UseId) -> bool {
        !self.work.nodes[by.node].leaves_unbound(self.work.used(by))
            && is_render_target(&self.work, &self.flow, by)
    }
}
