//! Records a prepared plan's commands.

use std::cell::RefCell;

use smallvec::SmallVec;
use tilewise_lint::Id;
use tilewise_lint::frame::{Arg, Load, Pass, Rect, Resource, Store, View};

use super::bind_groups::BindSet;
use super::pipelines::PipelineHandle;
use super::timer::Stamps;
use super::{Bound, Formats, Object, Region, UserGroups, views};
use crate::callbacks::Callbacks;
use crate::draw::{Misuse, Reachable};
use crate::recording::{Recording, Value};
use crate::{DrawPass, RawPass, Resources, readback};

/// No device has more colour attachments.
pub(super) const MAX_COLORS: usize = 8;

pub(super) struct ReadyStep {
    /// The first pass in it.
    pub pass: Id<Pass>,
    /// Its passes, after the name of its chain. A debug group around them would span command
    /// buffers, which crashes Mesa 22's Vulkan drivers.
    pub label: String,
    pub command: Command,
    pub stamps: Stamps,
    /// What it leaves in memory, if the plan is for a comparison.
    pub results: Vec<StepResult>,
}

/// An image that a step leaves in memory.
#[derive(Clone)]
pub(crate) struct StepResult {
    /// The pass and the field that wrote it, which are the same in every schedule.
    pub writer: (Id<Pass>, usize),
    pub view: View,
    pub step: String,
}

#[expect(clippy::large_enum_variant, reason = "most steps are render passes")]
pub(super) enum Command {
    Render(RenderPass),
    Compute(Shading, Dispatch),
    Raw(Vec<Reachable>),
    Copy((Id<Resource>, Region), (Id<Resource>, Region)),
    Readback((Id<Resource>, Region)),
    ClearBuffer(Id<Resource>),
}

/// Its lists are inline, because wgpu's work on each pass pushes the next out of the cache.
#[derive(Default)]
pub(super) struct RenderPass {
    pub colors: SmallVec<Option<ReadyAttachment>, 1>,
    pub depth: Option<ReadyAttachment>,
    pub stencil: Option<ReadyAttachment>,
    pub formats: Formats,
    pub size: [u32; 2],
    pub draws: SmallVec<Draw, 1>,
}

#[derive(Clone, Copy)]
pub(super) struct ReadyAttachment {
    pub view: usize,
    pub resolve: Option<usize>,
    pub load: Load,
    pub clear: Option<Id<Arg>>,
    /// `None` if it is read-only.
    pub store: Option<Store>,
}

pub(super) struct Draw {
    pub pass: Id<Pass>,
    /// Its debug group, where it shares the render pass.
    pub label: Option<String>,
    /// The pipeline, if the graph builds it.
    pub shading: Option<Shading>,
    /// The resources that the user's `draw` can reach, if there is one.
    pub declared: Option<Vec<Reachable>>,
    pub is_fused: bool,
    pub rect: Option<Rect>,
    /// The argument that holds its stencil reference.
    pub reference: Option<Id<Arg>>,
    /// The blend constant, if its pipeline uses one.
    pub blend_constant: Option<wgpu::Color>,
    pub order: Order,
}

/// When a draw runs. The pixels that a fused mesh leaves uncovered are cheapest to shade after it,
/// where depth still has its clear value. Only 0 and 1 are certain to be the same there and in a draw.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Always,
    /// Before the mesh and everywhere, if depth is cleared to another value.
    Before,
    /// After the mesh, at the depth of the clear.
    Behind,
}

pub(super) struct Shading {
    pub pipeline: PipelineHandle,
    pub binds: SmallVec<(u32, Bind), 1>,
    pub vertices: u32,
}

pub(super) enum Bind {
    Graphs(usize),
    Users(Id<Arg>),
}

pub(super) enum Dispatch {
    /// Over the layers of a target, with these counts across and down, and workgroups this deep.
    Over {
        target: Option<(Id<Resource>, Region)>,
        counts: [u32; 2],
        depth: u32,
    },
    Given(Id<Arg>),
    Indirect(Id<Resource>),
}

impl ReadyAttachment {
    fn operations<V>(&self, clear: V) -> Option<wgpu::Operations<V>> {
        Some(wgpu::Operations {
            load: match self.load {
                Load::Load => wgpu::LoadOp::Load,
                Load::Clear => wgpu::LoadOp::Clear(clear),
                // SAFETY: the planner gives this op only to a draw that is proven to write every
                // pixel without reading any.
                Load::DontCare => {
                    wgpu::LoadOp::DontCare(unsafe { wgpu::LoadOpDontCare::enabled() })
                }
            },
            store: match self.store? {
                Store::Store => wgpu::StoreOp::Store,
                Store::Discard => wgpu::StoreOp::Discard,
            },
        })
    }
}

