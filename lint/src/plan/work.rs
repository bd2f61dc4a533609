//! A frame as the planner rewrites it: each pass with what it does to each resource.

use std::ops::Range;

use naga::{ImageClass, ScalarKind};
use wgpu_types::{TextureFormat, TextureUsages};

use super::{Access, Attach, Node, Part, Plane, Use, UseId};
use crate::frame::{
    Arg, Extent, Field, Frame, Lifetime, Origin, PassKind, Resource, Role, Shape, Slot, View,
};
use crate::shader::analysis::{Coverage, TextureReads};
use crate::{Id, Table, cost};

/// The sample count that costs assume where it is a setting.
const ASSUMED_SAMPLES: u32 = 4;

/// The passes to run and the resources that they need.
#[derive(Clone, Debug, Default)]
pub struct Work {
    /// Who begins the render passes.
    pub origin: Origin,
    /// The frame's resources under their own handles, then those that the planner added.
    pub resources: Table<Resource>,
    /// The size of each.
    pub extents: Table<Resource, Extent>,
    /// The passes, in order.
    pub nodes: Table<Node>,
}

impl Work {
    /// The frame as it is written, a node for each pass.
    pub(crate) fn declared(frame: &Frame) -> Self {
        let mut work = Self {
            origin: frame.origin,
            resources: frame.resources.clone(),
            extents: frame.extents(),
            nodes: Table::default(),
        };
        for (id, pass) in frame.passes.entries() {
            let decl = &pass.ty.decl;
            let used = |(index, field): (usize, &Field)| {
                let Arg::View(view) = frame.args[pass.arg(index)] else {
                    return None;
                };
                let access = match (&field.role, decl.slot(index)) {
                    (role, Some(slot)) => Access::Attach(Attach {
                        load: field.load.map(|(load, _)| load),
                        store: field.store.map(|(store, _)| store),
                        clear: Some(pass.arg(index)),
                        read_only: field.is_read_only || *role == Role::Depth { read_only: true },
                        ..Attach::inferred(slot)
                    }),
                    (&Role::Resolve { color }, _)
                        if let Some(Slot::Color(at)) = decl.slot(color) =>
                    {
                        Access::Resolve(at)
                    }
                    (Role::Write, _) if field.load.is_some() => Access::Overwrite,
                    (Role::Write, _) => Access::Write,
                    _ => Access::Read,
                };
                Some(Use { field: index, view, access })
            };
            work.nodes.add(Node {
                ty: pass.ty.clone(),
                pass: id,
                first_arg: pass.first_arg,
                is_added: false,
                uses: decl.fields.iter().enumerate().filter_map(used).collect(),
            });
        }
        work
    }

    /// The same work, with its nodes in another `order`.
    pub(super) fn in_order(&self, order: &[Id<Node>]) -> Self {
        Self {
            origin: self.origin,
            resources: self.resources.clone(),
            extents: self.extents.clone(),
            nodes: order.iter().map(|&id| self.nodes[id].clone()).collect(),
        }
    }

    /// Adds a resource that lives within the frame, shaped as `like` is.
    pub(super) fn add_twin(&mut self, like: Id<Resource>) -> Id<Resource> {
        self.extents.add(self.extents[like]);
        let twin = Resource {
            lifetime: Lifetime::Frame,
            usage: None,
            created: None,
            ..self.resources[like].clone()
        };
        self.resources.add(twin)
    }

    /// The use that `id` names.
    pub fn used(&self, id: UseId) -> &Use {
        &self.nodes[id.node].uses[id.index]
    }

    /// The uses of `node`, with their names.
    pub fn uses_of(&self, node: Id<Node>) -> impl Iterator<Item = (UseId, &Use)> {
        let uses = self.nodes[node].uses.iter().enumerate();
        uses.map(move |(index, used)| (UseId { node, index }, used))
    }

    /// Every use, in order.
    pub fn uses(&self) -> impl Iterator<Item = (UseId, &Use)> {
        self.nodes.ids().flat_map(|node| self.uses_of(node))
    }

    /// The shape of the target in `view`. A buffer counts as a plain target of unknown format.
    pub fn shape(&self, view: View) -> Shape {
        let shape = self.resources[view.resource].shape().copied().unwrap_or(Shape::new(None));
        let extent = self.extents[view.resource];
        Shape {
            format: view.format.or(shape.format),
            // A small window leaves room for fewer mips than were asked for.
            mips: shape.mips.min(if extent.basis.is_some() {
                u32::BITS
            } else {
                extent.max_mips()
            }),
            // More are a fault, but a target that has escaped is planned even so.
            layers: shape.layers.min(Shape::MAX_LAYERS),
            ..shape
        }
    }

    /// The format that `view` is seen in, if it is known.
    pub fn format(&self, view: View) -> Option<TextureFormat> {
        self.shape(view).format
    }

    /// The size of the mip in `view`.
    pub fn extent(&self, view: View) -> Extent {
        view.mip_extent(self.extents[view.resource])
    }

    /// When the resource in `view` has contents.
    pub fn lifetime(&self, view: View) -> Lifetime {
        self.resources[view.resource].lifetime
    }

