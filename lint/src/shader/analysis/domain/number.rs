//! Sums of terms, with the arithmetic of the reals.

use std::ops::{Add, Mul, Neg, Sub};
use std::rc::Rc;

use super::{Axis, Factor, Interval, Monomial};

/// Coordinates have few terms. A longer sum is given up.
const MAX_TERMS: usize = 8;

/// A coefficient times a monomial.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Term {
    /// What is multiplied.
    pub monomial: Monomial,
    /// By how much.
    pub coefficient: Interval,
}

/// What is known about one scalar: it equals this sum, for some choice of each coefficient.
#[derive(Clone, Debug, PartialEq)]
pub struct Number {
    /// The coefficient of [`Monomial::ONE`].
    pub constant: Interval,
    /// The other terms, sorted. Most numbers have none, and cost no allocation.
    terms: Option<Rc<[Term]>>,
    /// The choice of coefficients depends on the position or on a texel. No proof rests on this:
    /// it only tells a neighbourhood of unknown radius from an arbitrary read.
    pub varies: bool,
    /// The nominal coefficients do not hold near the target's edges.
    pub clamped: bool,
}

/// How two possibilities become one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merge {
    /// As tightly as possible.
    Join,
    /// Widen plain intervals but join sums, which may only differ by float error.
    WidenPlain,
    /// Widen everything, so that a loop settles.
    Widen,
}

impl Number {
    /// Anything, but the same for every invocation.
    pub const UNIFORM: Self = Self::plain(Interval::ANY, false);
    /// Anything.
    pub const UNKNOWN: Self = Self::plain(Interval::ANY, true);

    /// A number without terms.
    pub const fn plain(constant: Interval, varies: bool) -> Self {
        Self { constant, terms: None, varies: varies && constant.lo != constant.hi, clamped: false }
    }

    /// Exactly `value`, which a GPU may not keep unless it is finite.
    pub const fn exact(value: f64) -> Self {
        if value.is_finite() { Self::plain(Interval::exact(value), false) } else { Self::UNIFORM }
    }

    /// One term.
    pub fn term(coefficient: Interval, monomial: Monomial) -> Self {
        let mut sum = Sum::new();
        sum.add(Some(monomial), coefficient);
        sum.finish(false, false)
    }

    /// Exactly `monomial`.
    pub fn symbol(monomial: Monomial) -> Self {
        Self::term(Interval::exact(1.0), monomial)
    }

    /// The pixel's index along `axis`, plus `fraction`.
    pub fn pixel(axis: Axis, fraction: Interval) -> Self {
        Self { constant: fraction, ..Self::symbol(Monomial::of(Factor::Pixel(axis))) }
    }

    /// Anything, as the result of an operation on `operands`.
    pub fn unknown_from(operands: &[&Self]) -> Self {
        Self::within(Interval::ANY, operands)
    }

    /// Something in `bounds`, as the result of an operation on `operands`.
    pub fn within(bounds: Interval, operands: &[&Self]) -> Self {
        Self::plain(bounds, operands.iter().any(|number| number.differs()))
    }

    /// The terms other than the constant.
    pub fn terms(&self) -> &[Term] {
        match &self.terms {
            Some(terms) => terms,
            None => &[],
        }
    }

    /// The terms, and the constant unless it is a zero beside other terms.
    pub fn all_terms(&self) -> impl Iterator<Item = Term> + Clone {
        let constant = (self.is_plain() || !self.constant.is_zero())
            .then_some(Term { monomial: Monomial::ONE, coefficient: self.constant });
        constant.into_iter().chain(self.terms().iter().copied())
    }

    /// The coefficient of `monomial`.
    pub fn coefficient(&self, monomial: Monomial) -> Interval {
        if monomial == Monomial::ONE {
            return self.constant;
        }
        let term = self.terms().iter().find(|term| term.monomial == monomial);
        term.map_or(Interval::ZERO, |term| term.coefficient)
    }

    /// Whether it has no terms.
    pub fn is_plain(&self) -> bool {
        self.terms.is_none()
    }

    /// Whether it can be anything.
    pub fn is_unknown(&self) -> bool {
        self.terms.is_none() && self.constant.is_any()
    }

    /// The one value that it has.
    pub fn value(&self) -> Option<f64> {
        match self.terms {
            None => self.constant.value(),
            Some(_) => None,
        }
    }

    /// Whether it has a term in the pixel's index, a vertex's value or the workgroup's index.
    pub fn moves(&self) -> bool {
        // Such terms sort last.
        matches!(self.terms(), [.., last] if last.monomial.moves())
    }

    /// Whether it has a term in the workgroup's index.
    pub fn is_per_workgroup(&self) -> bool {
        // Such terms sort last of all.
        matches!(self.terms(), [.., last] if matches!(last.monomial.factor, Factor::Workgroup(_)))
    }

    /// Whether it may differ between invocations.
    pub fn differs(&self) -> bool {
        self.varies || self.moves()
    }

    /// Replaces each term, the constant included.
    pub fn map_terms(&self, change: impl Fn(Term) -> Interval) -> Self {
        let mut sum = Sum::new();
        for term in self.all_terms() {
            sum.add(Some(term.monomial), change(term));
        }
        sum.finish(self.varies, self.clamped)
    }

