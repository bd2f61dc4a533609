//! Intervals that also remember the value that the author meant.

use std::ops::{Add, Mul, Neg};

/// A real number between two bounds. Only [`Interval::ANY`] can also stand for a NaN.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    /// The lower bound, float error included.
    pub lo: f64,
    /// The upper bound, float error included.
    pub hi: f64,
    /// The value without float error, away from the target's edges. NaN if there is no single one.
    ///
    /// It tells a read that is in place but for rounding from one that is slightly offset.
    pub nominal: f64,
}

impl Interval {
    /// Nothing is known.
    pub const ANY: Self = Self::between(f64::NEG_INFINITY, f64::INFINITY);
    /// Exactly zero.
    pub const ZERO: Self = Self::exact(0.0);

    /// Exactly `value`.
    pub const fn exact(value: f64) -> Self {
        Self::between(value, value)
    }

    /// Anything from `lo` to `hi`.
    pub const fn between(lo: f64, hi: f64) -> Self {
        let nominal = if lo == hi { lo } else { f64::NAN };
        Self { lo, hi, nominal }
    }

    /// The same bounds around `nominal`, unless they leave only one value.
    pub fn meaning(self, nominal: f64) -> Self {
        let nominal = self.value().unwrap_or(nominal);
        Self { nominal, ..self }
    }

    /// Allows `error` more on each side.
    pub fn give_or_take(self, error: f64) -> Self {
        Self { lo: self.lo - error, hi: self.hi + error, nominal: self.nominal }
    }

    /// Allows an error in proportion to the value.
    pub fn with_relative_error(self, error: f64) -> Self {
        Self {
            lo: self.lo - self.lo.abs() * error,
            hi: self.hi + self.hi.abs() * error,
            nominal: self.nominal,
        }
    }

    /// The one value, if the bounds meet.
    pub fn value(self) -> Option<f64> {
        if self.lo == self.hi { Some(self.lo) } else { None }
    }

    /// Whether it is exactly zero.
    pub fn is_zero(self) -> bool {
        self.lo == 0.0 && self.hi == 0.0
    }

    /// Whether neither bound is finite.
    pub fn is_any(self) -> bool {
        self.lo == f64::NEG_INFINITY && self.hi == f64::INFINITY
    }

    /// Whether both bounds are finite.
    pub fn is_bounded(self) -> bool {
        self.lo > f64::NEG_INFINITY && self.hi < f64::INFINITY
    }

    /// Whether it lies in `lo..=hi`.
    pub fn is_within(self, lo: f64, hi: f64) -> bool {
        lo <= self.lo && self.hi <= hi
    }

    /// The largest absolute value.
    pub fn magnitude(self) -> f64 {
        (-self.lo).max(self.hi)
    }

    /// How far the value can be from the nominal one. NaN if there is none.
    pub fn error(self) -> f64 {
        (self.hi - self.nominal).max(self.nominal - self.lo)
    }

    /// The image under a function that never decreases.
    pub fn map(self, function: impl Fn(f64) -> f64) -> Self {
        Self::between(function(self.lo), function(self.hi)).meaning(function(self.nominal))
    }

    /// One over the value.
    pub fn reciprocal(self) -> Self {
        if self.lo > 0.0 || self.hi < 0.0 {
            Self::between(1.0 / self.hi, 1.0 / self.lo).meaning(1.0 / self.nominal)
        } else {
            Self::ANY
        }
    }

    /// Holds both.
    pub fn hull(self, other: Self) -> Self {
        // Two routes to one value differ by the analysis's own rounding.
        let agree = (self.nominal - other.nominal).abs() <= 1e-12 * self.nominal.abs();
        Self {
            lo: self.lo.min(other.lo),
            hi: self.hi.max(other.hi),
            nominal: if agree { self.nominal } else { f64::NAN },
        }
    }

    /// Holds both, and moves a growing bound so far that it can only move a few times.
    ///
    /// It stops at zero and at the ends of `i32`, so that a loop counter is not taken to wrap.
    pub fn widen(self, next: Self) -> Self {
        let mut wide = self.hull(next);
        if wide.lo < self.lo {
            let mut stops = [0.0, f64::from(i32::MIN)].into_iter();
            wide.lo = stops.find(|&s| s <= wide.lo).unwrap_or(f64::NEG_INFINITY);
        }
        if wide.hi > self.hi {
            let stop = f64::from(i32::MAX);
            wide.hi = if wide.hi <= stop { stop } else { f64::INFINITY };
        }
        wide
    }
}

impl PartialEq for Interval {
    fn eq(&self, other: &Self) -> bool {
        self.lo == other.lo
            && self.hi == other.hi
            && (self.nominal == other.nominal || self.nominal.is_nan() && other.nominal.is_nan())
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            lo: self.lo + other.lo,
            hi: self.hi + other.hi,
            nominal: self.nominal + other.nominal,
        }
    }
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { lo: -self.hi, hi: -self.lo, nominal: -self.nominal }
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let nominal = self.nominal * other.nominal;
        let (a, b) = (self.lo * other.lo, self.lo * other.hi);
        let (c, d) = (self.hi * other.lo, self.hi * other.hi);
        // Zero times infinity is a NaN on a GPU too.
        if (a + b + c + d).is_nan() {
            return Self::ANY.meaning(nominal);
        }
        Self::between(a.min(b).min(c.min(d)), a.max(b).max(c.max(d))).meaning(nominal)
    }
}
