//! Follows the commands of render passes, bundles and compute passes to what they bind.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::objects::{Group, Objects};
use super::records::Place;
use super::schema::{Address, Call};
use super::shaders::{Pipeline, Shaders};
use super::work::{Binding, How, Op, Piece, Span, Use};
use crate::frame::PassKind;

/// What some draws, or one dispatch, reach.
#[derive(Default)]
pub(super) struct Drawn {
    /// Each with its place in the bind groups, if it has one, and whether it may be written.
    bound: Vec<(Piece, Option<Binding>, bool)>,
    seen: FxHashSet<(u64, Span, Option<Binding>, bool)>,
    /// The pipeline of the first draw.
    pub pipeline: Option<Rc<Pipeline>>,
    draws: usize,
    /// How many vertices the last draw has, if it is a plain one from the first vertex.
    vertices: Option<u32>,
    /// The viewports and scissor rectangles.
    rects: Vec<[f64; 4]>,
    /// They name something that the trace did not make.
    pub is_unknown: bool,
}

impl Drawn {
    fn add(&mut self, piece: &Piece, binding: Option<Binding>, is_written: bool) {
        if self.seen.insert((piece.object.serial, piece.span, binding, is_written)) {
            self.bound.push((piece.clone(), binding, is_written));
        }
    }

    fn add_buffer(&mut self, objects: &Objects, buffer: Option<Address>) {
        if let Some(buffer) = buffer.and_then(|buffer| objects.buffers.get(&buffer)) {
            self.add(&Piece::whole(&buffer.object), None, false);
        }
    }

    /// The uses in a pass whose shaders are not followed. Materials are left out, so that frames
    /// which draw different things are still the same frame.
    fn uses(&self) -> impl Iterator<Item = Use> {
        let mut seen = FxHashSet::default();
        let mut bound = Vec::from_iter(self.bound.iter().filter(|(piece, _, is_written)| {
            !piece.is_material() && seen.insert((piece.object.serial, piece.span, *is_written))
        }));
        bound.sort_by_key(|(piece, ..)| piece.object.serial);
        bound.into_iter().map(|(piece, _, is_written)| {
            Use::new(piece.clone(), if *is_written { How::Write } else { How::Read })
        })
    }

    /// Completes the render pass `op`, which has its attachments.
    pub fn fill(&self, op: &mut Op, shaders: &Shaders) {
        op.has_effects |= self.bound.iter().any(|(.., is_written)| *is_written);
        let [width, height] = op.uses[0].piece.size().map(f64::from);
        let is_color = |used: &&Use| matches!(used.how, How::Attach(slot, _) if slot.is_color());
        let colors = op.uses.iter().filter(is_color).count();
        let is_plain = self.draws == 1
            && !op.has_effects
            && self.rects.iter().all(|&rect| rect == [0.0, 0.0, width, height])
            && op.uses.iter().all(|used| is_color(&used) || matches!(used.how, How::Resolve));
        op.screen = (self.pipeline.as_ref().zip(self.vertices).filter(|_| is_plain))
            .and_then(|(pipeline, vertices)| shaders.screen(pipeline, vertices))
            .filter(|screen| screen.colors.len() == colors);
        if op.screen.is_none() {
            return op.uses.extend(self.uses());
        }
        op.kind = PassKind::Fullscreen;
        let read = |(piece, binding, _): &(Piece, _, _)| Use {
            piece: piece.clone(),
            how: How::Read,
            binding: *binding,
        };
        op.uses.extend(self.bound.iter().map(read));
    }
}

/// The state that commands set.
pub(super) struct Encoder<'a> {
    objects: &'a Objects,
    shaders: &'a Shaders,
    pipeline: Option<&'a Rc<Pipeline>>,
    groups: BTreeMap<u32, &'a Rc<Group>>,
    /// The pairs of pipeline and group that `drawn` has taken in.
    taken: FxHashSet<(*const Pipeline, u32, *const Group)>,
    drawn: Drawn,
}

impl<'a> Encoder<'a> {
    pub fn new(objects: &'a Objects, shaders: &'a Shaders) -> Self {
        let (groups, taken, drawn) = Default::default();
        Self { objects, shaders, pipeline: None, groups, taken, drawn }
    }

