//! Expressions. naga emits operands first, so a long expression needs no recursion.

use naga::{
    Arena, BinaryOperator, DerivativeAxis, Expression, Handle, Literal, RelationalFunction, Span,
    Type, TypeInner,
};

use super::memory::State;
use super::shapes::part_count;
use super::{Followed, Frame, GaveUp, Interpreter};
use crate::shader::analysis::domain::{
    Axis, Factor, Interval, Kind, Merge, Monomial, Number, Scalar, Sizes, Value,
};

/// How deeply a constant's constructors may nest, and how many per-vertex values get a symbol.
const MAX_CONSTANT_DEPTH: usize = 10;
const MAX_SYMBOLS: u8 = 64;

impl<'a> Interpreter<'a> {
    /// Evaluates the expressions in `range`.
    pub(super) fn emit(
        &mut self,
        frame: &mut Frame<'a>,
        range: naga::Range<Expression>,
        state: &State,
    ) -> Followed<()> {
        self.spend(range.index_range().len())?;
        for handle in range {
            let mut value = self.evaluate(frame, handle, state)?;
            if value.scalar().certain().is_none() {
                self.findings
                    .effort
                    .compute(&frame.function.expressions[handle], self.type_of(frame, handle));
            }
            if self.symbols.is_some() {
                value = self.name_unknowns(value, self.type_of(frame, handle));
            }
            frame.values[handle.index()] = value;
        }
        Ok(())
    }

    fn evaluate(
        &mut self,
        frame: &Frame<'a>,
        handle: Handle<Expression>,
        state: &State,
    ) -> Followed<Value> {
        let expressions = &frame.function.expressions;
        Ok(match expressions[handle] {
            Expression::Compose { ty, ref components } => {
                let width = |part| part_count(self.type_of(frame, part));
                self.compose(ty, components.iter().map(|&part| (&frame[part], width(part))))
            }
            Expression::Access { base, index } => self.access(frame, base, frame[index].scalar()),
            Expression::AccessIndex { base, index } => match &frame[base] {
                Value::Pointer(_) => {
                    self.access(frame, base, &Scalar::new(Number::exact(index.into())))
                }
                composite => composite.part(index as usize).clone(),
            },
            Expression::Splat { value, .. } => frame[value].clone(),
            Expression::Swizzle { size, vector, pattern } => match &frame[vector] {
                vector @ Value::Parts(_) => {
                    let picked = pattern[..size as usize].iter();
                    Value::Parts(picked.map(|&c| vector.part(c as usize).clone()).collect())
                }
                alike => alike.clone(),
            },
            Expression::Load { pointer } => match &frame[pointer] {
                Value::Pointer(pointer) => state.load(pointer),
                buffer => buffer.clone(),
            },
            Expression::ImageSample { .. } => self.sample(frame, handle, state)?,
            Expression::ImageLoad { .. } => self.load_texel(frame, handle, state)?,
            Expression::ImageQuery { image, query } => self.query(frame, image, query)?,
            Expression::Unary { op, expr } => {
                let (kind, span) = (self.kind_of(frame, expr), expressions.get_span(handle));
                frame[expr].map(&|a| moved(kind.unary(op, &a.number), &[a], span))
            }
            Expression::Binary { op, left, right } => {
                self.binary(frame, op, [left, right], expressions.get_span(handle))
            }
            Expression::Select { condition, accept, reject } => {
                let operands = [&frame[condition], &frame[accept], &frame[reject]];
                Value::zip(operands, &|[condition, a, b]| select(condition, a, b))
            }
            Expression::Derivative { axis, expr, .. } => {
                self.findings.derivatives = true;
                self.findings.share(state.control | frame[expr].texels());
                frame[expr].map(&|a| Scalar::derived(derivative(&a.number, axis), &[a]))
            }
            Expression::Relational { fun, argument } => relational(fun, &frame[argument]),
            Expression::Math { .. } => self.math(frame, handle),
            Expression::As { expr, target } => {
                convert(&frame[expr], self.kind_of(frame, expr), Kind::of(target))
            }
            Expression::Bitcast { expr, .. } => {
                match (self.kind_of(frame, expr), self.kind_of(frame, handle)) {
                    (from @ Kind::Integer { bits, .. }, to @ Kind::Integer { bits: same, .. })
                        if bits == same =>
                    {
                        convert(&frame[expr], from, to)
                    }
                    _ => Value::All(Value::unknown_from([&frame[expr]])),
                }
            }
            Expression::ArrayLength(_) => Value::of(Number::UNIFORM),
            Expression::RayQueryVertexPositions { .. }
            | Expression::RayQueryGetIntersection { .. } => Value::UNKNOWN,
            _ => return Err(GaveUp),
        })
    }

