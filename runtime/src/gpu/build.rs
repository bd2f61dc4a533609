//! Makes the pipelines, views and commands of a plan.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tilewise_lint::Id;
use tilewise_lint::frame::Load;
use tilewise_lint::frame::{Arg, Holds, PassKind, Resource, Role, Slot, View};
use tilewise_lint::plan::{Access, Attach, Group, Node, Plan, Plane, Step, Use, UseId, Work};
use tilewise_lint::shader::fuse::Pixels;

use super::bind_groups::{BindSet, Entry};
use super::replay::{Command, Dispatch, Draw, Order, ReadyAttachment, RenderPass};
use super::uniforms::Uniforms;
use super::views::{Region, ViewSpec};
use super::{Formats, Gpu};
use crate::Error;
use crate::draw::Reachable;
use crate::recording::Key;

/// A view that a plan needs, and the first use that needs it.
pub(super) struct ViewSlot {
    pub resource: Id<Resource>,
    pub spec: ViewSpec,
    pub node: Id<Node>,
    /// Some use may put it in a bind group.
    pub is_bindable: bool,
}

pub(super) struct Builder<'b> {
    pub gpu: &'b mut Gpu,
    pub key: &'b Key,
    pub plan: &'b Plan,
    pub uniforms: Uniforms,
    pub views: Vec<ViewSlot>,
    pub sets: Vec<BindSet>,
    /// The fused shaders since these were last taken.
    pub fused: Vec<Arc<str>>,
    view_slots: FxHashMap<(Id<Resource>, ViewSpec), usize>,
    pub set_slots: FxHashMap<(wgpu::BindGroupLayout, Vec<(u32, Entry)>), usize>,
}

impl<'b> Builder<'b> {
    pub fn new(gpu: &'b mut Gpu, key: &'b Key, plan: &'b Plan) -> Self {
        Self {
            gpu,
            key,
            plan,
            uniforms: Uniforms::default(),
            views: Vec::new(),
            sets: Vec::new(),
            fused: Vec::new(),
            view_slots: FxHashMap::default(),
            set_slots: FxHashMap::default(),
        }
    }

    pub fn command(&mut self, step: &Step) -> Result<Command, Error> {
        let (work, id) = (&self.plan.work, step.first());
        let node = &work.nodes[id];
        let region = |index: usize| self.region(node, &node.uses[index]);
        Ok(match node.kind() {
            _ if step.is_raster(work) => Command::Render(self.render_pass(step)?),
            PassKind::Compute => Command::Compute(
                self.shading(
                    &step.groups[0],
                    (Pixels::Drawn, id, Order::Always),
                    Formats::default(),
                )?,
                self.dispatch(id),
            ),
            PassKind::Raw => Command::Raw(self.declared(id)),
            PassKind::Copy => Command::Copy(region(0), region(1)),
            PassKind::Readback => Command::Readback(region(0)),
            _ => Command::ClearBuffer(node.uses[0].view.resource),
        })
    }

