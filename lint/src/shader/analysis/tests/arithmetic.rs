//! Random arithmetic, done both abstractly and in `f32` and `i32` at some pixels: the abstract
//! number must hold every concrete one.

use naga::BinaryOperator as Op;

use crate::shader::analysis::domain::{
    Axis, Factor, Interval, Kind, Merge, Monomial, Number, Rounding,
};

/// A pixel's index and its target's width.
const PIXELS: [(u16, u16); 10] = [
    (0, 1),
    (1, 2),
    (1, 3),
    (0, 1919),
    (1000, 1919),
    (1918, 1919),
    (0, 16384),
    (12345, 16383),
    (16382, 16383),
    (16383, 16384),
];

const INT: Kind = Kind::Integer { signed: true, bits: 32 };

/// A number, and its value at each of [`PIXELS`].
#[derive(Clone)]
struct Sample<T>(Number, [T; PIXELS.len()]);

impl<T: Copy> Sample<T> {
    fn map<U>(&self, number: Number, op: impl Fn(T) -> U) -> Sample<U> {
        Sample(number, self.1.map(op))
    }

    fn zip(&self, other: &Self, number: Number, op: impl Fn(T, T) -> T) -> Self {
        Self(number, std::array::from_fn(|i| op(self.1[i], other.1[i])))
    }
}

/// A xorshift generator.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 >> 16) as usize % limit
    }
}

fn float(random: &mut Random, depth: usize) -> Sample<f32> {
    if depth == 0 {
        let constants = [0.0_f32, 0.1, 0.5, 1.0, -1.0, 2.0, 3.0, -0.7, 100.0, 1e7];
        let constant = constants[random.below(constants.len())];
        let centre = Number::pixel(Axis::X, Interval::exact(0.5));
        let width = Number::symbol(Monomial::size(Axis::X, 1));
        return match random.below(4) {
            0 => Sample(centre, PIXELS.map(|(x, _)| f32::from(x) + 0.5)),
            1 => Sample(width, PIXELS.map(|(_, width)| width.into())),
            _ => Sample(Number::exact(constant.into()), [constant; _]),
        };
    }
    let other_depth = random.below(depth);
    let (a, b) = (float(random, depth - 1), float(random, other_depth));
    let (a, b) = if random.below(2) == 0 { (a, b) } else { (b, a) };
    let binary = |op| Kind::Float.binary(op, &a.0, &b.0);
    let result = match random.below(14) {
        0 => a.zip(&b, binary(Op::Add), |a, b| a + b),
        1 => a.zip(&b, binary(Op::Subtract), |a, b| a - b),
        2 => a.zip(&b, binary(Op::Multiply), |a, b| a * b),
        3 => a.zip(&b, binary(Op::Divide), |a, b| a / b),
        4 => a.zip(&b, a.0.min(&b.0), f32::min),
        5 => a.zip(&b, a.0.max(&b.0), f32::max),
        6 => a.zip(&b, binary(Op::Less), |a, b| f32::from(a < b)),
        7 => a.zip(&b, a.0.merge(&b.0, Merge::Widen), |_, b| b),
        8 => a.map(a.0.round(Rounding::Down), f32::floor),
        9 => a.map(a.0.round(Rounding::Up), f32::ceil),
        10 => a.map(a.0.round(Rounding::Nearest), f32::round_ties_even),
        11 => a.map(a.0.round(Rounding::TowardZero), f32::trunc),
        12 => a.map(a.0.abs(), f32::abs),
        _ => {
            let whole = integer(random, depth - 1);
            whole.map(INT.convert(&whole.0, Kind::Float), |whole| whole as f32)
        }
    };
    assert_holds(&result.0, result.1.map(f64::from), [&a.0, &b.0]);
    result
}

fn integer(random: &mut Random, depth: usize) -> Sample<i32> {
    if depth == 0 || random.below(4) == 0 {
        let real = float(random, depth);
        return real.map(Kind::Float.convert(&real.0, INT), |real| real as i32);
    }
    let other_depth = random.below(depth);
    let (a, b) = (integer(random, depth - 1), integer(random, other_depth));
    let binary = |op| INT.binary(op, &a.0, &b.0);
    let result = match random.below(9) {
        0 => a.zip(&b, binary(Op::Add), i32::wrapping_add),
        1 => a.zip(&b, binary(Op::Subtract), i32::wrapping_sub),
        2 => a.zip(&b, binary(Op::Multiply), i32::wrapping_mul),
        3 => a.zip(&b, binary(Op::Divide), |a, b| a.checked_div(b).unwrap_or(a)),
        4 => a.zip(&b, binary(Op::Modulo), |a, b| a.checked_rem(b).unwrap_or(0)),
        5 => a.zip(&b, binary(Op::And), |a, b| a & b),
        6 => a.zip(&b, binary(Op::GreaterEqual), |a, b| (a >= b).into()),
        7 => a.zip(&b, INT.read(&a.0).min(&INT.read(&b.0)), i32::min),
        _ => a.zip(&b, INT.read(&a.0).max(&INT.read(&b.0)), i32::max),
    };
    assert_holds(&INT.read(&result.0), result.1.map(f64::from), [&a.0, &b.0]);
    result
}

fn assert_holds(number: &Number, values: [f64; PIXELS.len()], operands: [&Number; 2]) {
    for ((x, width), value) in PIXELS.into_iter().zip(values) {
        let here = number.all_terms().fold(Interval::ZERO, |sum, term| {
            let index = if term.monomial.factor == Factor::One { 1 } else { x };
            let scale = f64::from(index) * f64::from(width).powi(term.monomial.powers[0].into());
            sum + term.coefficient * Interval::exact(scale)
        });
        for range in [here, number.bounds()] {
            let range = range.with_relative_error(1e-12);
            assert!(
                range.is_any()
                    || range.lo <= value && value <= range.hi
                    || number.bounds().is_any() && value.is_nan(),
                "{value} at {x} of {width} is outside {range:?}\n{number:?}\nfrom {operands:#?}"
            );
        }
    }
}

#[test]
fn abstract_numbers_hold_the_concrete_ones() {
    let mut random = Random(0x2545_f491_4f6c_dd1d);
    let moving = (0..10_000).filter(|_| float(&mut random, 5).0.moves()).count();
    assert!(moving > 500, "only {moving} results kept their position");
}
