//! Built-in functions and matrix products.

use naga::BinaryOperator::{Add, GreaterEqual, Multiply, Subtract};
use naga::{Expression, Handle, MathFunction as Math, Span, TypeInner};

use super::expression::moved;
use super::shapes::part_count;
use super::{Frame, Interpreter};
use crate::shader::analysis::domain::{
    Edges, Interval, Kind, Merge, Number, Rounding, Scalar, Value,
};

/// More than the error that WGSL allows `sin`, `exp` and the like on small arguments.
const LIBRARY_ERROR: f64 = 1.0 / 1024.0;

impl<'a> Interpreter<'a> {
    /// A call of a built-in function.
    pub(super) fn math(&self, frame: &Frame<'a>, handle: Handle<Expression>) -> Value {
        let Expression::Math { fun, arg, arg1, arg2, arg3 } = frame.function.expressions[handle]
        else {
            return Value::UNKNOWN;
        };
        let (kind, span) = (self.kind_of(frame, arg), frame.function.expressions.get_span(handle));
        let [a, b, c, d] = [Some(arg), arg1, arg2, arg3]
            .map(|operand| operand.map_or(const { &Value::ZERO }, |operand| &frame[operand]));
        match (fun, self.type_of(frame, arg)) {
            (Math::Dot, ty) => {
                let pairs = (0..part_count(ty)).map(|i| [a.component(i), b.component(i)]);
                Value::All(dot(kind, pairs, span))
            }
            (Math::Transpose, &TypeInner::Matrix { columns, rows, .. }) => {
                let row = |r| {
                    Value::vector((0..columns as usize).map(|i| a.part(i).component(r).clone()))
                };
                Value::Parts((0..rows as usize).map(row).collect())
            }
            _ if is_componentwise(fun) => Value::zip([a, b, c], &|[a, b, c]| {
                let number = componentwise(fun, kind, [&a.number, &b.number, &c.number]);
                let mut result = Scalar::derived(number, &[c, b, a]);
                result.edges = edges(fun, kind, [a, b, c])
                    .filter(|_| result.number.moves())
                    .unwrap_or(Edges::NONE);
                // Clamping or rounding a tap leaves the blame with the offset.
                let innocent = keeps_place(fun) && result.number.moves();
                if !innocent || !result.moved_by.is_defined() {
                    result.moved_by = span;
                }
                result
            }),
            _ => Value::All(Scalar { moved_by: span, ..Value::unknown_from([a, b, c, d]) }),
        }
    }

    /// The product of `operands`, unless it is componentwise.
    pub(super) fn matrix_product(
        &self,
        frame: &Frame<'a>,
        operands: [Handle<Expression>; 2],
        span: Span,
    ) -> Option<Value> {
        use TypeInner::{Matrix, Vector};
        let types = operands.map(|operand| self.type_of(frame, operand));
        if !matches!(
            types,
            [Matrix { .. }, Matrix { .. } | Vector { .. }] | [Vector { .. }, Matrix { .. }]
        ) {
            return None;
        }
        let [left, right] = operands.map(|operand| &frame[operand]);
        let is_unknown =
            |value: &Value| matches!(value, Value::All(all) if all.number.is_unknown());
        if is_unknown(left) || is_unknown(right) {
            return Some(Value::All(Scalar {
                moved_by: span,
                ..Value::unknown_from([left, right])
            }));
        }
        let (kind, inner) = (self.kind_of(frame, operands[0]), part_count(types[0]));
        let transform = |rows: naga::VectorSize, vector: &Value| {
            Value::vector((0..rows as usize).map(|row| {
                let pairs = (0..inner).map(|i| [left.part(i).component(row), vector.component(i)]);
                dot(kind, pairs, span)
            }))
        };
        let columns = (0..part_count(types[1])).map(|column| right.part(column));
        Some(match types {
            [&Matrix { rows, .. }, Vector { .. }] => transform(rows, right),
            [&Matrix { rows, .. }, _] => {
                Value::Parts(columns.map(|c| transform(rows, c)).collect())
            }
            _ => Value::vector(columns.map(|column| {
                let pairs = (0..inner).map(|i| [left.component(i), column.component(i)]);
                dot(kind, pairs, span)
            })),
        })
    }
}

fn dot<'v>(kind: Kind, pairs: impl Iterator<Item = [&'v Scalar; 2]>, span: Span) -> Scalar {
    pairs.fold(Scalar::new(Number::exact(0.0)), |sum, [a, b]| {
        let product = kind.binary(Multiply, &a.number, &b.number);
        moved(kind.binary(Add, &sum.number, &product), &[&sum, a, b], span)
    })
}

