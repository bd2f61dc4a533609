//! Texture reads and queries.

use naga::{
    Expression, Handle, ImageClass, ImageDimension, ImageQuery, SampleLevel, ShaderStage, Span,
    TypeInner,
};

use super::memory::State;
use super::{Followed, Frame, GaveUp, Interpreter, Mode};
use crate::shader::analysis::domain::{Axis, Monomial, Number, Scalar, Sizes, Texels, Value};
use crate::shader::analysis::footprint::{Access, Level, Read, Verdict};

/// The texture that an expression names.
struct Texture {
    slot: usize,
    /// It is one plain 2D image, so it can line up with the target.
    flat: bool,
}

impl<'a> Interpreter<'a> {
    fn texture(&mut self, frame: &Frame<'a>, image: Handle<Expression>) -> Followed<Texture> {
        let Value::Texture(variable) = frame[image] else {
            return Err(GaveUp);
        };
        let module = &self.shader.module;
        let flat = matches!(
            module.types[module.global_variables[variable].ty].inner,
            TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class }
                if class != ImageClass::External
        );
        Ok(Texture { slot: self.findings.slot(variable), flat })
    }

    /// A `textureSample` or `textureGather` of any kind.
    pub(super) fn sample(
        &mut self,
        frame: &Frame<'a>,
        handle: Handle<Expression>,
        state: &State,
    ) -> Followed<Value> {
        let Expression::ImageSample {
            image,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            ..
        } = frame.function.expressions[handle]
        else {
            return Err(GaveUp);
        };
        let texture = self.texture(frame, image)?;
        if level.implicit_derivatives() {
            let texels = state.control | frame[coordinate].texels();
            self.findings.choose_level(texture.slot, texels);
        }
        let (level, level_texels) = match level {
            SampleLevel::Zero => (Level::Exact(const { &Value::ZERO }), Texels::NONE),
            SampleLevel::Exact(level) => (Level::Exact(&frame[level]), frame[level].texels()),
            SampleLevel::Auto => (Level::Biased(const { &Value::ZERO }), Texels::NONE),
            SampleLevel::Bias(bias) => (Level::Biased(&frame[bias]), frame[bias].texels()),
            SampleLevel::Gradient { x, y } => {
                (Level::Gradients([&frame[x], &frame[y]]), frame.texels([Some(x), Some(y)]))
            }
        };
        let offset = offset.map(|offset| self.constant(&frame.function.expressions, offset));
        let read = Read {
            access: gather.map_or(Access::Sample, |_| Access::Gather),
            coordinate: &frame[coordinate],
            offset: offset.as_ref(),
            level,
        };
        self.note(frame, &texture, &read, [handle, coordinate], state);
        let texels = level_texels | frame.texels([Some(coordinate), array_index, depth_ref]);
        let only = gather.map(|channel| channel as usize);
        Ok(self.texel(frame, handle, &texture, only, texels))
    }

    /// A `textureLoad`.
    pub(super) fn load_texel(
        &mut self,
        frame: &Frame<'a>,
        handle: Handle<Expression>,
        state: &State,
    ) -> Followed<Value> {
        let Expression::ImageLoad { image, coordinate, array_index, sample, level } =
            frame.function.expressions[handle]
        else {
            return Err(GaveUp);
        };
        let texture = self.texture(frame, image)?;
        let read = Read {
            access: Access::Load,
            coordinate: &frame[coordinate],
            offset: None,
            level: Level::Exact(level.map_or(const { &Value::ZERO }, |level| &frame[level])),
        };
        self.note(frame, &texture, &read, [handle, coordinate], state);
        let texels = frame.texels([Some(coordinate), array_index, sample, level]);
        Ok(self.texel(frame, handle, &texture, None, texels))
    }

    /// An atomic operation, which reads a texel as well as writing it.
    pub(super) fn update_image(
        &mut self,
        frame: &Frame<'a>,
        image: Handle<Expression>,
        span: Span,
    ) -> Followed<()> {
        let slot = self.texture(frame, image)?.slot;
        self.findings.read(slot, span, Verdict::unproven(span));
        self.findings.escaped |= Texels::channel(slot, 0);
        self.findings.side_effects = true;
        Ok(())
    }

    fn note(
        &mut self,
        frame: &Frame<'a>,
        texture: &Texture,
        read: &Read<'_>,
        expressions: [Handle<Expression>; 2],
        state: &State,
    ) {
        self.findings.effort.fetch(texture.slot);
        if self.findings.is_settled(texture.slot) {
            return;
        }
        let [span, coordinate] = expressions.map(|e| frame.function.expressions.get_span(e));
        let mut verdict = match texture.flat && self.stage() != ShaderStage::Vertex {
            true => read.judge(texture.slot),
            false => Verdict::unproven(Span::UNDEFINED),
        };
        // A shader's fallback for other sizes says nothing against it at the target's.
        verdict.disproved &= !state.off_size;
        if !verdict.moved_by.is_defined() {
            // A plain name's span is its declaration, which says nothing about the read.
            let inside = span.to_range().zip(coordinate.to_range());
            let inside = inside.is_some_and(|(read, part)| read.contains(&part.start));
            verdict.moved_by = if inside { coordinate } else { span };
        }
        self.findings.read(texture.slot, span, verdict);
    }

    /// The result of a read, which `operands` can affect. A gather takes `only` one channel.
    fn texel(
        &self,
        frame: &Frame<'a>,
        read: Handle<Expression>,
        texture: &Texture,
        only: Option<usize>,
        operands: Texels,
    ) -> Value {
        let channel = |channel| Scalar {
            texels: operands | Texels::channel(texture.slot, channel),
            moved_by: frame.function.expressions.get_span(read),
            ..Scalar::new(Number::UNKNOWN)
        };
        match (only, self.type_of(frame, read)) {
            (None, TypeInner::Vector { .. }) => Value::vector((0..4).map(channel)),
            _ => Value::All(channel(only.unwrap_or(0))),
        }
    }

    /// `textureDimensions` and the like.
    pub(super) fn query(
        &mut self,
        frame: &Frame<'a>,
        image: Handle<Expression>,
        query: ImageQuery,
    ) -> Followed<Value> {
        let ImageQuery::Size { level } = query else {
            return Ok(Value::of(Number::UNIFORM));
        };
        let texture = self.texture(frame, image)?;
        let level = level.map_or(const { &Value::ZERO }, |level| &frame[level]);
        let named = texture.flat && self.mode == Mode::Shared;
        Ok(match Sizes::of(texture.slot) {
            Some(sizes) if named && level.scalar().certain() == Some(0.0) => {
                Value::vector(Axis::BOTH.map(|axis| Scalar {
                    sizes,
                    ..Scalar::new(Number::symbol(Monomial::size(axis, 1)))
                }))
            }
            _ => Value::All(Value::unknown_from([level])),
        })
    }
}
