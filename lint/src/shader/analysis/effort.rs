//! Counts the work of one invocation, for deciding whether to do it again for each tap.
//!
//! Both sides of a branch count, and constants do not. Nothing but that decision rests on the counts.

use naga::{Expression, MathFunction as Math, TypeInner};

/// Textures past this many share counters with earlier ones, which only counts too much.
const SLOTS: usize = 16;

/// How many iterations stand for a loop that was not followed one by one.
const MANY: u32 = 1_000;

/// Running totals.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effort {
    /// Scalar operations.
    pub operations: u32,
    fetches: [u32; SLOTS],
}

impl Effort {
    /// Counts `expression`, whose result has the type `ty`.
    pub fn compute(&mut self, expression: &Expression, ty: &TypeInner) {
        let each = match expression {
            Expression::Math {
                fun:
                    Math::Sin
                    | Math::Cos
                    | Math::Tan
                    | Math::Tanh
                    | Math::Atan
                    | Math::Atan2
                    | Math::Pow
                    | Math::Exp
                    | Math::Exp2
                    | Math::Log
                    | Math::Log2
                    | Math::Sqrt
                    | Math::InverseSqrt
                    | Math::Dot
                    | Math::Length
                    | Math::Distance
                    | Math::Normalize
                    | Math::SmoothStep,
                ..
            } => 4,
            Expression::Math { .. } => 2,
            Expression::Unary { .. }
            | Expression::Binary { .. }
            | Expression::Select { .. }
            | Expression::As { .. } => 1,
            _ => return,
        };
        let scalars = match *ty {
            TypeInner::Vector { size, .. } => size.into(),
            TypeInner::Matrix { columns, rows, .. } => u32::from(columns) * u32::from(rows),
            _ => 1,
        };
        self.operations = self.operations.saturating_add(each * scalars);
    }

    /// Counts a read of the texture in `slot`.
    pub fn fetch(&mut self, slot: usize) {
        self.fetches[slot % SLOTS] = self.fetches(slot).saturating_add(1);
    }

    /// How often the texture in `slot` is read.
    pub fn fetches(&self, slot: usize) -> u32 {
        self.fetches[slot % SLOTS]
    }

    /// What was done since the totals were `earlier`.
    pub fn since(&self, earlier: &Self) -> Self {
        self.zip(earlier, u32::saturating_sub)
    }

    /// Counts `more` once.
    pub fn add(&mut self, more: &Self) {
        *self = self.zip(more, u32::saturating_add);
    }

    /// Counts `iteration` for a loop whose length is not known.
    pub fn add_many(&mut self, iteration: &Self) {
        *self = self.zip(iteration, |total, more| total.saturating_add(more.saturating_mul(MANY)));
    }

    fn zip(&self, other: &Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            operations: combine(self.operations, other.operations),
            fetches: std::array::from_fn(|slot| combine(self.fetches[slot], other.fetches[slot])),
        }
    }
}