    fn binary(
        &self,
        frame: &Frame<'a>,
        op: BinaryOperator,
        [left, right]: [Handle<Expression>; 2],
        span: Span,
    ) -> Value {
        let kind = self.kind_of(frame, left);
        if op == BinaryOperator::Multiply
            && let Some(product) = self.matrix_product(frame, [left, right], span)
        {
            return product;
        }
        Value::zip([&frame[left], &frame[right]], &|[a, b]| {
            moved(kind.binary(op, &a.number, &b.number), &[a, b], span)
        })
    }

    /// Builds a composite from parts, each given with its own number of parts.
    fn compose<'v>(
        &self,
        ty: Handle<Type>,
        parts: impl Iterator<Item = (&'v Value, usize)>,
    ) -> Value {
        if let TypeInner::Vector { size, .. } = self.shader.module.types[ty].inner {
            let mut components = parts.flat_map(|(part, width)| (0..width).map(|i| part.part(i)));
            let next = |_| components.next().map_or(Value::UNKNOWN, Value::clone);
            return Value::Parts((0..size as usize).map(next).collect());
        }
        let composite = Value::Parts(parts.map(|(part, _)| part.clone()).collect());
        match self.shapes.is_itemised(ty) {
            true => composite,
            false => Value::All(composite.summary()),
        }
    }

    /// The value of a constant expression, which naga has folded unless it holds an override.
    pub(super) fn constant(
        &mut self,
        arena: &Arena<Expression>,
        handle: Handle<Expression>,
    ) -> Value {
        self.nested_constant(arena, handle, MAX_CONSTANT_DEPTH).0
    }

    /// A constant, and how many components it adds to a vector.
    fn nested_constant(
        &mut self,
        arena: &Arena<Expression>,
        handle: Handle<Expression>,
        depth_left: usize,
    ) -> (Value, usize) {
        let module = &self.shader.module;
        let width = |ty: Handle<Type>| part_count(&module.types[ty].inner);
        match arena[handle] {
            Expression::Literal(value) => (Value::of(literal(value)), 1),
            Expression::ZeroValue(ty) => (Value::ZERO, width(ty)),
            _ if depth_left == 0 => (Value::of(Number::UNIFORM), UNKNOWN_WIDTH),
            Expression::Constant(handle) => {
                let naga::Constant { ty, init, .. } = module.constants[handle];
                let value = self.constants[handle.index()].take().unwrap_or_else(|| {
                    self.nested_constant(&module.global_expressions, init, depth_left - 1).0
                });
                self.constants[handle.index()] = Some(value.clone());
                (value, width(ty))
            }
            Expression::Splat { size, value } => {
                (self.nested_constant(arena, value, depth_left - 1).0, size as usize)
            }
            Expression::Compose { ty, ref components } if self.spend(components.len()).is_ok() => {
                let nested = |&part| self.nested_constant(arena, part, depth_left - 1);
                let parts: Vec<_> = components.iter().map(nested).collect();
                let parts = parts.iter().map(|(part, width)| (part, *width));
                (self.compose(ty, parts), width(ty))
            }
            Expression::Override(_) => (Value::of(Number::UNIFORM), 1),
            _ => (Value::of(Number::UNIFORM), UNKNOWN_WIDTH),
        }
    }

