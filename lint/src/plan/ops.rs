//! Chooses the load and store op of each attachment of a render pass.

use super::{Access, Contents, Flow, Need, Options, Schedule, Step, UseId, Version, Work};
use crate::Id;
use crate::frame::{Arg, Load, Origin, PassKind, Slot, Store, View};

/// One attachment of a render pass.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// Where it is attached.
    pub slot: Slot,
    /// The target.
    pub view: View,
    /// Its use by the first draw that has it.
    pub first: UseId,
    /// The last use in this render pass that makes a version of it, if any does.
    pub writer: Option<UseId>,
    /// Its load op, as the reason for it.
    pub load: LoadReason,
    /// The argument that holds its clear value, unless that is the default.
    pub clear: Option<Id<Arg>>,
    /// Its store op, as the reason for it.
    pub store: StoreReason,
    /// Where its samples are resolved to.
    pub resolve: Option<View>,
}

/// Why an attachment has its load op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoadReason {
    /// The pass says so.
    Written(Load),
    /// Earlier contents can show.
    Shows,
    /// It has no contents yet.
    Empty,
    /// The pass covers every pixel.
    Covered,
    /// The pass says `DontCare`, but coverage is not proven or the back end gains nothing.
    SaferThanDontCare,
}

/// Why an attachment has its store op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StoreReason {
    /// The pass says so.
    Written(Store),
    /// Something needs it later.
    Needed(Need),
    /// Depth and stencil share a store op, or wgpu would add a hidden pass.
    OtherAspect,
    /// The reference schedule stores everything.
    Reference,
    /// Nothing reads it.
    Unread,
    /// It is attached read-only, so memory still holds it.
    ReadOnly,
}

impl LoadReason {
    /// The op.
    pub fn op(self) -> Load {
        match self {
            Self::Written(op) => op,
            Self::Shows => Load::Load,
            Self::Empty | Self::Covered | Self::SaferThanDontCare => Load::Clear,
        }
    }
}

impl StoreReason {
    /// The op; `None` for a read-only attachment.
    pub fn op(self) -> Option<Store> {
        match self {
            Self::Written(op) => Some(op),
            Self::Needed(_) | Self::OtherAspect | Self::Reference => Some(Store::Store),
            Self::Unread => Some(Store::Discard),
            Self::ReadOnly => None,
        }
    }
}

impl Attachment {
    /// Whether it is read from memory.
    pub fn loads(&self) -> bool {
        self.load.op() == Load::Load
    }

    /// Whether it is written to memory.
    pub fn stores(&self) -> bool {
        self.store.op() == Some(Store::Store)
    }
}

pub(super) fn choose(work: &Work, flow: &Flow, step: &Step, options: &Options) -> Vec<Attachment> {
    let is_reference = options.schedule == Schedule::Reference;
    let is_as_written =
        work.origin == Origin::Wgpu || work.nodes[step.last()].kind() == PassKind::Raw;
    let attachment = |(slot, first): (Slot, UseId)| {
        let in_slot = step
            .groups
            .iter()
            .flat_map(|group| group.attachments(work))
            .filter(|&(s, _)| s == slot);
        let writer = in_slot.map(|(_, by)| by).filter(|&by| flow.made(by).next().is_some()).last();
        let version = writer.and_then(|by| flow.made(by).next()).or(flow.found(first).next());
        let attach = work.used(first).attach()?;
        let (load, store) = match (attach.load, attach.store) {
            (Some(load), Some(store)) if is_as_written => {
                (LoadReason::Written(load), StoreReason::Written(store))
            }
            _ if is_as_written && attach.read_only => (LoadReason::Shows, StoreReason::ReadOnly),
            _ if is_reference => (load(work, flow, first, false), StoreReason::Reference),
            _ => (
                load(work, flow, first, options.dont_care),
                store(work, flow, step, version?, writer),
            ),
        };
        let is_resolve = |&(by, used): &(UseId, &super::Use)| {
            matches!(used.access, Access::Resolve(at) if Slot::Color(at) == slot)
                && (is_reference || flow.is_needed_after(by, by.node))
        };
        Some(Attachment {
            slot,
            view: work.used(first).view,
            first,
            writer,
            load,
            clear: attach.clear.filter(|_| load == LoadReason::Written(Load::Clear)),
            store,
            resolve: work.uses_of(step.last()).find(is_resolve).map(|(_, used)| used.view),
        })
    };
    let mut firsts: Vec<_> = step.groups.iter().flat_map(|group| group.attachments(work)).collect();
    firsts.sort_by_key(|&(slot, _)| slot);
    firsts.dedup_by_key(|&mut (slot, _)| slot);
    let mut attachments: Vec<_> = firsts.into_iter().filter_map(attachment).collect();
    let colors = attachments.partition_point(|attachment| attachment.slot.is_color());
    if work.origin == Origin::Graph {
        join_aspects(work, step, &mut attachments[colors..]);
    }
    attachments
}

fn load(work: &Work, flow: &Flow, first: UseId, dont_care: bool) -> LoadReason {
    let (node, used) = (&work.nodes[first.node], work.used(first));
    let has_contents = flow.found(first).all(|version| version.contents == Contents::Valid);
    let covers = node.gap(used).is_none();
    match used.attach().and_then(|attach| attach.load) {
        Some(Load::DontCare) if !(covers && dont_care) => LoadReason::SaferThanDontCare,
        None | Some(Load::Load) if !has_contents => LoadReason::Empty,
        Some(written) => LoadReason::Written(written),
        None if covers => LoadReason::Covered,
        None => LoadReason::Shows,
    }
}

fn store(
    work: &Work,
    flow: &Flow,
    step: &Step,
    version: &Version,
    writer: Option<UseId>,
) -> StoreReason {
    let written = writer.and_then(|by| work.used(by).attach()?.store);
    // A `Store` that served a pass which is now in the same render pass has done its job.
    let is_served = version.readers.first().is_some_and(|by| by.node <= step.last());
    match (flow.need_after(version, step.last()), written) {
        (_, Some(Store::Discard)) => StoreReason::Written(Store::Discard),
        (Some(need), _) => StoreReason::Needed(need),
        (None, Some(Store::Store)) if !is_served => StoreReason::Written(Store::Store),
        (None, _) => StoreReason::Unread,
    }
}

/// Gives depth and stencil one store op, or none if they can stay in memory as they are.
fn join_aspects(work: &Work, step: &Step, aspects: &mut [Attachment]) {
    let Some(resource) = aspects.first().map(|aspect| aspect.view.resource) else {
        return;
    };
    let uses = || step.real_uses(work).map(|(_, used)| used);
    let is_unchanged = uses()
        .filter_map(|used| used.attach())
        .all(|attach| attach.slot.is_color() || attach.read_only);
    let is_sampled =
        uses().any(|used| used.access == Access::Read && used.view.resource == resource);
    let is_stored = aspects.iter().any(Attachment::stores);
    for aspect in aspects {
        if is_unchanged && (is_sampled || is_stored) {
            (aspect.load, aspect.store) = (LoadReason::Shows, StoreReason::ReadOnly);
        } else if is_stored && !aspect.stores() {
            aspect.store = StoreReason::OtherAspect;
        }
    }
}
