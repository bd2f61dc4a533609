//! Puts neighbours on the same attachments in one render pass.

use rustc_hash::FxHashMap;
use wgpu_types::TextureFormat;

use super::{Access, Attachment, Contents, Flow, Group, Node, Part, Plane, Use, UseId, Work};
use crate::Id;
use crate::cost::Traffic;
use crate::frame::{PassKind, Slot, View};

/// A render pass, a dispatch, a copy or a raw pass.
#[derive(Clone, Debug)]
pub struct Step {
    /// Its draws, in order. Anything but a render pass has one.
    pub groups: Vec<Group>,
    /// The attachments of a render pass or a raw pass, with their ops.
    pub attachments: Vec<Attachment>,
    /// Why it is not part of the step before.
    pub apart: Split,
    /// The bytes that it moves.
    pub traffic: Traffic,
}

/// Why two neighbours are not one render pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// Nothing comes before.
    First,
    /// The reference schedule merges nothing.
    Reference,
    /// One of them is not a render pass.
    NotRaster,
    /// The later one reads what the earlier writes, or writes what it reads, other than as an attachment.
    Dependency(UseId),
    /// Their attachments differ.
    Attachments,
    /// The later one clears this attachment.
    Clear(UseId),
    /// The earlier one resolves to this, and the result is needed.
    Resolve(UseId),
}

/// Which neighbours may share a render pass.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Merging {
    Never,
    /// Those with the same attachments.
    Equal,
    /// Also those with fewer, if the graph builds their pipelines.
    Nested,
}

/// What makes two attachments the same.
pub(crate) type AttachmentKey = (Slot, View, Option<TextureFormat>);

/// Whether all of the attachments `some` are among `all`.
pub(crate) fn is_within(some: &[AttachmentKey], all: &[AttachmentKey]) -> bool {
    some.iter().all(|key| all.contains(key))
}

impl Step {
    /// A step of one group, with no ops yet.
    pub(super) fn of(group: Group) -> Self {
        Self {
            groups: vec![group],
            attachments: Vec::new(),
            apart: Split::First,
            traffic: Traffic::default(),
        }
    }

    /// Its passes, in order.
    pub fn nodes(&self) -> impl Iterator<Item = Id<Node>> {
        self.groups.iter().flat_map(|group| group.nodes.iter().copied())
    }

    /// Its draws that reach into the passes from `first` to `last`.
    pub(crate) fn groups_across(
        &self,
        first: Id<Node>,
        last: Id<Node>,
    ) -> impl Iterator<Item = &Group> {
        let start = self.groups.partition_point(|group| group.last() < first);
        self.groups[start..].iter().take_while(move |group| group.first() <= last)
    }

    /// The uses of its passes that still touch a real resource.
    pub(crate) fn real_uses<'a>(
        &'a self,
        work: &'a Work,
    ) -> impl Iterator<Item = (UseId, &'a Use)> {
        self.groups.iter().flat_map(|group| group.real_uses(work))
    }

    /// Its first pass.
    pub fn first(&self) -> Id<Node> {
        self.groups[0].nodes[0]
    }

    /// Its last pass.
    pub fn last(&self) -> Id<Node> {
        self.groups[self.groups.len() - 1].last()
    }

    /// Whether the graph begins a render pass for it.
    pub fn is_raster(&self, work: &Work) -> bool {
        work.nodes[self.last()].is_raster()
    }
}

impl Group {
    /// Its attachments, in a form that compares.
    pub(crate) fn attachment_keys(&self, work: &Work) -> Vec<AttachmentKey> {
        let key = |(slot, by)| {
            let view = work.used(by).view;
            let image = View {
                mip: view.mip.or(Some(0)),
                layer: view.layer.or(Some(0)),
                ..View::whole(view.resource)
            };
            (slot, image, work.format(view))
        };
        let mut keys: Vec<_> = self.attachments(work).map(key).collect();
        keys.sort_by_key(|&(slot, ..)| slot);
        keys
    }

    /// One of the `open` attachments that it clears, so that it cannot continue their render pass.
    pub(crate) fn clear(&self, work: &Work, flow: &Flow, open: &[AttachmentKey]) -> Option<UseId> {
        let shared =
            self.attachments(work).filter(|(slot, _)| open.iter().any(|key| key.0 == *slot));
        shared.map(|(_, by)| by).find(|&by| {
            let (node, used) = (&work.nodes[by.node], work.used(by));
            let finds_nothing = flow.found(by).any(|version| version.contents != Contents::Valid);
            (node.replaces(used) || finds_nothing) && node.gap(used).is_some()
        })
    }
}

/// The ways in which a render pass has touched one mip and layer.
#[derive(Clone, Copy, Default)]
struct Touches {
    read: bool,
    drawn: bool,
    resolved: bool,
    written: bool,
}

/// The render pass that is being built.
#[derive(Default)]
struct Footing {
    touches: FxHashMap<Part, Touches>,
    attachments: Vec<AttachmentKey>,
    /// The user's own pipelines draw in it, and they fit no other attachments.
    is_fixed: bool,
}

impl Group {
    fn has_own_pipelines(&self, work: &Work) -> bool {
        let node = &work.nodes[self.last()];
        node.ty.program.is_none() && node.kind() != PassKind::Clear
    }
}