    /// In a run for any vertex, gives a symbol to each float of `value` that differs between them.
    pub(super) fn name_unknowns(&mut self, value: Value, ty: &TypeInner) -> Value {
        let (TypeInner::Scalar(naga::Scalar::F32)
        | TypeInner::Vector { scalar: naga::Scalar::F32, .. }) = ty
        else {
            return value;
        };
        // In a loop one expression has many values.
        let (Some(count), 0) = (&mut self.symbols, self.loops) else {
            return value;
        };
        let unnamed = |scalar: &Scalar| scalar.number.is_plain() && scalar.number.varies;
        let width = part_count(ty);
        if *count >= MAX_SYMBOLS || !(0..width).any(|index| unnamed(value.component(index))) {
            return value;
        }
        let mut name = |index| {
            let mut scalar = value.component(index).clone();
            if unnamed(&scalar) {
                scalar.number = Number::symbol(Monomial::of(Factor::Vertex(*count)));
                scalar.sizes = Sizes::NONE;
                *count += 1;
            }
            scalar
        };
        match width {
            1 => Value::All(name(0)),
            _ => Value::vector((0..width).map(name)),
        }
    }
}

/// A part of unknown width makes the rest of its vector unknown too.
const UNKNOWN_WIDTH: usize = 4;

/// The result of the expression at `span`, which takes the blame if that is a coordinate.
pub(super) fn moved(number: Number, operands: &[&Scalar], span: Span) -> Scalar {
    Scalar { moved_by: span, ..Scalar::derived(number, operands) }
}

fn literal(literal: Literal) -> Number {
    match literal {
        Literal::F32(value) => Kind::Float.hold(Number::exact(value.into())),
        Literal::F64(value) => Kind::Float.hold(Number::exact(value)),
        Literal::F16(value) => Kind::Half.hold(Number::exact(value.to_f64())),
        Literal::U16(value) => Number::exact(value.into()),
        Literal::I16(value) => Number::exact(value.into()),
        Literal::U32(value) => Number::exact(value.into()),
        Literal::I32(value) => Number::exact(value.into()),
        Literal::Bool(value) => Number::exact(value.into()),
        _ => Number::UNIFORM,
    }
}

fn convert(value: &Value, from: Kind, to: Kind) -> Value {
    value.map(&|a| Scalar {
        edges: a.edges.converted(to),
        ..Scalar::derived(from.convert(&a.number, to), &[a])
    })
}

fn select(condition: &Scalar, accept: &Scalar, reject: &Scalar) -> Scalar {
    if let Some(holds) = condition.number.value() {
        let (chosen, other) = if holds != 0.0 { (accept, reject) } else { (reject, accept) };
        let mut result = Scalar::derived(chosen.number.clone(), &[condition, chosen]);
        // What a result depends on must hold at any size, and another size may choose the other.
        if condition.certain().is_none() {
            result.texels |= other.texels;
        }
        return result;
    }
    let mut either = accept.merge(reject, Merge::Join);
    either.texels |= condition.texels;
    either.number.varies |= condition.number.differs() && accept.number != reject.number;
    either
}

fn derivative(number: &Number, axis: DerivativeAxis) -> Number {
    match axis {
        DerivativeAxis::X => number.slope(Axis::X),
        DerivativeAxis::Y => number.slope(Axis::Y),
        DerivativeAxis::Width => Number::plain(Interval::ANY, number.varies),
    }
}

fn relational(function: RelationalFunction, argument: &Value) -> Value {
    let op = match function {
        RelationalFunction::All => BinaryOperator::LogicalAnd,
        RelationalFunction::Any => BinaryOperator::LogicalOr,
        _ => return argument.map(&|a| Scalar::derived(Number::unknown_from(&[&a.number]), &[a])),
    };
    let mut result = argument.component(0).clone();
    argument.for_each(&mut |next| {
        let number = Kind::Bool.binary(op, &result.number, &next.number);
        result = Scalar::derived(number, &[&result, next]);
    });
    Value::All(result)
}