fn edges(function: Math, kind: Kind, [a, b, c]: [&Scalar; 3]) -> Option<Edges> {
    let of = |scalar| Edges::of(scalar, kind);
    match function {
        _ if !kind.is_integer() => None,
        Math::Min => Some(of(a).min(of(b))),
        Math::Max => Some(of(a).max(of(b))),
        Math::Clamp => Some(of(a).max(of(b)).min(of(c))),
        _ => None,
    }
}

fn keeps_place(function: Math) -> bool {
    use Math::*;
    matches!(function, Min | Max | Clamp | Saturate | Floor | Ceil | Trunc | Round | Abs | Fract)
}

/// Whether each component of the result depends only on the same one of up to three arguments.
fn is_componentwise(function: Math) -> bool {
    use Math::*;
    keeps_place(function)
        || matches!(function, Sign | Step | SmoothStep | Fma | Mix | QuantizeToF16)
        || matches!(function, Sin | Cos | Tan | Tanh | Atan | Radians | Degrees)
        || matches!(function, Exp | Exp2 | Log | Log2 | Pow | Sqrt | InverseSqrt)
}

fn componentwise(function: Math, kind: Kind, operands @ [a, b, c]: [&Number; 3]) -> Number {
    match function {
        _ if kind == Kind::Opaque => Number::unknown_from(&operands),
        Math::Min => kind.read(a).min(&kind.read(b)),
        Math::Max => kind.read(a).max(&kind.read(b)),
        Math::Clamp => kind.clamp(a, b, c),
        Math::Saturate => kind.clamp(a, &Number::exact(0.0), &Number::exact(1.0)),
        Math::Step => Kind::Bool.read(&kind.binary(GreaterEqual, b, a)),
        _ if a.is_unknown() => Number::unknown_from(&operands),
        Math::Abs if kind.is_integer() => kind.hold(kind.read(a).abs()),
        Math::Abs => a.abs(),
        Math::Floor => a.round(Rounding::Down),
        Math::Ceil => a.round(Rounding::Up),
        Math::Trunc => a.round(Rounding::TowardZero),
        Math::Round => a.round(Rounding::Nearest),
        Math::Fract => match a.round(Rounding::Down) {
            whole if whole.constant.value().is_some() => kind.binary(Subtract, a, &whole),
            _ if a.bounds().is_bounded() => Number::within(Interval::between(0.0, 1.0), &[a]),
            _ => Number::unknown_from(&[a]),
        },
        Math::Sign => match kind.read(a).bounds() {
            bounds if bounds.is_any() => Number::unknown_from(&[a]),
            bounds => Number::within(bounds.map(|x| if x == 0.0 { x } else { x.signum() }), &[a]),
        },
        Math::Fma => kind.binary(Add, &kind.binary(Multiply, a, b), c),
        Math::Mix => mix(kind, a, b, c),
        Math::QuantizeToF16 => Kind::Half.hold(a.clone()),
        _ => match library(function, a, b) {
            Some(bounds) => kind.hold(Number::within(bounds, &operands)),
            None => Number::unknown_from(&operands),
        },
    }
}

/// GPUs use either formula, and their errors differ.
fn mix(kind: Kind, from: &Number, to: &Number, t: &Number) -> Number {
    if to.is_unknown() || t.is_unknown() {
        return Number::unknown_from(&[from, to, t]);
    }
    let rest = kind.binary(Subtract, &Number::exact(1.0), t);
    let weighted = [kind.binary(Multiply, from, &rest), kind.binary(Multiply, to, t)];
    let step = kind.binary(Multiply, &kind.binary(Subtract, to, from), t);
    let blended = kind.binary(Add, &weighted[0], &weighted[1]);
    blended.merge(&kind.binary(Add, from, &step), Merge::Join)
}

/// An inexact function of constants, such as the `cos` that places a tap on a circle.
fn library(function: Math, a: &Number, b: &Number) -> Option<Interval> {
    let (x, y) = (a.bounds(), b.value()?);
    if x.magnitude() > 64.0 {
        return None;
    }
    let bounds = match function {
        Math::Sin | Math::Cos => {
            let wave = if function == Math::Sin { f64::sin } else { f64::cos };
            match x.nominal.is_nan() {
                true => Interval::between(-1.0, 1.0),
                false => Interval::exact(wave(x.nominal)).give_or_take(x.error()),
            }
        }
        Math::Radians => x.map(f64::to_radians),
        Math::Exp2 => x.map(f64::exp2),
        Math::Sqrt if x.lo >= 0.0 => x.map(f64::sqrt),
        Math::Pow if x.lo > 0.0 && (0.0..=8.0).contains(&y) => x.map(|x| x.powf(y)),
        _ => return None,
    };
    Some(bounds.give_or_take(LIBRARY_ERROR * bounds.magnitude().max(1.0)))
}
