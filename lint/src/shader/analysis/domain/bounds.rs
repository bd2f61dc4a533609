//! The range of a number over every pixel of every target.

use super::{Axis, Factor, Interval, MAX_SIZE, Monomial, Number, Term};

impl Number {
    /// Holds every value that it can have.
    pub fn bounds(&self) -> Interval {
        self.bounds_from(1.0)
    }

    /// Holds every value that it can have on targets whose sides are at least `least`.
    pub fn bounds_from(&self, least: f64) -> Interval {
        if self.is_plain() {
            return self.constant;
        }
        if !self.constant.is_bounded() {
            return Interval::ANY;
        }
        self.range(least, |coefficient| (coefficient.lo, coefficient.hi))
    }

    /// Holds every value that it would have without float error and clamping.
    pub fn nominal_bounds(&self) -> Interval {
        self.range(1.0, |coefficient| (coefficient.nominal, coefficient.nominal))
    }

    /// The sum is affine in the pixel's index, so its extremes are at the target's corners.
    /// Putting `size - 1` for the index first is what proves `uv < 1` and `x <= width - 1`.
    fn range(&self, least: f64, ends: impl Fn(Interval) -> (f64, f64)) -> Interval {
        let mut moves = [false; 2];
        for term in self.all_terms() {
            let (lo, hi) = ends(term.coefficient);
            match term.monomial.factor {
                _ if !(hi - lo).is_finite() => return Interval::ANY,
                Factor::Vertex(_) | Factor::Workgroup(_) => return Interval::ANY,
                Factor::Pixel(axis) => moves[axis as usize] = true,
                Factor::One => {}
            }
        }
        let (mut lo, mut hi) = (f64::INFINITY, f64::NEG_INFINITY);
        let mut corner = Corner(Vec::with_capacity(8));
        for far in [[false, false], [true, false], [false, true], [true, true]] {
            if far[0] && !moves[0] || far[1] && !moves[1] {
                continue;
            }
            corner.0.clear();
            for term in self.all_terms() {
                corner.substitute(term, ends(term.coefficient), far);
            }
            let (corner_lo, corner_hi) = corner.range(least);
            (lo, hi) = (lo.min(corner_lo), hi.max(corner_hi));
        }
        Interval::between(lo, hi)
    }

    /// The change from one pixel to the next along `axis`. Only its nominal value is known, since a
    /// GPU's derivative is indeterminate where control flow is not uniform.
    pub fn slope(&self, axis: Axis) -> Self {
        if self.varies {
            return Self::UNKNOWN;
        }
        let along = |term: &&Term| term.monomial.factor == Factor::Pixel(axis);
        let slopes = self.terms().iter().filter(along).map(|term| {
            let coefficient = Interval::ANY.meaning(term.coefficient.nominal);
            Self::term(coefficient, term.monomial.sizes())
        });
        let none = Self::plain(Interval::ANY.meaning(0.0), false);
        slopes.fold(none, |sum, slope| &sum + &slope)
    }
}

/// A number's lower and upper sums at one corner, as coefficients of powers of the size.
struct Corner(Vec<(Monomial, f64, f64)>);

impl Corner {
    fn substitute(&mut self, term: Term, (lo, hi): (f64, f64), far: [bool; 2]) {
        let sizes = term.monomial.sizes();
        match term.monomial.factor {
            Factor::Pixel(axis) if far[axis as usize] => {
                let mut times_size = sizes;
                times_size.powers[axis as usize] += 1;
                self.add(times_size, lo, hi);
                self.add(sizes, -lo, -hi);
            }
            Factor::Pixel(_) => {}
            _ => self.add(sizes, lo, hi),
        }
    }

    fn add(&mut self, sizes: Monomial, lo: f64, hi: f64) {
        match self.0.iter_mut().find(|entry| entry.0 == sizes) {
            Some(entry) => *entry = (sizes, entry.1 + lo, entry.2 + hi),
            None => self.0.push((sizes, lo, hi)),
        }
    }

    fn range(&self, least: f64) -> (f64, f64) {
        let mut range = (0.0, 0.0);
        for &(sizes, lo, hi) in &self.0 {
            let (small, large) = sizes.size_range(least, MAX_SIZE);
            range.0 += lo * if lo > 0.0 { small } else { large };
            range.1 += hi * if hi > 0.0 { large } else { small };
        }
        range
    }
}
