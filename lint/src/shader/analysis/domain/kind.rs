//! A GPU's scalar types: floats round and integers wrap.

use naga::{BinaryOperator as Binary, ScalarKind, UnaryOperator as Unary};

use super::{Interval, MAX_SIZE, Merge, Number, Rounding, Term};

/// The relative error of one `f32` operation, in whichever direction the GPU rounds.
pub const ULP: f64 = f32::EPSILON as f64;

/// WGSL allows a division this much error.
const DIVISION_ERROR: f64 = 2.5 * ULP;

/// The type of a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `f32`, or an `f64` that is given no credit for its precision.
    Float,
    /// `f16`, which is too coarse for a coordinate. Only small constants are followed.
    Half,
    /// An integer of up to 32 bits. Its number is only right modulo the type's range, which sums and
    /// products preserve; everything else goes through [`Kind::read`].
    Integer {
        /// Whether it can be negative.
        signed: bool,
        /// Its width.
        bits: u8,
    },
    /// 0 or 1.
    Bool,
    /// Not followed.
    Opaque,
}

impl Kind {
    /// The kind of a naga scalar.
    pub fn of(scalar: naga::Scalar) -> Self {
        match (scalar.kind, scalar.width) {
            (ScalarKind::Float, 2) => Self::Half,
            (ScalarKind::Float, _) => Self::Float,
            (ScalarKind::Sint | ScalarKind::Uint, ..=4) => {
                Self::Integer { signed: scalar.kind == ScalarKind::Sint, bits: scalar.width * 8 }
            }
            (ScalarKind::Bool, _) => Self::Bool,
            _ => Self::Opaque,
        }
    }

    /// Whether it is an integer.
    pub fn is_integer(self) -> bool {
        matches!(self, Self::Integer { .. })
    }

    fn range(self) -> Interval {
        match self {
            Self::Integer { signed, bits } => {
                let count = (1_u64 << bits) as f64;
                let lo = if signed { -count / 2.0 } else { 0.0 };
                Interval::between(lo, lo + count - 1.0)
            }
            Self::Bool => Interval::between(0.0, 1.0),
            _ => Interval::ANY,
        }
    }

    /// The value that `number` has in this type, with any wrapping accounted for.
    pub fn read(self, number: &Number) -> Number {
        let range = self.range();
        if range.is_any() || number.bounds().is_within(range.lo, range.hi) {
            return number.clone();
        }
        if number.is_plain() || number.is_per_workgroup() {
            return Number::plain(range, number.differs());
        }
        let mut wrapped = number + &Number::plain(Interval::ANY.meaning(0.0), false);
        wrapped.clamped = !wrapped.is_plain();
        wrapped
    }

    /// What is left of a real result once it is held in this type.
    pub fn hold(self, number: Number) -> Number {
        match self {
            _ if number.is_unknown() => number,
            Self::Float => hold_float(number),
            Self::Half => match number.value() {
                Some(value) if value.abs() <= 32.0 && (value * 64.0).fract() == 0.0 => number,
                _ => Number::unknown_from(&[&number]),
            },
            Self::Integer { bits, .. } => self.hold_integer(number, bits),
            Self::Bool => number,
            Self::Opaque => Number::unknown_from(&[&number]),
        }
    }

    fn hold_integer(self, mut number: Number, bits: u8) -> Number {
        // Beyond this an `f64` would lose low bits. Such numbers are hashes, not coordinates.
        let huge = |c: Interval| c.is_bounded() && c.magnitude() > (1_u64 << 48) as f64;
        if number.all_terms().any(|term| huge(term.coefficient)) {
            return Number::unknown_from(&[&number]);
        }
        if let Some(value) = number.value() {
            return self.wrap(value as i64);
        }
        if number.is_plain() {
            let range = self.range();
            if !number.constant.is_within(range.lo, range.hi) {
                return Number::unknown_from(&[&number]);
            }
        } else if number.constant.is_bounded() {
            // Adding `u32(-1)` is a step to the left.
            let count = (1_u64 << bits) as f64;
            let middle = number.constant.lo.midpoint(number.constant.hi);
            let turns = (middle / count).round();
            number.constant = number.constant + Interval::exact(-turns * count);
        }
        number
    }

    fn wrap(self, value: i64) -> Number {
        let range = self.range();
        let (lo, count) = (range.lo as i64, (range.hi - range.lo) as i64 + 1);
        Number::exact((value.wrapping_sub(lo).rem_euclid(count) + lo) as f64)
    }