impl Footing {
    /// Whether the attachments of `next` allow it to draw in this render pass.
    fn fits(&self, work: &Work, next: &Group, merging: Merging) -> bool {
        let (ours, theirs) = (&self.attachments, &next.attachment_keys(work));

        ours == theirs
            || (merging == Merging::Nested
                && ((is_within(theirs, ours) && !next.has_own_pipelines(work))
                    || (is_within(ours, theirs) && !self.is_fixed)))
    }

    fn images(work: &Work, by: UseId) -> impl Iterator<Item = Part> {
        let parts = work.parts(&work.nodes[by.node], work.used(by));
        parts.map(|part| Part { plane: Plane::Main, ..part })
    }

    fn add(&mut self, work: &Work, group: &Group) {
        let keys = group.attachment_keys(work);
        if keys.len() > self.attachments.len() {
            self.attachments = keys;
        }
        self.is_fixed |= group.has_own_pipelines(work);
        for (by, used) in group.real_uses(work) {
            for image in Self::images(work, by) {
                let touches = self.touches.entry(image).or_default();
                match used.access {
                    Access::Read => touches.read = true,
                    Access::Attach(attach) => touches.drawn |= !attach.read_only,
                    Access::Resolve(_) => touches.resolved = true,
                    Access::Write | Access::Overwrite => touches.written = true,
                }
            }
        }
    }

    /// A use in `group` that needs a barrier after what was added.
    fn dependency(&self, work: &Work, group: &Group) -> Option<UseId> {
        let clashes = |access: Access, t: &Touches| match access {
            Access::Read => t.drawn || t.resolved || t.written,
            Access::Attach(attach) => t.read && !attach.read_only,
            Access::Resolve(_) => t.read || t.written,
            Access::Write | Access::Overwrite => t.read || t.resolved || t.written,
        };
        let mut uses = group.real_uses(work);
        let found = uses.find(|&(by, used)| {
            Self::images(work, by)
                .any(|image| self.touches.get(&image).is_some_and(|t| clashes(used.access, t)))
        });
        found.map(|(by, _)| by)
    }
}

pub(super) fn merge_neighbours(
    work: &Work,
    flow: &Flow,
    groups: Vec<Group>,
    merging: Merging,
) -> Vec<Step> {
    let mut steps: Vec<Step> = Vec::new();
    let mut footing = Footing::default();
    for group in groups {
        let apart = steps.last().map_or(Some(Split::First), |step| {
            split(work, flow, (step, &footing), &group, merging)
        });
        if apart.is_some() {
            footing = Footing::default();
        }
        footing.add(work, &group);
        match (apart, steps.last_mut()) {
            (None, Some(step)) => step.groups.push(group),
            _ => steps.push(Step { apart: apart.unwrap_or(Split::First), ..Step::of(group) }),
        }
    }
    steps
}

fn split(
    work: &Work,
    flow: &Flow,
    (step, footing): (&Step, &Footing),
    next: &Group,
    merging: Merging,
) -> Option<Split> {
    if merging == Merging::Never {
        return Some(Split::Reference);
    }
    if !step.is_raster(work) || !work.nodes[next.last()].is_raster() {
        return Some(Split::NotRaster);
    }
    if let Some(by) = footing.dependency(work, next) {
        return Some(Split::Dependency(by));
    }
    if !footing.fits(work, next, merging) {
        return Some(Split::Attachments);
    }
    let resolve = step.needed_resolves(work, flow).next().map(|(_, by)| Split::Resolve(by));
    resolve.or_else(|| next.clear(work, flow, &footing.attachments).map(Split::Clear))
}

impl Step {
    /// The resolves of its last pass whose results are needed, with their colour's location.
    pub(crate) fn needed_resolves<'a>(
        &'a self,
        work: &'a Work,
        flow: &'a Flow,
    ) -> impl Iterator<Item = (u32, UseId)> + 'a {
        work.uses_of(self.last()).filter_map(|(by, used)| match used.access {
            Access::Resolve(location) if flow.is_needed_after(by, by.node) => Some((location, by)),
            _ => None,
        })
    }
}

impl Split {
    /// The reason as a clause, where there is something to say.
    pub fn describe(self, work: &Work) -> Option<String> {
        let named = |by: UseId| {
            let (node, used) = (&work.nodes[by.node], work.used(by));
            (node.name(), work.resources[used.view.resource].name.unwrap_or(&node.field(used).name))
        };
        Some(match self {
            Self::First | Self::Reference => return None,
            Self::NotRaster => "one of the two is not a render pass".to_owned(),
            Self::Dependency(by) => {
                let (pass, field) = named(by);
                match work.used(by).access {
                    Access::Read => {
                        format!("`{pass}` reads `{field}`, which the pass before writes")
                    }
                    _ => format!("`{pass}` writes `{field}`, which the pass before uses"),
                }
            }
            Self::Attachments => "the attachments differ".to_owned(),
            Self::Clear(by) => format!("`{}` clears `{}`", named(by).0, named(by).1),
            Self::Resolve(by) => format!("`{}` resolves to `{}` first", named(by).0, named(by).1),
        })
    }
}
