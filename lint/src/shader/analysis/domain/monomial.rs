//! The symbols that numbers are made of.

/// The largest width or height that proofs allow for.
pub const MAX_SIZE: f64 = 16384.0;

/// Higher powers of a size never come back to a coordinate.
const MAX_POWER: i8 = 3;

/// A direction on the target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Axis {
    /// Along a row.
    X,
    /// Down a column.
    Y,
}

impl Axis {
    /// In the order of a vector's components.
    pub const BOTH: [Self; 2] = [Self::X, Self::Y];
}

/// The part of a monomial that differs between invocations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Factor {
    /// There is none.
    One,
    /// The pixel's whole-number index, from 0 to the size less one.
    Pixel(Axis),
    /// A float that each vertex has its own value of, such as one component of an attribute.
    Vertex(u8),
    /// The workgroup's index. It has no bounds: it is only there to cancel.
    Workgroup(Axis),
}

/// A factor times powers of the target's width and height.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Monomial {
    /// What differs between invocations.
    pub factor: Factor,
    /// The powers of the width and of the height.
    pub powers: [i8; 2],
}

impl Monomial {
    /// The number one.
    pub const ONE: Self = Self::of(Factor::One);

    /// `factor` alone.
    pub const fn of(factor: Factor) -> Self {
        let powers = [0, 0];
        Self { factor, powers }
    }

    /// A power of the target's size along `axis`.
    pub fn size(axis: Axis, power: i8) -> Self {
        let mut monomial = Self::ONE;
        monomial.powers[axis as usize] = power;
        monomial
    }

    /// The powers of the size, without the factor.
    pub fn sizes(self) -> Self {
        let factor = Factor::One;
        Self { factor, ..self }
    }

    /// One over [`Self::sizes`].
    pub fn inverse_sizes(self) -> Self {
        let powers = [-self.powers[0], -self.powers[1]];
        Self { powers, ..Self::ONE }
    }

    /// Whether it differs between invocations.
    pub fn moves(self) -> bool {
        !matches!(self.factor, Factor::One)
    }

    /// Whether it is always a whole number.
    pub fn is_whole(self) -> bool {
        !matches!(self.factor, Factor::Vertex(_)) && self.powers[0] >= 0 && self.powers[1] >= 0
    }

    /// The product, if that is still affine.
    pub fn times(self, other: Self) -> Option<Self> {
        let factor = match (self.factor, other.factor) {
            (Factor::One, factor) | (factor, Factor::One) => factor,
            _ => return None,
        };
        let width = self.powers[0] + other.powers[0];
        let height = self.powers[1] + other.powers[1];
        let powers = [width, height];
        (width.abs() <= MAX_POWER && height.abs() <= MAX_POWER).then_some(Self { factor, powers })
    }

    /// The least and greatest value of [`Self::sizes`], for sides from `least` to `most`.
    pub fn size_range(self, least: f64, most: f64) -> (f64, f64) {
        let (mut lo, mut hi) = (1.0, 1.0);
        for power in self.powers {
            for _ in 0..power {
                (lo, hi) = (lo * least, hi * most);
            }
            for _ in power..0 {
                (lo, hi) = (lo / most, hi / least);
            }
        }
        (lo, hi)
    }

    /// The greatest value on a target whose sides are both `size`.
    pub fn reach(self, size: f64) -> f64 {
        let factor = match self.factor {
            Factor::One => 1.0,
            Factor::Pixel(_) => size,
            Factor::Vertex(_) | Factor::Workgroup(_) => f64::INFINITY,
        };
        factor * self.size_range(size, size).1
    }
}