    /// Follows a render pass or a bundle.
    pub fn draws(mut self, calls: &[Call]) -> Drawn {
        calls.iter().for_each(|call| _ = self.call(call));
        self.drawn
    }

    /// Follows a compute pass, to an op for each dispatch.
    pub fn dispatches(mut self, calls: &[Call], label: Option<&str>, place: Place) -> Vec<Op> {
        let mut ops = Vec::new();
        for call in calls {
            if !self.call(call) {
                continue;
            }
            let drawn = std::mem::take(&mut self.drawn);
            self.taken.clear();
            let name = label.or(self.pipeline.and_then(|pipeline| pipeline.label.as_deref()));
            let uses = Vec::from_iter(drawn.uses());
            let has_textures = uses.iter().any(|used| used.piece.object.texture.is_some());
            let kind = if has_textures { PassKind::Compute } else { PassKind::Raw };
            let op = Op::new(name.unwrap_or("compute pass"), kind, place, uses);
            ops.push(if drawn.is_unknown {
                Op::unknown(place)
            } else {
                Op { has_effects: true, ..op }
            });
        }
        ops
    }

    /// Whether `call` runs shaders.
    fn call(&mut self, call: &Call) -> bool {
        let (objects, drawn) = (self.objects, &mut self.drawn);
        let mut vertices = None;
        match *call {
            Call::Draw { vertex_count, instance_count: 1, first_vertex: 0, first_instance: 0 } => {
                vertices = Some(vertex_count)
            }
            Call::Draw { .. } | Call::DrawIndexed {} | Call::Dispatch(_) => {}
            Call::DrawIndirect { buffer } => drawn.add_buffer(objects, Some(buffer)),
            Call::MultiDrawIndirectCount { buffer, count_buffer } => {
                drawn.add_buffer(objects, Some(buffer));
                drawn.add_buffer(objects, Some(count_buffer));
            }
            _ => {
                self.set(call);
                return false;
            }
        }
        (drawn.draws, drawn.vertices) = (drawn.draws + 1, vertices);
        let Some(pipeline) = self.pipeline else {
            drawn.is_unknown = true;
            return true;
        };
        drawn.pipeline.get_or_insert_with(|| pipeline.clone());
        for (&index, group) in &self.groups {
            if !self.taken.insert((Rc::as_ptr(pipeline), index, Rc::as_ptr(group))) {
                continue;
            }
            drawn.is_unknown |= group.is_unknown;
            for entry in &group.entries {
                let binding = (index, entry.binding);
                let is_written = entry.is_storage && self.shaders.may_write(pipeline, binding);
                drawn.add(&entry.piece, Some(binding), is_written);
            }
        }
        true
    }

    fn set(&mut self, call: &Call) {
        let (objects, drawn) = (self.objects, &mut self.drawn);
        match call {
            Call::SetPipeline(id) => self.pipeline = objects.pipelines.get(id),
            Call::SetBindGroup { index, bind_group } => {
                self.groups.remove(index);
                match bind_group.map(|id| objects.groups.get(&id)) {
                    Some(Some(group)) => _ = self.groups.insert(*index, group),
                    Some(None) => drawn.is_unknown = true,
                    None => {}
                }
            }
            Call::SetIndexBuffer { buffer } => drawn.add_buffer(objects, Some(*buffer)),
            Call::SetVertexBuffer { buffer } => drawn.add_buffer(objects, buffer.get()),
            // A fullscreen pass has one draw, so only what comes before the first matters.
            Call::SetViewport { rect } | Call::SetScissor(rect) if drawn.draws == 0 => {
                drawn.rects.push([rect.x, rect.y, rect.w, rect.h])
            }
            Call::ExecuteBundle(id) => {
                // A bundle starts and leaves with nothing bound.
                (self.pipeline, self.groups) = Default::default();
                let Some(bundle) = objects.bundles.get(id) else {
                    return drawn.is_unknown = true;
                };
                for (piece, binding, is_written) in &bundle.bound {
                    drawn.add(piece, *binding, *is_written);
                }
                drawn.pipeline = drawn.pipeline.take().or(bundle.pipeline.clone());
                (drawn.draws, drawn.vertices) = (drawn.draws + bundle.draws, bundle.vertices);
                drawn.is_unknown |= bundle.is_unknown;
            }
            _ => {}
        }
    }
}