    fn render_pass(&mut self, step: &Step) -> Result<RenderPass, Error> {
        let work = &self.plan.work;
        let mut pass = RenderPass {
            size: work.extent(step.attachments[0].view).size,
            formats: Formats {
                samples: work.shape(step.attachments[0].view).samples.unwrap_or(1),
                ..Formats::default()
            },
            ..RenderPass::default()
        };
        for attachment in &step.attachments {
            let resolved = work.uses_of(step.last()).find(|(_, used)| matches!(used.access, Access::Resolve(at) if Slot::Color(at) == attachment.slot));
            let ready = Some(ReadyAttachment {
                view: self.view(attachment.first),
                resolve: resolved
                    .filter(|_| attachment.resolve.is_some())
                    .map(|(by, _)| self.view(by)),
                load: attachment.load.op(),
                clear: attachment.clear,
                store: attachment.store.op(),
            });
            let format = work.format(attachment.view);
            match attachment.slot {
                Slot::Color(location) => {
                    pass.colors.resize(location as usize, None);
                    pass.colors.push(ready);
                    pass.formats.colors.resize(location as usize, None);
                    pass.formats.colors.push(format);
                }
                Slot::Depth => (pass.depth, pass.formats.depth_stencil) = (ready, format),
                Slot::Stencil => (pass.stencil, pass.formats.depth_stencil) = (ready, format),
            }
        }
        let draws = step.groups.iter().flat_map(|group| {
            ordered_draws(work, group).into_iter().map(move |draw| (group, draw))
        });
        for (group, (pixels, id, order)) in draws {
            let node = &work.nodes[id];
            if node.kind() == PassKind::Clear {
                continue;
            }
            let stencil = node.ty.decl.fields.iter().position(|field| field.role == Role::Stencil);
            let uses_constant = |role: &Role| matches!(role, Role::Color(color) if color.blend.color.uses_constant() || color.blend.alpha.uses_constant());
            pass.draws.push(Draw {
                pass: node.pass,
                label: (step.groups.len() > 1).then(|| {
                    Vec::from_iter(group.nodes.iter().map(|&node| work.nodes[node].name()))
                        .join(" + ")
                }),
                shading: node
                    .ty
                    .program
                    .as_ref()
                    .map(|_| self.shading(group, (pixels, id, order), pass.formats.clone()))
                    .transpose()?,
                declared: node.kind().is_drawn_by_user().then(|| self.declared(id)),
                is_fused: group.is_fused(),
                order,
                rect: node.rect(),
                reference: stencil.map(|field| node.arg(field)),
                blend_constant: node
                    .ty
                    .has(uses_constant)
                    .then_some(node.ty.decl.state.blend_constant),
            });
        }
        Ok(pass)
    }

    fn region(&self, node: &Node, used: &Use) -> (Id<Resource>, Region) {
        let (mips, layers) = self.plan.work.ranges(node, used);
        (used.view.resource, Region { mips, layers, rect: used.view.rect })
    }