/// What one frame's commands are recorded from.
pub(super) struct Replay<'r> {
    pub device: &'r wgpu::Device,
    pub recording: &'r Recording,
    pub bound: &'r Bound,
    pub sets: &'r [BindSet],
    pub user_groups: &'r RefCell<UserGroups>,
    pub misuse: &'r Misuse,
    /// Where timestamps go, if the frame is timed.
    pub queries: Option<&'r wgpu::QuerySet>,
}

impl Replay<'_> {
    pub fn step(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        step: &ReadyStep,
        callbacks: &mut Callbacks<'_>,
    ) {
        match &step.command {
            Command::Render(pass) => self.render_pass(encoder, step, pass, callbacks),
            Command::Compute(shading, dispatch) => {
                self.compute_pass(encoder, step, shading, dispatch)
            }
            Command::Raw(declared) => {
                if let Some(record) = callbacks.record(step.pass) {
                    encoder.insert_debug_marker(&step.label);
                    let stamp = |encoder: &mut wgpu::CommandEncoder, query| {
                        if let (Some(set), Some(query)) = (self.queries, query) {
                            encoder.write_timestamp(set, query);
                        }
                    };
                    stamp(encoder, step.stamps.begin);
                    record(&mut RawPass {
                        encoder,
                        resources: self.resources(step.pass, declared),
                    });
                    stamp(encoder, step.stamps.end);
                }
            }
            Command::Copy((source, from), (destination, to)) => {
                match (self.bound.object(*source), self.bound.object(*destination)) {
                    (Object::Texture(source), Object::Texture(destination)) => {
                        views::copy_texture(encoder, (source, from), (destination, to))
                    }
                    _ => encoder.copy_buffer_to_buffer(
                        self.bound.buffer(*source),
                        0,
                        self.bound.buffer(*destination),
                        0,
                        None,
                    ),
                }
            }
            Command::Readback((source, region)) => {
                let delivery = callbacks.take_readback(step.pass);
                match self.bound.object(*source) {
                    Object::Buffer(buffer) => {
                        readback::of_buffer(self.device, encoder, buffer, delivery)
                    }
                    Object::Texture(texture) => {
                        readback::of_texture(self.device, encoder, (texture, region), delivery)
                    }
                }
            }
            Command::ClearBuffer(buffer) => {
                encoder.clear_buffer(self.bound.buffer(*buffer), 0, None)
            }
        }
    }

    fn queries_of(&self, step: &ReadyStep) -> Option<&wgpu::QuerySet> {
        self.queries.filter(|_| step.stamps != Stamps::default())
    }

    fn resources<'s>(&'s self, pass: Id<Pass>, declared: &'s [Reachable]) -> Resources<'s> {
        Resources {
            device: self.device,
            recording: self.recording,
            pass: &self.recording.key.frame.passes[pass],
            bound: self.bound,
            declared,
            groups: self.user_groups,
            misuse: self.misuse,
        }
    }

    fn bind_groups<'s>(
        &'s self,
        shading: &'s Shading,
    ) -> impl Iterator<Item = (u32, &'s wgpu::BindGroup)> {
        shading.binds.iter().filter_map(|(index, bind)| match bind {
            Bind::Graphs(set) => Some((*index, self.sets[*set].group())),
            Bind::Users(arg) => match &self.recording.values[*arg] {
                Value::Group(group) => Some((*index, group)),
                _ => None,
            },
        })
    }

    fn render_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        step: &ReadyStep,
        ready: &RenderPass,
        callbacks: &mut Callbacks<'_>,
    ) {
        let clear = |attachment: &ReadyAttachment| self.recording.clear_value(attachment.clear);
        let mut colors = SmallVec::<_, MAX_COLORS>::new();
        for attachment in &ready.colors {
            colors.push(attachment.as_ref().map(|attachment| wgpu::RenderPassColorAttachment {
                view: self.bound.expect_view(attachment.view),
                depth_slice: None,
                resolve_target: attachment.resolve.map(|view| self.bound.expect_view(view)),
                ops: attachment.operations(clear(attachment).color).unwrap_or_default(),
            }));
        }
        let depth_stencil = ready.depth.or(ready.stencil).map(|attachment| {
            wgpu::RenderPassDepthStencilAttachment {
                view: self.bound.expect_view(attachment.view),
                depth_ops: ready.depth.and_then(|depth| depth.operations(clear(&depth).depth)),
                stencil_ops: ready
                    .stencil
                    .and_then(|stencil| stencil.operations(clear(&stencil).stencil)),
            }
        });
        let descriptor = wgpu::RenderPassDescriptor {
            label: Some(&step.label),
            timestamp_writes: self.queries_of(step).map(|query_set| {
                wgpu::RenderPassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: step.stamps.begin,
                    end_of_pass_write_index: step.stamps.end,
                }
            }),
            color_attachments: &colors,
            depth_stencil_attachment: depth_stencil,
            ..Default::default()
        };
        // `forget_lifetime` copies the pass, which is large. Only the user's code needs it.
        if ready.draws.iter().all(|draw| draw.declared.is_none()) {
            return self.draws(&mut encoder.begin_render_pass(&descriptor), ready, |_, _, _| {});
        }
        let mut pass = encoder.begin_render_pass(&descriptor).forget_lifetime();
        self.draws(&mut pass, ready, |pass, draw, size| {
            if let Some((declared, record)) = draw.declared.as_ref().zip(callbacks.draw(draw.pass))
            {
                record(&mut DrawPass {
                    pass,
                    resources: self.resources(draw.pass, declared),
                    formats: &ready.formats,
                    size,
                    is_fused: draw.is_fused,
                });
            }
        });
    }

    /// Sets the state of each draw, and leaves the user's part of it to `users`.
    fn draws<'e>(
        &self,
        pass: &mut wgpu::RenderPass<'e>,
        ready: &RenderPass,
        mut users: impl FnMut(&mut wgpu::RenderPass<'e>, &Draw, [u32; 2]),
    ) {
        // Whether the last draw may have left state that a render pass of its own would not have.
        let mut is_dirty = false;
        let far = ready
            .depth
            .map(|depth| self.recording.clear_value(depth.clear).depth)
            .filter(|&depth| depth == 0.0 || depth == 1.0);
        let skipped = if far.is_some() { Order::Before } else { Order::Behind };
        for draw in ready.draws.iter().filter(|draw| draw.order != skipped) {
            if let Some(label) = &draw.label {
                pass.push_debug_group(label);
            }
            let Rect { origin: [x, y], size } =
                draw.rect.unwrap_or(Rect { origin: [0, 0], size: ready.size });
            let at_depth = far.filter(|_| draw.order == Order::Behind);
            if is_dirty || draw.rect.is_some() || at_depth.is_some() {
                let [near, far] = at_depth.map_or([0.0, 1.0], |depth| [depth; 2]);
                pass.set_viewport(x as f32, y as f32, size[0] as f32, size[1] as f32, near, far);
                pass.set_scissor_rect(x, y, size[0], size[1]);
            }
            if let Some(constant) =
                draw.blend_constant.or(is_dirty.then_some(wgpu::Color::TRANSPARENT))
            {
                pass.set_blend_constant(constant);
            }
            match draw.reference.map(|arg| &self.recording.values[arg]) {
                Some(&Value::Attachment { reference, .. }) => pass.set_stencil_reference(reference),
                _ if is_dirty => pass.set_stencil_reference(0),
                _ => {}
            }
            is_dirty = draw.declared.is_some()
                || at_depth.is_some()
                || draw.rect.is_some()
                || draw.reference.is_some()
                || draw.blend_constant.is_some();
            if let Some(shading @ Shading { pipeline: PipelineHandle::Render(pipeline), .. }) =
                &draw.shading
            {
                pass.set_pipeline(pipeline);
                self.bind_groups(shading)
                    .for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
                if draw.declared.is_none() {
                    pass.draw(0..shading.vertices, 0..1);
                }
            }
            users(pass, draw, size);
            if draw.label.is_some() {
                pass.pop_debug_group();
            }
        }
    }

    fn compute_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        step: &ReadyStep,
        shading: &Shading,
        dispatch: &Dispatch,
    ) {
        let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor {
            label: Some(&step.label),
            timestamp_writes: self.queries_of(step).map(|query_set| {
                wgpu::ComputePassTimestampWrites {
                    query_set,
                    beginning_of_pass_write_index: step.stamps.begin,
                    end_of_pass_write_index: step.stamps.end,
                }
            }),
        });
        if let PipelineHandle::Compute(pipeline) = &shading.pipeline {
            pass.set_pipeline(pipeline);
        }
        self.bind_groups(shading).for_each(|(index, group)| pass.set_bind_group(index, group, &[]));
        match dispatch {
            Dispatch::Indirect(buffer) => {
                pass.dispatch_workgroups_indirect(self.bound.buffer(*buffer), 0)
            }
            Dispatch::Given(arg) => {
                if let Value::Workgroups([x, y, z]) = self.recording.values[*arg] {
                    pass.dispatch_workgroups(x, y, z);
                }
            }
            Dispatch::Over { target, counts: [x, y], depth } => {
                if let Some((resource, region)) = target
                    && let Object::Texture(texture) = self.bound.object(*resource)
                {
                    let layers = region.extent(texture, region.mips.start).depth_or_array_layers;
                    pass.dispatch_workgroups(*x, *y, layers.div_ceil(*depth));
                }
            }
        }
    }
}