    /// One over the value.
    pub fn reciprocal(&self) -> Self {
        match self.terms() {
            [term] if self.constant.is_zero() && !term.monomial.moves() => {
                let mut sum = Sum::new();
                let monomial = term.monomial.inverse_sizes();
                sum.add(Some(monomial), term.coefficient.reciprocal());
                sum.finish(self.varies, self.clamped)
            }
            _ => Self::within(self.bounds().reciprocal(), &[self]),
        }
    }

    /// Holds both `self` and `next`.
    pub fn merge(&self, next: &Self, how: Merge) -> Self {
        if self == next {
            return self.clone();
        }
        let plain = self.is_plain() && next.is_plain();
        let merge = |a: Interval, b: Interval| match how {
            Merge::Widen => a.widen(b),
            Merge::WidenPlain if plain => a.widen(b),
            _ => a.hull(b),
        };
        if plain {
            let varies = self.varies || next.varies;
            return Self::plain(merge(self.constant, next.constant), varies);
        }
        if self.is_unknown() || next.is_unknown() {
            return Self::unknown_from(&[self, next]);
        }
        let mut sum = Sum::new();
        sum.constant = merge(self.constant, next.constant);
        for term in self.terms() {
            let other = next.coefficient(term.monomial);
            sum.add(Some(term.monomial), merge(term.coefficient, other));
        }
        for term in next.terms() {
            if self.coefficient(term.monomial).is_zero() {
                sum.add(Some(term.monomial), merge(Interval::ZERO, term.coefficient));
            }
        }
        sum.finish(self.varies || next.varies, self.clamped || next.clamped)
    }
}

impl Add for &Number {
    type Output = Number;

    fn add(self, other: Self) -> Number {
        let (varies, clamped) = (self.varies || other.varies, self.clamped || other.clamped);
        let constant = self.constant + other.constant;
        if self.is_plain() && other.is_plain() {
            return Number::plain(constant, varies);
        }
        if (self.is_plain() || other.is_plain()) && !varies {
            return Number {
                constant,
                terms: self.terms.as_ref().or(other.terms.as_ref()).cloned(),
                varies,
                clamped,
            };
        }
        let mut sum = Sum::new();
        sum.constant = constant;
        for term in self.terms().iter().chain(other.terms()) {
            sum.add(Some(term.monomial), term.coefficient);
        }
        sum.finish(varies, clamped)
    }
}

impl Neg for &Number {
    type Output = Number;

    fn neg(self) -> Number {
        if self.is_plain() {
            return Number::plain(-self.constant, self.varies);
        }
        self.map_terms(|term| -term.coefficient)
    }
}

impl Sub for &Number {
    type Output = Number;

    fn sub(self, other: Self) -> Number {
        self + &-other
    }
}

impl Mul for &Number {
    type Output = Number;

    fn mul(self, other: Self) -> Number {
        let varies = self.varies || other.varies;
        if self.is_plain() && other.is_plain() {
            return Number::plain(self.constant * other.constant, varies);
        }
        if self.moves() && other.moves() {
            return Number::UNKNOWN;
        }
        let mut sum = Sum::new();
        for a in self.all_terms() {
            for b in other.all_terms() {
                sum.add(a.monomial.times(b.monomial), a.coefficient * b.coefficient);
            }
        }
        sum.finish(varies, self.clamped || other.clamped)
    }
}

/// Collects like terms without allocating.
struct Sum {
    constant: Interval,
    terms: [Term; MAX_TERMS],
    len: usize,
    /// A term did not fit.
    lost: bool,
}

impl Sum {
    fn new() -> Self {
        let unused = Term { monomial: Monomial::ONE, coefficient: Interval::ZERO };
        Self { constant: Interval::ZERO, terms: [unused; MAX_TERMS], len: 0, lost: false }
    }

    fn add(&mut self, monomial: Option<Monomial>, coefficient: Interval) {
        let Some(monomial) = monomial else {
            self.lost = true;
            return;
        };
        if monomial == Monomial::ONE {
            self.constant = self.constant + coefficient;
            return;
        }
        let mut at = 0;
        while at < self.len && self.terms[at].monomial < monomial {
            at += 1;
        }
        if at < self.len && self.terms[at].monomial == monomial {
            self.terms[at].coefficient = self.terms[at].coefficient + coefficient;
            if self.terms[at].coefficient.is_zero() {
                self.terms.copy_within(at + 1..self.len, at);
                self.len -= 1;
            }
        } else if self.len == MAX_TERMS {
            self.lost = true;
        } else if !coefficient.is_zero() {
            if at < self.len {
                self.terms.copy_within(at..self.len, at + 1);
            }
            self.terms[at] = Term { monomial, coefficient };
            self.len += 1;
        }
    }

    fn finish(&self, varies: bool, clamped: bool) -> Number {
        let terms = &self.terms[..self.len];
        // No later operation could make a coordinate of these, so they take the cheap form.
        let hopeless = |term: &Term| {
            !term.coefficient.is_bounded() && (varies || term.monomial.moves())
                || matches!(term.monomial.factor, Factor::Vertex(_))
                    && term.coefficient.nominal.is_nan()
        };
        if self.lost || varies && !self.constant.is_bounded() || terms.iter().any(hopeless) {
            return Number::UNKNOWN;
        }
        if terms.is_empty() {
            return Number::plain(self.constant, varies);
        }
        Number { constant: self.constant, terms: Some(terms.into()), varies, clamped }
    }
}
