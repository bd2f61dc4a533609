//! Turns one read's coordinate into a footprint.

use naga::Span;

use super::Footprint;
use super::domain::{
    Axis, Edges, Factor, Interval, Kind, MAX_SIZE, Monomial, Number, Scalar, Sizes, Term, Value,
};

/// How far from a texel's centre float error may take a sample, in texels at the largest size.
/// Even an untouched `uv` can be a hundredth of a texel out there.
const FLOAT_ERROR: f64 = 1.0 / 16.0;

/// An intended offset below this is lost in the eight bits of a filter's weights.
const NEGLIGIBLE: f64 = 1.0 / 512.0;

/// A read is disproved only if it is out of place on ordinary targets, not just on extreme ones.
const SMALL_TARGET: f64 = 256.0;
const ORDINARY_TARGET: f64 = 1024.0;

/// How a coordinate picks texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// By index.
    Load,
    /// By a fraction of the size, perhaps filtered.
    Sample,
    /// The four texels that a filter would use.
    Gather,
}

/// How a read picks its mip level.
#[derive(Clone, Copy, Debug)]
pub enum Level<'a> {
    /// It is given.
    Exact(&'a Value),
    /// From the coordinate's derivatives, plus this bias.
    Biased(&'a Value),
    /// From these derivatives.
    Gradients([&'a Value; 2]),
}

/// One read of a 2D texture.
#[derive(Clone, Copy, Debug)]
pub struct Read<'a> {
    /// What the coordinate means.
    pub access: Access,
    /// Where it reads.
    pub coordinate: &'a Value,
    /// The offset argument, in texels.
    pub offset: Option<&'a Value>,
    /// The mip level.
    pub level: Level<'a>,
}

/// What is known about one read.
#[derive(Clone, Copy, Debug)]
pub struct Verdict {
    /// What it can reach.
    pub footprint: Footprint,
    /// It is known to be out of place.
    pub disproved: bool,
    /// It takes one whole texel of level 0, and a load stays within the texture.
    pub is_whole: bool,
    /// The expression to blame, where there is one.
    pub moved_by: Span,
    /// The sizes that the footprint relies on.
    pub sizes: Sizes,
}

impl Verdict {
    /// A read that may reach anything.
    pub fn unproven(moved_by: Span) -> Self {
        Self {
            footprint: Footprint::Arbitrary,
            disproved: false,
            is_whole: false,
            moved_by,
            sizes: Sizes::NONE,
        }
    }

    /// The verdict on both. It blames a disproved one, or else the wider; `true` if that is `other`.
    pub fn with(self, other: Self) -> (Self, bool) {
        let rank = |verdict: &Self| (verdict.disproved, width(verdict.footprint));
        let replaced = rank(&other) > rank(&self);
        let both = Self {
            footprint: std::cmp::max_by_key(self.footprint, other.footprint, |&f| width(f)),
            sizes: self.sizes | other.sizes,
            is_whole: self.is_whole && other.is_whole,
            ..if replaced { other } else { self }
        };
        (both, replaced)
    }
}

/// Orders footprints by how much they reach.
fn width(footprint: Footprint) -> (u8, u32) {
    match footprint {
        Footprint::Pixel => (0, 0),
        Footprint::Neighborhood { radius } => (1, radius.unwrap_or(u32::MAX)),
        Footprint::Arbitrary => (2, 0),
    }
}

impl Read<'_> {
    /// Judges a read of the texture in `slot`.
    pub fn judge(&self, slot: usize) -> Verdict {
        let [x, y] = Axis::BOTH.map(|axis| self.judge_axis(axis, slot));
        let mut verdict = x.with(y).0;
        let varies = (0..2).any(|axis| self.coordinate.component(axis).number.varies);
        let (base_level, sizes) = self.is_at_base_level();
        verdict.sizes = verdict.sizes | sizes;
        verdict.is_whole &= base_level;
        verdict.footprint = match verdict.footprint {
            // An offset that jumps between pixels makes an implicit level jump too.
            Footprint::Neighborhood { .. } if varies && matches!(self.level, Level::Biased(_)) => {
                Footprint::Arbitrary
            }
            footprint if base_level => footprint,
            Footprint::Neighborhood { .. } if self.access != Access::Load => {
                Footprint::Neighborhood { radius: None }
            }
            Footprint::Pixel => return Verdict::unproven(Span::UNDEFINED),
            _ => Footprint::Arbitrary,
        };
        verdict
    }

    /// Whether level 0 is read, given a coordinate that moves a texel per pixel.
    fn is_at_base_level(&self) -> (bool, Sizes) {
        match self.level {
            Level::Exact(level) | Level::Biased(level) => {
                let Scalar { number, sizes, .. } = level.scalar();
                // A sampler clamps a negative level. A load does not.
                let least = if self.access == Access::Load { 0.0 } else { f64::MIN };
                (number.bounds().is_within(least, 0.0), *sizes)
            }
            Level::Gradients(gradients) => {
                let mut sizes = Sizes::NONE;
                let short = gradients.iter().all(|gradient| {
                    let [x, y] = Axis::BOTH.map(|axis| {
                        let along = gradient.component(axis as usize);
                        sizes = sizes | along.sizes;
                        in_texels(&along.number, axis).nominal_bounds().magnitude()
                    });
                    x.hypot(y) <= 1.0 + NEGLIGIBLE
                });
                (short, sizes)
            }
        }
    }

    fn judge_axis(&self, axis: Axis, slot: usize) -> Verdict {
        let coordinate = self.coordinate.component(axis as usize);
        if coordinate.number.is_unknown() || coordinate.number.is_per_workgroup() {
            return Verdict {
                disproved: self.access == Access::Gather,
                ..Verdict::unproven(coordinate.moved_by)
            };
        }
        let mut shift = match self.access {
            Access::Load => &coordinate.number - &Number::pixel(axis, Interval::ZERO),
            _ => &in_texels(&coordinate.number, axis) - &Number::pixel(axis, Interval::exact(0.5)),
        };
        if let Some(offset) = self.offset {
            shift = &shift + &offset.component(axis as usize).number;
        }
        let footprint = self.footprint(&shift);
        let own_size_only = coordinate.sizes.without(slot) == Sizes::NONE;
        let displaced = || own_size_only && self.is_displaced(&shift);
        let is_whole = match self.access {
            _ if footprint == Footprint::Pixel => true,
            // A coordinate that is in range as a signed number is the same as an unsigned one.
            Access::Load => {
                Edges::of(coordinate, Kind::Integer { signed: true, bits: 32 }).is_inside(axis)
            }
            Access::Sample => {
                let whole = Number::exact(shift.constant.nominal.round());
                self.footprint(&(&shift - &whole)) == Footprint::Pixel
            }
            Access::Gather => false,
        };
        Verdict {
            footprint,
            is_whole,
            disproved: footprint != Footprint::Pixel
                && (self.access == Access::Gather || displaced()),
            moved_by: coordinate.moved_by,
            sizes: coordinate.sizes,
        }
    }

    /// The footprint of a read that is `shift` texels from the fragment.
    fn footprint(&self, shift: &Number) -> Footprint {
        let furthest = shift.bounds().magnitude();
        let intended = shift.nominal_bounds().magnitude();
        let in_place = match self.access {
            Access::Load => furthest < 1.0,
            Access::Sample => furthest <= FLOAT_ERROR && intended <= NEGLIGIBLE && !shift.clamped,
            Access::Gather => false,
        };
        if in_place {
            return Footprint::Pixel;
        }
        let reach = |term: &Term| term.coefficient.magnitude() * term.monomial.reach(MAX_SIZE);
        let moving = shift.terms().iter().filter(|term| term.monomial.moves());
        if moving.map(reach).sum::<f64>() >= 1.0 {
            return Footprint::Arbitrary;
        }
        let grows_with_size = shift.terms().iter().map(reach).sum::<f64>() >= 1.0;
        if grows_with_size || furthest >= MAX_SIZE {
            return match shift.varies {
                true => Footprint::Arbitrary,
                false => Footprint::Neighborhood { radius: None },
            };
        }
        let radius = match self.access {
            Access::Load => furthest.floor(),
            Access::Gather => furthest.floor() + 1.0,
            Access::Sample if intended.is_finite() => {
                (furthest - FLOAT_ERROR).max(intended - NEGLIGIBLE).ceil()
            }
            // A range has no one intended offset. Float error grows with the size, so what is
            // there at every size is taken as intended.
            Access::Sample => {
                (furthest - FLOAT_ERROR).max(shift.constant.magnitude() - NEGLIGIBLE).ceil()
            }
        };
        Footprint::Neighborhood { radius: Some(radius.max(1.0) as u32) }
    }

    /// Whether `shift` is known not to be zero, at any size. Terms that could cancel prove nothing:
    /// `position.x / 1920.0` is in place on a target of that width.
    fn is_displaced(&self, shift: &Number) -> bool {
        let visible = if self.access == Access::Load { 1.0 } else { FLOAT_ERROR };
        let bounds = shift.bounds_from(SMALL_TARGET);
        // An integer that far out may have wrapped round to zero.
        let far = f64::from(i32::MAX);
        if bounds.is_within(visible, far) || bounds.is_within(-far, -visible) {
            return true;
        }
        let adds_up = |factor: Factor| {
            let terms = shift.all_terms().filter(|term| term.monomial.factor == factor);
            let sizes = terms.map(|t| t.coefficient.nominal * t.monomial.reach(ORDINARY_TARGET));
            let (sum, total) =
                sizes.fold((0.0, 0.0), |(sum, total), size: f64| (sum + size, total + size.abs()));
            (sum.abs() >= visible && total - sum.abs() <= NEGLIGIBLE, total)
        };
        let [(x, along_x), (y, along_y)] = Axis::BOTH.map(|axis| adds_up(Factor::Pixel(axis)));
        // A term that is not known could undo a scale, unless it is as small as a rounding.
        let unknown = shift.all_terms().filter(|term| term.coefficient.nominal.is_nan());
        let doubt = unknown.map(|t| t.coefficient.magnitude() * t.monomial.reach(ORDINARY_TARGET));
        let scaled = (x || y) && doubt.sum::<f64>() * 4.0 <= along_x + along_y;
        scaled || along_x + along_y <= NEGLIGIBLE && adds_up(Factor::One).0
    }
}

fn in_texels(fraction: &Number, axis: Axis) -> Number {
    fraction * &Number::symbol(Monomial::size(axis, 1))
}
