//! Applies the cost model to a step.

use rustc_hash::FxHashSet;
use wgpu_types::TextureUsages;

use super::{Access, Flow, Part, Plan, Plane, Step, UseId, Work};
use crate::Id;
use crate::cost::Traffic;
use crate::frame::{Extent, Lifetime, PassKind, Rect, Resource, Usage, View};

pub(super) fn of_step(work: &Work, flow: &Flow, step: &Step) -> Traffic {
    of_resources(work, flow, step, &|_| true)
}

/// What `step` moves of the resources that `count`.
fn of_resources(
    work: &Work,
    flow: &Flow,
    step: &Step,
    counts: &dyn Fn(Id<Resource>) -> bool,
) -> Traffic {
    let mut traffic = Traffic::default();
    let counted_bytes =
        |view: View, plane| if counts(view.resource) { work.bytes(view, plane) } else { 0 };
    for attachment in &step.attachments {
        let bytes = counted_bytes(attachment.view, attachment.slot.into());
        traffic.load += bytes * u64::from(attachment.loads());
        traffic.store += bytes * u64::from(attachment.stores());
        traffic.store += attachment.resolve.map_or(0, |view| counted_bytes(view, Plane::Main));
    }
    let mut counted = FxHashSet::default();
    let uses = step.groups.iter().flat_map(|group| group.real_uses(work));
    for (by, used) in uses.filter(|(_, used)| counts(used.view.resource)) {
        let node = &work.nodes[by.node];
        // A shader takes about one texel a pixel, so a mip chain or an array counts as its first image.
        let Some(first) = work.parts(node, used).next() else { continue };
        match (used.access, node.kind()) {
            (Access::Read, PassKind::Copy) => {
                let bytes = |part: Part| {
                    let whole = work.bytes(part.view(), part.plane);
                    let of_rect = |rect: Rect| {
                        whole / work.extent(used.view).pixels() * Extent::fixed(rect.size).pixels()
                    };
                    used.view.rect.map_or(whole, of_rect)
                };
                traffic.copied += 2 * work.parts(node, used).map(bytes).sum::<u64>();
            }
            (Access::Attach(_) | Access::Resolve(_), _)
            | (_, PassKind::Copy | PassKind::Readback) => {}
            _ if node.leaves_unbound(used) || !counted.insert(first) => {}
            (Access::Read, _) if is_render_target(work, flow, by) => {
                traffic.sampled += work.bytes(first.view(), first.plane)
            }
            (Access::Read, _) => {}
            (Access::Write | Access::Overwrite, _) => {
                traffic.store += work.bytes(first.view(), first.plane)
            }
        }
    }
    traffic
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
        of_resources(&self.work, &self.flow, step, counts).bytes()
    }

    /// The same for the whole frame.
    pub(crate) fn bytes_of(&self, counts: impl Fn(Id<Resource>) -> bool) -> u64 {
        self.steps.iter().map(|step| self.bytes_in(step, &counts)).sum()
    }

    /// Whether fusion has replaced the read `by`.
    pub(crate) fn is_fused_away(&self, by: UseId) -> bool {
        let groups = self.step_of(by.node).into_iter().flat_map(|step| &self.steps[step].groups);
        groups.flat_map(|group| &group.links).any(|link| link.consumer == by)
    }

    /// Whether the cost model counts the read `by`.
    pub(crate) fn counts_as_sampled(&self, by: UseId) -> bool {
        !self.work.nodes[by.node].leaves_unbound(self.work.used(by))
            && is_render_target(&self.work, &self.flow, by)
    }
}
