//! What the rules look at, and how they point at it.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::{Finding, Lint};
use crate::cost::Cost;
use crate::frame::{Base, Frame, Lifetime, PassKind, Resource, View};
use crate::plan::{Access, Node, Plan, UseId, Work};
use crate::shader::analysis::Footprint;
use crate::{Id, Site, Table};

/// A frame, as declared or as planned.
pub(super) struct Subject<'a> {
    pub frame: &'a Frame,
    pub work: &'a Work,
    /// The uses of each resource, in order.
    pub uses: Table<Resource, Vec<UseId>>,
    follows_the_frame: Table<Resource, bool>,
    bytes_moved: OnceCell<Table<Resource, u64>>,
}

impl<'a> Subject<'a> {
    pub fn new(frame: &'a Frame, work: &'a Work) -> Self {
        let mut uses = work.resources.map(|_| Vec::new());
        work.uses().for_each(|(by, used)| uses[used.view.resource].push(by));
        let mut follows_the_frame = Table::default();
        for resource in work.resources.iter() {
            follows_the_frame.add(match resource.shape().map(|shape| shape.size.base) {
                Some(Base::Frame) => true,
                Some(Base::Like(earlier)) => follows_the_frame[earlier.resource],
                Some(Base::Fixed(size)) => !frame.size_is_assumed && size == frame.size,
                Some(Base::Unknown(_)) | None => false,
            });
        }
        Self { frame, work, uses, follows_the_frame, bytes_moved: OnceCell::new() }
    }

    /// Whether the target in `view` grows with the window.
    pub fn follows_the_frame(&self, view: View) -> bool {
        self.follows_the_frame[view.resource]
    }

    /// The bytes that the whole frame moves of `resources`, among which one may come twice.
    pub fn bytes_of(&self, plan: &Plan, resources: impl IntoIterator<Item = Id<Resource>>) -> u64 {
        let moved = self.bytes_moved.get_or_init(|| plan.bytes_by_resource());
        FxHashSet::from_iter(resources).into_iter().map(|resource| moved[resource]).sum()
    }

    pub fn is_frame_sized(&self, view: View) -> bool {
        self.follows_the_frame(view) && self.work.extent(view).size == self.frame.size
    }

    /// Whether `by` is a fullscreen pass's read of its own pixel.
    pub fn is_per_pixel(&self, by: UseId) -> bool {
        let (work, node) = (self.work, &self.work.nodes[by.node]);
        let has_its_size =
            |view| work.extent(view).equals(work.extent(work.used(by).view)) == Some(true);
        node.kind() == PassKind::Fullscreen
            && work.reads(by).is_some_and(|reads| reads.footprint == Footprint::Pixel)
            && node.attachments().all(|(used, _)| has_its_size(used.view))
    }

    /// The live reads of what the pass `id` writes.
    pub fn readers_of(
        &self,
        plan: &'a Plan,
        id: Id<Node>,
    ) -> impl Iterator<Item = UseId> + use<'a> {
        let versions = plan.work.uses_of(id).flat_map(|(by, _)| plan.flow.made(by));
        let readers = versions.flat_map(|version| version.readers.iter().copied());
        readers
            .filter(|&by| plan.flow.is_live[by.node] && plan.work.used(by).access == Access::Read)
    }

    /// Whether a fullscreen pass lays what `by` reads over another picture of the frame's size.
    pub fn composites(&self, plan: &Plan, by: UseId) -> bool {
        let is_picture = |(other, used): (UseId, &crate::plan::Use)| {
            let is_taken_in = self.is_per_pixel(other)
                || (used.attach().is_some_and(|attach| attach.slot.is_color())
                    && plan.flow.consumed(other).any(|version| version.writer.is_some()));
            is_taken_in
                && used.view.resource != self.work.used(by).view.resource
                && self.is_frame_sized(used.view)
        };
        self.work.nodes[by.node].kind() == PassKind::Fullscreen
            && self.work.uses_of(by.node).any(is_picture)
    }

    /// Where the pass behind `node` was added.
    pub fn site(&self, node: Id<Node>) -> Site {
        self.frame.passes[self.work.nodes[node].pass].site
    }

    /// The name of the declared pass behind `node`.
    pub fn name(&self, node: Id<Node>) -> &str {
        &self.frame.passes[self.work.nodes[node].pass].ty.decl.name
    }

    /// What to call the resource in `by`: its variable, or else its field.
    pub fn noun(&self, by: UseId) -> &str {
        let used = self.work.used(by);
        let variable = self.work.resources[used.view.resource].name;
        variable.unwrap_or(&self.work.nodes[by.node].field(used).name)
    }

    /// Whether code that was not followed may do anything to the resource in `by`.
    pub fn is_unknown(&self, by: UseId) -> bool {
        self.work.lifetime(self.work.used(by).view) == Lifetime::Unknown
    }

    pub fn cost(&self, bytes: u64) -> Cost {
        Cost { bytes, size: self.frame.size, fps: self.frame.settings.fps }
    }

    /// A finding at the place where `node` is added.
    pub fn at_node(&self, lint: Lint, node: Id<Node>, message: impl Into<String>) -> Finding {
        let (id, site) = (self.work.nodes[node].pass, self.site(node));
        Finding {
            site,
            use_site: Some(site),
            passes: vec![id],
            ..Finding::on_pass(lint, &self.frame.passes[id].ty.decl, message)
        }
    }

    /// The same, with the levels that the field behind `by` sets.
    pub fn at_use(&self, lint: Lint, by: UseId, message: impl Into<String>) -> Finding {
        let mut finding = self.at_node(lint, by.node, message);
        let field = self.work.nodes[by.node].field(self.work.used(by));
        finding.set_level = field.levels.get(lint).or(finding.set_level);
        finding
    }

    /// Where the load op of `by` is written.
    pub fn load_site(&self, by: UseId) -> Site {
        let field = self.work.nodes[by.node].field(self.work.used(by));
        field.load.map_or(self.site(by.node), |(_, site)| site)
    }

    /// Where the store op of `by` is written.
    pub fn store_site(&self, by: UseId) -> Site {
        let field = self.work.nodes[by.node].field(self.work.used(by));
        field.store.map_or(self.site(by.node), |(_, site)| site)
    }

    /// The bytes of one trip of the attachment `by`.
    pub fn attachment_bytes(&self, by: UseId) -> u64 {
        let (node, used) = (&self.work.nodes[by.node], self.work.used(by));
        self.work
            .parts(node, used)
            .next()
            .map_or(0, |part| self.work.bytes(part.view(), part.plane))
    }
}
