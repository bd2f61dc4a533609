//! Whether an integer stays within the target. A sum of terms cannot say that after a clamp.

use super::{Axis, Kind, Monomial, Number, Scalar};

/// The edges of the target that an integer is known not to cross.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edges(u8);

impl Edges {
    /// Nothing is known.
    pub const NONE: Self = Self(0);
    /// It is not negative.
    const NEAR: Self = Self(1);

    /// It is less than the size along `axis`.
    fn far(axis: Axis) -> Self {
        Self(2 << axis as u8)
    }

    /// What holds of `scalar`, which has an integer type of this `kind`.
    pub fn of(scalar: &Scalar, kind: Kind) -> Self {
        let (number, mut edges) = (kind.read(&scalar.number), scalar.edges);
        if number.bounds().lo >= 0.0 || matches!(kind, Kind::Integer { signed: false, .. }) {
            edges.0 |= Self::NEAR.0;
        }
        for axis in Axis::BOTH {
            if (&number - &Number::symbol(Monomial::size(axis, 1))).bounds().hi < 0.0 {
                edges.0 |= Self::far(axis).0;
            }
        }
        edges
    }

    /// Whether the integer is an index along `axis`.
    pub fn is_inside(self, axis: Axis) -> bool {
        let both = Self::NEAR.0 | Self::far(axis).0;
        self.0 & both == both
    }

    /// What holds of a value that is either of the two.
    pub fn either(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// What holds of the lesser.
    pub fn min(self, other: Self) -> Self {
        Self(self.either(other).0 | (self.0 | other.0) & !Self::NEAR.0)
    }

    /// What holds of the greater.
    pub fn max(self, other: Self) -> Self {
        Self(self.either(other).0 | (self.0 | other.0) & Self::NEAR.0)
    }

    /// What still holds after a conversion. An index is the same in every 32-bit type.
    pub fn converted(self, to: Kind) -> Self {
        let is_index = Axis::BOTH.into_iter().any(|axis| self.is_inside(axis));
        if is_index && matches!(to, Kind::Integer { bits: 32, .. }) { self } else { Self::NONE }
    }
}
