//! Passes that run as one shader.

use wgpu_types::{AddressMode, TextureFormat};

use super::Obstacle;
use crate::Id;
use crate::frame::{PassKind, Slot};
use crate::plan::{Access, Node, Use, UseId, Work};
use crate::shader::fuse::{self, Fetch, Pixels};

/// Passes that run as one draw. Most groups are one pass.
#[derive(Clone, Debug)]
pub struct Group {
    /// The passes, in order.
    pub nodes: Vec<Id<Node>>,
    /// The reads that take a result of an earlier pass in the group.
    pub links: Vec<Link>,
    /// The attachments of passes before the last, and where they go: colours that are needed after
    /// the group, and a mesh's depth and stencil.
    pub kept: Vec<(Slot, UseId)>,
    /// The pass just before, in the same `g.uber` block, and why it is not in the group.
    pub apart: Option<(Id<Node>, Obstacle)>,
    /// The same, where only `g.optimize()` tried.
    pub declined: Option<(Id<Node>, Obstacle)>,
}

/// A read that never reaches memory.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// The attachment that it stands for.
    pub producer: UseId,
    /// The read.
    pub consumer: UseId,
    /// If the producer runs again for each texel that is read, what lies beyond its edges.
    pub tap: Option<AddressMode>,
    /// How many of those reads one fragment of the group makes.
    pub count: u32,
}

impl Group {
    pub(in crate::plan) fn single(node: Id<Node>) -> Self {
        Self { nodes: vec![node], links: Vec::new(), kept: Vec::new(), apart: None, declined: None }
    }

    /// Its first pass.
    pub fn first(&self) -> Id<Node> {
        self.nodes[0]
    }

    /// The pass whose colour attachments come first.
    pub fn last(&self) -> Id<Node> {
        self.nodes[self.nodes.len() - 1]
    }

    /// Whether it is more than one pass.
    pub fn is_fused(&self) -> bool {
        self.nodes.len() > 1
    }

    /// The mesh that the other passes are fused into, if there is one.
    pub fn mesh(&self, work: &Work) -> Option<Id<Node>> {
        (self.is_fused() && work.nodes[self.first()].kind() == PassKind::Mesh).then(|| self.first())
    }

    /// Its draws: which pixels each is for, and the pass whose geometry and state it has.
    pub fn draws(&self, work: &Work) -> impl Iterator<Item = (Pixels, Id<Node>)> + use<> {
        let mesh = self.mesh(work);
        let uncovered = mesh.map(|_| (Pixels::Uncovered, self.last()));
        uncovered.into_iter().chain([(Pixels::Drawn, mesh.unwrap_or(self.last()))])
    }

    /// The fullscreen pass whose vertices the others are drawn with. Other vertices give varyings
    /// that differ in their last bits, so it is one that could show that, if there is one.
    pub fn screen(&self, work: &Work) -> Id<Node> {
        let is_tested =
            work.nodes[self.last()].attachments().any(|(_, attach)| !attach.slot.is_color());
        let differs = self.nodes.iter().any(|&node| !work.share_vertices(node, self.last()));
        let minds = |&node: &Id<Node>| self.taps_of(node).is_none() && !work.is_repeatable(node);
        let mut nodes = self
            .nodes
            .iter()
            .copied()
            .filter(|_| differs && !is_tested && self.mesh(work).is_none());
        nodes.rfind(minds).unwrap_or(self.last())
    }

    /// How often `node` runs for one fragment, if taps run it.
    pub(super) fn taps_of(&self, node: Id<Node>) -> Option<u32> {
        let taps =
            self.links.iter().filter(|link| link.producer.node == node && link.tap.is_some());
        taps.map(|link| link.count).reduce(u32::saturating_add)
    }

    /// The attachments of its draw.
    pub fn attachments<'a>(&'a self, work: &'a Work) -> impl Iterator<Item = (Slot, UseId)> + 'a {
        let own =
            work.uses_of(self.last()).filter_map(|(id, used)| Some((used.attach()?.slot, id)));
        own.chain(self.kept.iter().copied())
    }

    /// The uses that still touch a real resource.
    pub fn real_uses<'a>(&'a self, work: &'a Work) -> impl Iterator<Item = (UseId, &'a Use)> + 'a {
        let uses = self.nodes.iter().flat_map(|&node| work.uses_of(node));
        uses.filter(|&(id, used)| match used.access {
            Access::Attach(_) => {
                id.node == self.last() || self.kept.iter().any(|&(_, kept)| kept == id)
            }
            _ => !self.links.iter().any(|link| link.consumer == id),
        })
    }

    /// What stands for each output of the stage `node`: its colour fields in order, and then a
    /// mesh's depth. A field may hold `None`.
    pub fn outputs(&self, work: &Work, node: Id<Node>) -> Vec<Option<UseId>> {
        let at = |slot| {
            let mut uses = work.uses_of(node);
            uses.find(|(_, used)| used.attach().is_some_and(|a| a.slot == slot)).map(|(by, _)| by)
        };
        let colors =
            (0..).zip(work.nodes[node].ty.decl.colors()).map(|(index, _)| at(Slot::Color(index)));
        colors.chain(at(Slot::Depth).filter(|_| self.mesh(work) == Some(node)).map(Some)).collect()
    }

    /// The stages of its fused shader. `None` if a shader is unknown.
    pub fn stages<'a>(&self, work: &'a Work) -> Option<Vec<fuse::Stage<'a>>> {
        let output = |by: Option<UseId>| {
            let slot = self.attachments(work).find(|&(_, attached)| Some(attached) == by);
            let is_depth = matches!(slot, Some((Slot::Depth, _)));
            // Only a plan from source lacks formats, and its shader is only for show.
            let assumed =
                if is_depth { TextureFormat::Depth32Float } else { TextureFormat::Rgba8Unorm };
            let of_mesh = by.filter(|by| self.mesh(work) == Some(by.node));
            fuse::Output {
                clears_to_zero: of_mesh.and_then(|by| work.used(by).attach()).is_some_and(
                    |attach| attach.slot.is_color() && attach.stated_clear().is_none(),
                ),
                format: by.and_then(|by| work.format(work.used(by).view)).unwrap_or(assumed),
                attachment: match slot {
                    Some((Slot::Color(location), _)) => Some(location),
                    _ => None,
                },
            }
        };
        let screen = self.screen(work);
        let stage = |&id: &Id<Node>| {
            let node = &work.nodes[id];
            let input = |link: &Link| {
                let outputs = self.outputs(work, link.producer.node);
                Some(fuse::Input {
                    texture: node.ty.interface.variable_of(work.used(link.consumer).field)?,
                    stage: self.nodes.iter().position(|&n| n == link.producer.node)?,
                    location: outputs.iter().position(|&by| by == Some(link.producer))? as u32,
                    fetch: link.tap.map_or(Fetch::Pixel, Fetch::Tap),
                })
            };
            let links = self.links.iter().filter(|link| link.consumer.node == id);
            Some(fuse::Stage {
                name: node.name(),
                program: node.ty.program.as_ref()?,
                inputs: links.filter_map(input).collect(),
                outputs: self.outputs(work, id).into_iter().map(output).collect(),
                gives_vertices: id == screen,
                free_group: node.ty.free_group(),
            })
        };
        self.nodes.iter().map(stage).collect()
    }
}