    fn first_target_written<'n>(&self, node: &'n Node) -> Option<&'n Use> {
        let is_target =
            |used: &Use| self.plan.work.resources[used.view.resource].holds() == Holds::Target;
        node.uses.iter().find(|used| used.writes() && is_target(used))
    }

    /// The size of what the pass `id` draws to, or else of the first target that it writes.
    pub fn size(&self, id: Id<Node>) -> [u32; 2] {
        let (work, node) = (&self.plan.work, &self.plan.work.nodes[id]);
        let written = self.first_target_written(node);
        let target = node.attachments().map(|(used, _)| used).next().or(written);
        target.map_or([1, 1], |used| used.view.extent(work.extents[used.view.resource]).size)
    }

    fn dispatch(&self, id: Id<Node>) -> Dispatch {
        let node = &self.plan.work.nodes[id];
        if let Some(field) =
            node.ty.decl.fields.iter().position(|field| field.role == Role::Dispatch)
        {
            let indirect = node.uses.iter().find(|used| used.field == field);
            return indirect.map_or(Dispatch::Given(node.arg(field)), |used| {
                Dispatch::Indirect(used.view.resource)
            });
        }
        let entry = node
            .ty
            .program
            .as_ref()
            .and_then(|program| Some(&program.shader.module.entry_points[program.compute?]));
        let [x, y, z] = entry.map_or([1; 3], |entry| entry.workgroup_size);
        let [width, height] = self.size(id);
        let written = self.first_target_written(node);
        Dispatch::Over {
            target: written.map(|used| self.region(node, used)),
            counts: [width.div_ceil(x), height.div_ceil(y)],
            depth: z,
        }
    }

    /// What the user's code in the pass `id` may ask for. Reads come first, so that a target that
    /// is read in place gives its old contents.
    fn declared(&mut self, id: Id<Node>) -> Vec<Reachable> {
        let (work, node) = (&self.plan.work, &self.plan.work.nodes[id]);
        let is_reachable = |used: &Use| !used.is_drawn_to() || node.kind() == PassKind::Raw;
        let mut uses: Vec<_> = work.uses_of(id).filter(|(_, used)| is_reachable(used)).collect();
        uses.sort_by_key(|(_, used)| {
            (used.access != Access::Read) != (node.kind() == PassKind::Raw)
        });
        let describe = |(by, used): (UseId, &Use)| {
            let Arg::View(declared) = self.key.frame.args[node.arg(used.field)] else {
                return None;
            };
            let has_view = work.resources[used.view.resource].holds() == Holds::Target
                && !node.leaves_unbound(used);
            Some(Reachable {
                declared,
                resource: used.view.resource,
                view: has_view.then(|| self.view(by)),
            })
        };
        uses.into_iter().filter_map(describe).collect()
    }

    /// The slot of the view that `by` needs.
    pub fn view(&mut self, by: UseId) -> usize {
        use wgpu::{TextureAspect, TextureDimension, TextureViewDimension};
        let work = &self.plan.work;
        let (node, used) = (&work.nodes[by.node], work.used(by));
        let (shape, (mips, layers)) = (work.shape(used.view), work.ranges(node, used));
        let is_one_aspect = used.access == Access::Read && work.planes(used.view).len() > 1;
        let own_format = work.format(View::whole(used.view.resource));
        let spec = ViewSpec {
            dimension: node.texture_type(used).map(|ty| ty.dimension).unwrap_or(
                match shape.dimension {
                    TextureDimension::D1 => TextureViewDimension::D1,
                    TextureDimension::D2 if layers.len() == 1 => TextureViewDimension::D2,
                    TextureDimension::D2 => TextureViewDimension::D2Array,
                    TextureDimension::D3 => TextureViewDimension::D3,
                },
            ),
            aspect: match work.planes_used(node, used)[0] {
                _ if !is_one_aspect => TextureAspect::All,
                Plane::Main => TextureAspect::DepthOnly,
                Plane::Stencil => TextureAspect::StencilOnly,
            },
            reinterpreted: shape
                .format
                .filter(|_| shape.format != own_format)
                .map(|format| (format, work.texture_usage(node, used))),
            mips,
            layers,
        };
        let slot = *self.view_slots.entry((used.view.resource, spec)).or_insert_with_key(
            |(resource, spec)| {
                self.views.push(ViewSlot {
                    resource: *resource,
                    spec: spec.clone(),
                    node: by.node,
                    is_bindable: false,
                });
                self.views.len() - 1
            },
        );
        self.views[slot].is_bindable |= !used.is_drawn_to();
        slot
    }
}

fn ordered_draws(work: &Work, group: &Group) -> Vec<(Pixels, Id<Node>, Order)> {
    let mut draws =
        Vec::from_iter(group.draws(work).map(|(pixels, id)| (pixels, id, Order::Always)));
    if let [(pixels, last, order), (_, mesh, _)] = &mut draws[..]
        && marks_what_it_covers(&work.nodes[*mesh])
        && work.nodes[*last]
            .attachments()
            .all(|(used, attach)| attach.slot.is_color() && used.view.rect.is_none())
    {
        *order = Order::Before;
        let behind = (*pixels, *last, Order::Behind);
        draws.push(behind);
    }
    draws
}

/// Whether each fragment that `mesh` draws leaves a depth other than the one that it clears to.
fn marks_what_it_covers(mesh: &Node) -> bool {
    use wgpu::CompareFunction::{Greater, Less};
    let state = &mesh.ty.decl.state;
    let clears = |(_, attach): (_, &Attach)| {
        attach.slot == Slot::Depth && attach.load == Some(Load::Clear) && !attach.read_only
    };
    mesh.attachments().any(clears)
        && state.depth_write
        && matches!(state.depth_compare, Less | Greater)
}