    /// Converts a number of this kind to another.
    pub fn convert(self, number: &Number, to: Self) -> Number {
        match (self, to) {
            _ if self == to && self != Self::Float => number.clone(),
            (Self::Opaque, _) => Number::unknown_from(&[number]),
            (_, Self::Bool) => self.binary(Binary::NotEqual, number, &Number::exact(0.0)),
            (Self::Integer { bits, .. }, Self::Integer { bits: fewer, .. }) if fewer <= bits => {
                to.hold(number.clone())
            }
            (Self::Float | Self::Half, Self::Integer { .. }) => {
                if number.is_unknown() {
                    return number.clone();
                }
                // The conversion saturates, but GPUs disagree near the far ends.
                let range = to.range();
                let whole = match range.lo == 0.0 {
                    true => number.max(&Number::exact(0.0)).round(Rounding::Down),
                    false => number.round(Rounding::TowardZero),
                };
                if whole.bounds().magnitude() <= range.hi / 2.0 {
                    whole
                } else {
                    &whole + &Number::UNIFORM
                }
            }
            _ => to.hold(self.read(number)),
        }
    }

    /// Applies a unary operator.
    pub fn unary(self, op: Unary, number: &Number) -> Number {
        match op {
            Unary::Negate if self == Self::Float => -number,
            Unary::Negate => self.hold(-number),
            Unary::LogicalNot => &Number::exact(1.0) - number,
            Unary::BitwiseNot => self.hold(&Number::exact(-1.0) - number),
        }
    }

    /// Applies a binary operator to operands of this kind.
    pub fn binary(self, op: Binary, a: &Number, b: &Number) -> Number {
        if self == Self::Opaque || a.is_unknown() && b.is_unknown() {
            return Number::plain(Interval::ANY, a.varies || b.varies);
        }
        if let (Self::Integer { bits, .. }, Some(x), Some(y)) = (self, a.value(), b.value())
            && let Some(result) = fold_integers(op, x as i64, y as i64, bits)
        {
            return self.wrap(result);
        }
        match op {
            Binary::Add | Binary::Subtract if b.value() == Some(0.0) => a.clone(),
            Binary::Add if a.value() == Some(0.0) => b.clone(),
            Binary::Add => self.hold(a + b),
            Binary::Subtract => self.hold(a - b),
            Binary::Multiply => self.multiply(a, b),
            Binary::Divide => self.divide(&self.read(a), &self.read(b)),
            Binary::Modulo => self.remainder(&self.read(a), &self.read(b)),
            Binary::Equal
            | Binary::NotEqual
            | Binary::Less
            | Binary::LessEqual
            | Binary::Greater
            | Binary::GreaterEqual => compare(op, &self.read(a), &self.read(b)),
            Binary::And | Binary::LogicalAnd if self == Self::Bool => {
                self.read(a).min(&self.read(b))
            }
            Binary::InclusiveOr | Binary::LogicalOr if self == Self::Bool => {
                self.read(a).max(&self.read(b))
            }
            Binary::And => {
                mask(a, b).or_else(|| mask(b, a)).unwrap_or_else(|| Number::unknown_from(&[a, b]))
            }
            Binary::ShiftLeft | Binary::ShiftRight => self.shift(op, a, b),
            _ => Number::unknown_from(&[a, b]),
        }
    }

    fn multiply(self, a: &Number, b: &Number) -> Number {
        if self.is_integer() && (a.value() == Some(0.0) || b.value() == Some(0.0)) {
            return Number::exact(0.0);
        }
        let product = a * b;
        let scaled = is_power_of_two(a) || is_power_of_two(b);
        if self == Self::Float && scaled && !product.is_plain() && is_moderate(&product) {
            return product;
        }
        self.hold(product)
    }

    fn divide(self, a: &Number, b: &Number) -> Number {
        if self.is_integer() {
            // Dividing by zero gives the dividend, so the divisor must be known not to be zero.
            let quotient = match b.value() {
                Some(by) if by > 0.0 => a.map_terms(|term| term.coefficient.map(|c| c / by)),
                _ if b.bounds().lo >= 1.0 => {
                    &(a * &b.reciprocal()) * &Number::plain(relative(ULP), false)
                }
                _ => return Number::unknown_from(&[a, b]),
            };
            return self.hold(quotient.round(Rounding::TowardZero));
        }
        if is_power_of_two(b) {
            return self.multiply(a, &b.reciprocal());
        }
        let inverse = &b.reciprocal() * &Number::plain(relative(DIVISION_ERROR), false);
        self.hold(a * &inverse)
    }

    fn remainder(self, a: &Number, b: &Number) -> Number {
        let (dividend, divisor) = (a.bounds(), b.bounds());
        if divisor.lo <= 0.0 || !dividend.is_bounded() || !divisor.is_bounded() {
            return Number::unknown_from(&[a, b]);
        }
        if self.is_integer() {
            if dividend.lo >= 0.0 && (a - b).bounds().hi <= -0.5 {
                return a.clone();
            }
            let most = divisor.hi.ceil() - 1.0;
            let least = if dividend.lo >= 0.0 { 0.0 } else { -most };
            return Number::within(Interval::between(least, most), &[a, b]);
        }
        let times = self.divide(a, b).round(Rounding::TowardZero);
        match times.value() {
            Some(_) => self.binary(Binary::Subtract, a, &self.multiply(&times, b)),
            None => Number::unknown_from(&[a, b]),
        }
    }