    /// The planes that the resource in `view` has, or may have.
    pub fn planes(&self, view: View) -> &'static [Plane] {
        match self.resources[view.resource].shape().map(|shape| shape.format) {
            Some(Some(TextureFormat::Stencil8)) => &[Plane::Stencil],
            Some(Some(format)) if format.has_stencil_aspect() => &[Plane::Main, Plane::Stencil],
            Some(None) if self.lifetime(view) != Lifetime::Output => &[Plane::Main, Plane::Stencil],
            _ => &[Plane::Main],
        }
    }

    /// The mips and layers that `node` reaches through `used`.
    pub fn ranges(&self, node: &Node, used: &Use) -> (Range<u32>, Range<u32>) {
        let shape = self.shape(used.view);
        let is_storage = node.binds_as_storage(used);
        let is_drawn_to = used.is_drawn_to();
        let one_mip = is_drawn_to
            || is_storage
            || used.view.rect.is_some()
            || node.kind() == PassKind::Readback;
        let pick = |chosen: Option<u32>, one: bool, all: u32| match chosen {
            Some(index) => index..index.saturating_add(1),
            None => 0..if one { 1 } else { all },
        };
        (pick(used.view.mip, one_mip, shape.mips), pick(used.view.layer, is_drawn_to, shape.layers))
    }

    /// The planes that `node` reaches through `used`.
    pub fn planes_used(&self, node: &Node, used: &Use) -> &'static [Plane] {
        let planes = self.planes(used.view);
        let is_sampled =
            used.access == Access::Read && !matches!(node.kind(), PassKind::Copy | PassKind::Raw);
        let wants_stencil = matches!(node.texture_type(used), Some(ty) if matches!(ty.class, ImageClass::Sampled { kind: ScalarKind::Uint, .. }));
        match used.access {
            Access::Attach(attach) if attach.slot == Slot::Stencil => &[Plane::Stencil],
            Access::Attach(_) | Access::Resolve(_) => &[Plane::Main],
            _ if !is_sampled || planes.len() == 1 => planes,
            _ if !wants_stencil => &[Plane::Main],
            _ if self.format(used.view).is_some() => &[Plane::Stencil],
            _ => planes,
        }
    }

    /// The parts that `node` reaches through `used`.
    pub fn parts(&self, node: &Node, used: &Use) -> impl Iterator<Item = Part> + use<> {
        let (mips, layers) = self.ranges(node, used);
        let (resource, planes) = (used.view.resource, self.planes_used(node, used));
        let images = mips.flat_map(move |mip| layers.clone().map(move |layer| (mip, layer)));
        images.flat_map(move |(mip, layer)| {
            planes.iter().map(move |&plane| Part { resource, mip, layer, plane })
        })
    }

    /// Whether two uses reach the same mip and layer of one resource.
    pub fn overlap(&self, a: (&Node, &Use), b: (&Node, &Use)) -> bool {
        let meet = |a: Range<u32>, b: Range<u32>| a.start < b.end && b.start < a.end;
        a.1.view.resource == b.1.view.resource && {
            let (a, b) = (self.ranges(a.0, a.1), self.ranges(b.0, b.1));
            meet(a.0, b.0) && meet(a.1, b.1)
        }
    }

    /// The bytes in one plane of the mip and layer in `view`. Buffers are not render-target traffic.
    pub fn bytes(&self, view: View, plane: Plane) -> u64 {
        let Some(shape) = self.resources[view.resource].shape() else {
            return 0;
        };
        // A shape that is unknown as a whole, as an import's is, says nothing of multisampling.
        let is_unknown = matches!(shape.size.base, crate::frame::Base::Unknown(_));
        let samples = shape.samples.unwrap_or(if is_unknown { 1 } else { ASSUMED_SAMPLES });
        let per_pixel = u64::from(samples) * cost::sample_bytes(shape.format, plane);
        self.extent(view).pixels().saturating_mul(per_pixel)
    }

    /// What the analysis proves about the read `by`. `None` if the shader reads no texel of it,
    /// or there is no shader.
    pub fn reads(&self, by: UseId) -> Option<&TextureReads> {
        let ty = &self.nodes[by.node].ty;
        let variable = ty.interface.variable_of(self.used(by).field)?;
        ty.program.as_ref()?.analysis.reads(variable)
    }

    /// Whether two fullscreen passes draw the same triangles.
    pub(super) fn share_vertices(&self, a: Id<Node>, b: Id<Node>) -> bool {
        let corners =
            |node: Id<Node>| match &self.nodes[node].ty.program.as_ref()?.analysis.coverage {
                Coverage::Full(screen) => Some((screen.draw, &screen.positions)),
                _ => None,
            };
        corners(a) == corners(b)
    }

    /// Whether the read `by` has the size of what its pass draws, as its footprint assumes.
    pub(super) fn is_read_at_size(&self, by: UseId) -> bool {
        let mut targets = self.nodes[by.node].attachments();
        targets.all(|(target, _)| {
            self.extent(target.view).equals(self.extent(self.used(by).view)) != Some(false)
        })
    }

    /// Whether a fullscreen pass gives the same result if its varyings differ in their last bits.
    /// In a texture of another size, `uv` can lie on the border between two texels.
    pub(super) fn is_repeatable(&self, node: Id<Node>) -> bool {
        let is_on_borders = |(by, _)| {
            self.reads(by).is_some_and(|reads| reads.is_whole) && !self.is_read_at_size(by)
        };
        self.nodes[node].ty.is_repeatable() && !self.uses_of(node).any(is_on_borders)
    }

    /// The usage that a texture needs for `used`.
    pub fn texture_usage(&self, node: &Node, used: &Use) -> TextureUsages {
        let is_storage = node.binds_as_storage(used);
        match (used.access, node.kind()) {
            (Access::Attach(_) | Access::Resolve(_), _) => TextureUsages::RENDER_ATTACHMENT,
            (Access::Read, PassKind::Copy | PassKind::Readback) => TextureUsages::COPY_SRC,
            (_, PassKind::Copy) => TextureUsages::COPY_DST,
            _ if node.leaves_unbound(used) => TextureUsages::empty(),
            (Access::Read, _) if !is_storage => TextureUsages::TEXTURE_BINDING,
            (_, PassKind::Raw) => TextureUsages::empty(),
            _ => TextureUsages::STORAGE_BINDING,
        }
    }
}
