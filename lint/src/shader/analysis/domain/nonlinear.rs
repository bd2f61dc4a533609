//! Rounding and clamping: not affine, but part of most coordinates.

use super::{Factor, Interval, Merge, Number};

/// A clamp that can move a coordinate by more texels than this is not just guarding an edge.
const EDGE: f64 = 256.0;

/// More than the error of the analysis's own `f64` arithmetic.
const SLACK: f64 = 1e-9;

/// Which whole number a fraction goes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    /// `floor`.
    Down,
    /// `ceil`.
    Up,
    /// `round`. A tie may go either way.
    Nearest,
    /// `trunc`, and conversion to an integer.
    TowardZero,
}

impl Rounding {
    fn apply(self, bounds: Interval) -> Interval {
        match self {
            Self::Down => bounds.map(f64::floor),
            Self::Up => bounds.map(f64::ceil),
            Self::TowardZero => bounds.map(f64::trunc),
            Self::Nearest => Interval::between((bounds.lo - 0.5).ceil(), (bounds.hi + 0.5).floor()),
        }
    }
}

impl Number {
    /// Rounds to a whole number.
    pub fn round(&self, rounding: Rounding) -> Self {
        if self.is_plain() {
            return Self::plain(rounding.apply(self.constant), self.varies);
        }
        let moved_by = match rounding {
            Rounding::Down => Interval::between(-1.0, SLACK),
            Rounding::Up => Interval::between(-SLACK, 1.0),
            Rounding::Nearest => Interval::between(-0.5 - SLACK, 0.5 + SLACK),
            Rounding::TowardZero => return self.truncate(),
        };
        self.round_fraction(rounding).unwrap_or_else(|| {
            let bounds = self.bounds();
            match rounding.apply(bounds.give_or_take(SLACK)).value() {
                Some(whole) => Self::exact(whole),
                None => self + &Self::plain(moved_by, self.moves() && bounds.is_bounded()),
            }
        })
    }

    /// Where the terms are nearly whole, sets their whole part aside and rounds what is left.
    fn round_fraction(&self, rounding: Rounding) -> Option<Self> {
        let mut whole = self.map_terms(|term| {
            let nearest = term.coefficient.nominal.round();
            let kept = term.monomial.is_whole() && nearest.is_finite();
            Interval::exact(if kept { nearest } else { 0.0 })
        });
        whole.constant = Interval::ZERO;
        let fraction = self - &whole;
        let mut drift = fraction.clone();
        drift.constant = Interval::ZERO;
        if drift.bounds().magnitude() >= 0.5 {
            return None;
        }
        let slack = if fraction.is_plain() { 0.0 } else { SLACK };
        let nominal = rounding.apply(fraction.nominal_bounds()).nominal;
        let rounded = rounding.apply(fraction.bounds().give_or_take(slack));
        let varies = self.varies || whole.is_plain() && self.moves();
        Some(&whole + &Self::plain(rounded.meaning(nominal), varies))
    }

    fn truncate(&self) -> Self {
        let bounds = self.bounds();
        if bounds.hi <= 0.0 {
            return self.round(Rounding::Up);
        }
        let floor = self.round(Rounding::Down);
        if bounds.lo >= 0.0 {
            return floor;
        }
        // A negative number goes up instead, but never past zero.
        let tight = floor.merge(&floor.max(&Self::exact(0.0)), Merge::Join);
        if tight.moves() && tight.bounds().is_bounded() {
            tight
        } else {
            floor.merge(&self.round(Rounding::Up), Merge::Join)
        }
    }

    /// The greater of the two.
    pub fn max(&self, other: &Self) -> Self {
        -&(-self).min(&-other)
    }

    /// The lesser of the two. As in WGSL, a NaN gives the other operand.
    pub fn min(&self, other: &Self) -> Self {
        let difference = (self - other).bounds();
        if difference.hi <= 0.0 {
            return self.clone();
        }
        if difference.lo >= 0.0 {
            return other.clone();
        }
        let held = match (self.moves(), other.moves()) {
            (true, false) => self.held_under(other),
            (false, true) => other.held_under(self),
            _ => None,
        };
        held.unwrap_or_else(|| {
            let (a, b) = (self.bounds(), other.bounds());
            let least = Interval::between(a.lo.min(b.lo), a.hi.min(b.hi));
            Self::within(least, &[self, other])
        })
    }

    /// The minimum of a coordinate and a limit at the target's edge: the same coordinate, with an
    /// offset that reaches far enough down.
    fn held_under(&self, limit: &Self) -> Option<Self> {
        let mut moving = self.terms().iter().filter(|term| term.monomial.moves());
        let (slope, None) = (moving.next()?, moving.next()) else {
            return None;
        };
        let step = slope.coefficient.nominal.abs();
        if !matches!(slope.monomial.factor, Factor::Pixel(_)) || !step.is_normal() {
            return None;
        }
        let per_texel = Self::term(Interval::exact(1.0 / step), slope.monomial.inverse_sizes());
        let texels_over = |number: &Self| &(number - limit) * &per_texel;

        let excess = if self.bounds().is_bounded() {
            let lowest = self.map_terms(|term| Interval::exact(term.coefficient.lo));
            let excess = texels_over(&lowest).bounds().hi.max(0.0);
            // Halves of a texel stay exact, so that rounding later adds nothing to the radius.
            let exact = excess <= EDGE && (excess * 2.0).fract() == 0.0;
            if exact { excess } else { excess + SLACK * excess.max(1.0) }
        } else {
            f64::INFINITY
        };
        // A limit from a uniform is most likely the size. Either way the radius is then unknown.
        let at_edge = excess <= EDGE
            || !limit.varies && limit.bounds().magnitude() >= f64::from(i32::MAX)
            || texels_over(&Self::term(slope.coefficient, slope.monomial)).bounds().hi <= EDGE;
        if !at_edge {
            return None;
        }
        let pulled_back = Interval::between(-excess * step, 0.0).meaning(0.0);
        let mut held = self + &Self::term(pulled_back, slope.monomial.sizes());
        held.clamped |= limit.clamped || texels_over(self).nominal_bounds().hi > SLACK;
        Some(held)
    }

    /// The absolute value.
    pub fn abs(&self) -> Self {
        let bounds = self.bounds();
        if bounds.lo >= 0.0 {
            self.clone()
        } else if bounds.hi <= 0.0 {
            -self
        } else if bounds.is_any() {
            Self::unknown_from(&[self])
        } else {
            Self::within(Interval::between(0.0, bounds.magnitude()), &[self])
        }
    }
}