    fn shift(self, op: Binary, a: &Number, amount: &Number) -> Number {
        let (Self::Integer { bits, .. }, Some(by)) = (self, amount.value()) else {
            return Number::unknown_from(&[a, amount]);
        };
        let scale = (1_u64 << (by as u64 % u64::from(bits))) as f64;
        self.hold(match op {
            Binary::ShiftLeft => a * &Number::exact(scale),
            _ => (&self.read(a) * &Number::exact(1.0 / scale)).round(Rounding::Down),
        })
    }

    /// `clamp`.
    pub fn clamp(self, number: &Number, low: &Number, high: &Number) -> Number {
        let (number, low, high) = (self.read(number), self.read(low), self.read(high));
        let clamped = number.max(&low).min(&high);
        if self.is_integer() || (&low - &high).nominal_bounds().hi <= 0.0 {
            return clamped;
        }
        // With the limits the wrong way round, a GPU may give the median of the three instead.
        clamped.merge(&number.min(&high).max(&low), Merge::Join)
    }
}

/// One, give or take `error`.
fn relative(error: f64) -> Interval {
    Interval::exact(1.0).give_or_take(error)
}

fn is_power_of_two(number: &Number) -> bool {
    const MANTISSA: u64 = (1 << 52) - 1;
    matches!(number.value(), Some(value) if value != 0.0 && value.to_bits() & MANTISSA == 0)
}

/// Whether no term can overflow an `f32`, or be flushed to zero.
fn is_moderate(number: &Number) -> bool {
    number.all_terms().all(|term| {
        let magnitude = term.coefficient.magnitude();
        !magnitude.is_finite() || (1e-18..1e18).contains(&magnitude)
    })
}

fn hold_float(number: Number) -> Number {
    if number.is_plain() {
        return Number::plain(round_outward(number.constant), number.varies);
    }
    if !is_moderate(&number) {
        return Number::unknown_from(&[&number]);
    }
    // Sixteenths below 2^20 are floats, so rounding cannot cross bounds such as `position.x - 0.5`.
    let on_grid = |end: f64| (end * 16.0) as i64 as f64 == end * 16.0;
    let size = |term: Term| {
        let Interval { lo, hi, .. } = term.coefficient;
        match term.monomial.is_whole() && on_grid(lo) && on_grid(hi) {
            true => term.coefficient.magnitude() * term.monomial.reach(MAX_SIZE),
            false => f64::INFINITY,
        }
    };
    if number.all_terms().map(size).sum::<f64>() < f64::from(1 << 20) {
        return number;
    }
    number.map_terms(|term| term.coefficient.with_relative_error(ULP))
}

/// The nearest `f32`s outside `bounds`.
fn round_outward(bounds: Interval) -> Interval {
    let down = |end: f64| {
        let near = end as f32;
        let below = if f64::from(near) > end { near.next_down() } else { near };
        // A GPU may flush a subnormal to zero.
        f64::from(if below.is_subnormal() { below.min(0.0) } else { below })
    };
    let rounded = Interval::between(down(bounds.lo), -down(-bounds.hi));
    if !rounded.is_bounded() && bounds.is_bounded() {
        return Interval::ANY;
    }
    rounded.meaning(f64::from(bounds.nominal as f32))
}

fn fold_integers(op: Binary, a: i64, b: i64, bits: u8) -> Option<i64> {
    Some(match op {
        Binary::Add => a.wrapping_add(b),
        Binary::Subtract => a.wrapping_sub(b),
        Binary::Multiply => a.wrapping_mul(b),
        Binary::Divide => a.checked_div(b)?,
        Binary::Modulo => a.checked_rem(b)?,
        Binary::And => a & b,
        Binary::InclusiveOr => a | b,
        Binary::ExclusiveOr => a ^ b,
        Binary::ShiftLeft => a << b.rem_euclid(bits.into()),
        Binary::ShiftRight => a >> b.rem_euclid(bits.into()),
        _ => return None,
    })
}

fn compare(op: Binary, a: &Number, b: &Number) -> Number {
    let Interval { lo, hi, .. } = (a - b).bounds();
    let (equal, apart) = (lo == 0.0 && hi == 0.0, lo > 0.0 || hi < 0.0);
    let (always, never) = match op {
        Binary::Less => (hi < 0.0, lo >= 0.0),
        Binary::LessEqual => (hi <= 0.0, lo > 0.0),
        Binary::Greater => (lo > 0.0, hi <= 0.0),
        Binary::GreaterEqual => (lo >= 0.0, hi < 0.0),
        Binary::Equal => (equal, apart),
        _ => (apart, equal),
    };
    Number::within(Interval::between(always.into(), (!never).into()), &[a, b])
}

/// `number & bits`, where `bits` is a constant without the sign bit.
fn mask(number: &Number, bits: &Number) -> Option<Number> {
    let bits = bits.value().filter(|&bits| bits >= 0.0)?;
    let keeps_all = (bits as u64 + 1).is_power_of_two() && number.bounds().is_within(0.0, bits);
    Some(match keeps_all {
        true => number.clone(),
        false => Number::within(Interval::between(0.0, bits), &[number]),
    })
}
