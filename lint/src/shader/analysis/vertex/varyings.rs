//! Vertex outputs as functions of the pixel.

use super::geometry::{Point, side};
use super::outputs::{Layout, Output, POSITION_ERROR, Vertex};
use crate::shader::analysis::domain::{
    Axis, Factor, Interval, Merge, Monomial, Number, Scalar, Sizes, ULP,
};
use crate::shader::analysis::{Plane, Varying};

/// A rasteriser's error, relative to the largest value at a vertex.
const INTERPOLATION_ERROR: f64 = 2.0 * ULP;

/// How far out, in normalised device coordinates, vertices from a buffer are taken to lie.
/// That of the usual fullscreen triangle; it only scales the allowance for float error.
const MESH_EXTENT: f64 = 3.0;

/// What is known about a vertex stage's outputs.
#[derive(Debug, Default)]
pub struct Varyings {
    /// Every vertex of the draw, or none.
    vertices: Vec<Vertex>,
    /// Where they are, if that is known and they have one `w`.
    placement: Option<Placement>,
    /// The outputs for any vertex at all, in terms of its own unknown values.
    pub(super) any_vertex: Option<Vertex>,
}

#[derive(Debug)]
struct Placement {
    points: Vec<Point>,
    /// Three of them that span a large triangle.
    basis: [usize; 3],
}

impl Varyings {
    /// The outputs of `vertices`, which lie at `points`.
    pub(super) fn of(vertices: Vec<Vertex>, points: Option<Vec<Point>>) -> Self {
        Self { vertices, placement: points.and_then(Placement::new), any_vertex: None }
    }

    /// Whether a run for any vertex has nothing to add.
    pub(super) fn is_complete(&self) -> bool {
        let mut known = self.placement.is_some();
        for (_, value) in self.vertices.iter().flat_map(|vertex| &vertex.outputs) {
            value.for_each(&mut |scalar| known &= !scalar.number.is_unknown());
        }
        known
    }

    /// One component at each vertex.
    fn column(&self, location: u32, component: usize) -> Option<Vec<&Scalar>> {
        let column = self.vertices.iter().map(|v| v.output(location, component));
        column.collect::<Option<Vec<_>>>().filter(|c| !c.is_empty())
    }

    /// One component of a flat input: the value at some vertex.
    pub fn flat(&self, location: u32, component: usize) -> Scalar {
        if let Some(column) = self.column(location, component) {
            let first = column[0].clone();
            let mut any = column.iter().fold(first, |any, next| any.merge(next, Merge::Join));
            any.number.varies |= any.number != column[0].number;
            return unblamed(any.number, &column);
        }
        match self.any_vertex.as_ref().and_then(|v| v.output(location, component)) {
            Some(scalar) if !scalar.number.moves() => unblamed(scalar.number.clone(), &[scalar]),
            _ => Scalar::new(Number::UNKNOWN),
        }
    }

    /// One component of an input that is interpolated at `place` in the pixel.
    pub fn interpolated(&self, location: u32, component: usize, place: Interval) -> Scalar {
        let fitted = || {
            let column = self.column(location, component)?;
            let number = self.placement.as_ref()?.interpolate(&column, place)?;
            Some(unblamed(number, &column))
        };
        let related = || {
            let vertex = self.any_vertex.as_ref()?;
            let output = vertex.output(location, component)?;
            Some(unblamed(relate(vertex, &output.number, place)?, &[output]))
        };
        fitted().or_else(related).unwrap_or(Scalar::new(Number::UNKNOWN))
    }

    /// The float outputs that are a constant affine function of position.
    pub(super) fn planes(&self, layout: &Layout) -> Vec<Varying> {
        let floats = layout.outputs.iter().filter(|output| output.float);
        let varying = |output: &Output| {
            let planes = (0..output.len).map(|component| self.plane(output, component));
            Some(Varying { location: output.location, planes: planes.collect::<Option<_>>()? })
        };
        floats.filter_map(varying).collect()
    }

    fn plane(&self, output: &Output, component: usize) -> Option<Plane> {
        let constant = |scalar: &&Scalar| {
            let Interval { nominal, .. } = scalar.number.constant;
            let close = scalar.number.constant.error() <= 16.0 * ULP * nominal.abs().max(1.0);
            (close && scalar.number.is_plain() && scalar.sizes == Sizes::NONE).then_some(nominal)
        };
        let column = self.column(output.location, component)?;
        let values: Vec<f64> = column.iter().map(constant).collect::<Option<_>>()?;
        let placement = self.placement.as_ref()?;
        let plane = placement.fit(|vertex| values[vertex]);
        let largest = values.iter().fold(0.0, |most, value| value.abs().max(most));
        let faithful = placement.points.iter().zip(&values).all(|(&point, &value)| {
            let fitted = evaluate(plane, point);
            fitted as f32 == value as f32 || (fitted - value).abs() <= 1e-14 * largest
        });
        let level = values.iter().all(|&value| value == values[0]);
        (faithful && (level || !output.flat)).then_some(plane)
    }
}

/// The vertex stage's spans may be in another file, so the blame starts afresh.
fn unblamed(number: Number, sources: &[&Scalar]) -> Scalar {
    Scalar { moved_by: naga::Span::UNDEFINED, ..Scalar::derived(number, sources) }
}

impl Placement {
    fn new(points: Vec<Point>) -> Option<Self> {
        let origin = *points.first()?;
        let best = |score: &dyn Fn(Point) -> f64| {
            (0..points.len()).max_by(|&a, &b| score(points[a]).total_cmp(&score(points[b])))
        };
        let second = best(&|p| (p[0] - origin[0]).abs() + (p[1] - origin[1]).abs())?;
        let area = |point| side([origin, points[second]], point).abs();
        let third = best(&area)?;
        let basis = [0, second, third];
        (area(points[third]) > 0.0).then_some(Self { points, basis })
    }

    /// The plane through the values at the basis.
    fn fit(&self, value: impl Fn(usize) -> f64) -> Plane {
        let [a, b, c] = self.basis.map(|vertex| self.points[vertex]);
        let [at_a, at_b, at_c] = self.basis.map(value);
        let (to_b, to_c, area) = (at_b - at_a, at_c - at_a, side([a, b], c));
        let per_x = (to_b * (c[1] - a[1]) - to_c * (b[1] - a[1])) / area;
        let per_y = (to_c * (b[0] - a[0]) - to_b * (c[0] - a[0])) / area;
        Plane { at_origin: at_a - per_x * a[0] - per_y * a[1], per_x, per_y }
    }

    /// Fits a plane to the coefficients of each power of the size.
    fn interpolate(&self, column: &[&Scalar], place: Interval) -> Option<Number> {
        let terms = column.iter().flat_map(|scalar| scalar.number.all_terms());
        let mut monomials: Vec<Monomial> = terms.map(|term| term.monomial).collect();
        monomials.sort();
        monomials.dedup();
        let mut sum = Number::exact(0.0);
        for monomial in monomials {
            let at = |vertex: usize| column[vertex].number.coefficient(monomial);
            let plane = self.fit(|vertex| at(vertex).nominal);
            let (mut largest, mut error, mut misfit) = (0.0_f64, 0.0_f64, 0.0_f64);
            for (vertex, &point) in self.points.iter().enumerate() {
                let off = (evaluate(plane, point) - at(vertex).nominal).abs();
                if !(off + at(vertex).error()).is_finite() {
                    return None;
                }
                let slid = (plane.per_x * point[0]).abs() + (plane.per_y * point[1]).abs();
                largest = largest.max(at(vertex).magnitude());
                error = error.max(at(vertex).error() + slid * POSITION_ERROR / 4.0);
                misfit = misfit.max(off);
            }
            if misfit > 4.0 * ULP * largest {
                return None;
            }
            let error = error + misfit + INTERPOLATION_ERROR * largest;
            let mut value =
                Number::plain(Interval::exact(plane.at_origin).give_or_take(error), false);
            for (axis, slope) in [(Axis::X, plane.per_x), (Axis::Y, plane.per_y)] {
                if slope != 0.0 {
                    value = &value + &(&device(axis, place) * &Number::exact(slope));
                }
            }
            if monomial != Monomial::ONE {
                value = &value * &Number::symbol(monomial);
            }
            sum = &sum + &value;
        }
        Some(sum)
    }
}

fn evaluate(plane: Plane, [x, y]: Point) -> f64 {
    plane.at_origin + plane.per_x * x + plane.per_y * y
}

/// The normalised device coordinate of `place` in the pixel.
fn device(axis: Axis, place: Interval) -> Number {
    let direction = if axis == Axis::X { 1.0 } else { -1.0 };
    let per_pixel = Number::term(Interval::exact(2.0 * direction), Monomial::size(axis, -1));
    &(&Number::pixel(axis, place) * &per_pixel) - &Number::exact(direction)
}

/// Interpolates `output` without knowing any vertex. An affine relation between an output and the
/// position that holds at every vertex also holds between them, given one `w`.
fn relate(vertex: &Vertex, output: &Number, place: Interval) -> Option<Number> {
    if output.varies {
        return None;
    }
    let mut sum = Number::exact(0.0);
    for term in output.all_terms() {
        // A coefficient with a spread may differ between vertices, and a pixel's centre can lie
        // outside its triangle.
        let coefficient = match term.coefficient.nominal.is_nan() {
            true => Interval::ANY,
            false => term.coefficient.with_relative_error(INTERPOLATION_ERROR),
        };
        let mut value = Number::term(coefficient, term.monomial.sizes());
        if term.monomial.moves() {
            let solved = |&axis: &Axis| solve(vertex, axis, term.monomial.factor, place);
            value = &value * &Axis::BOTH.iter().find_map(solved)?;
        }
        sum = &sum + &value;
    }
    Some(sum)
}

/// The value of `symbol` at the pixel, if the position along `axis` is affine in it alone.
fn solve(vertex: &Vertex, axis: Axis, symbol: Factor, place: Interval) -> Option<Number> {
    let position = vertex.position.component(axis as usize);
    let ([term], offset) = (position.number.terms(), position.number.constant) else {
        return None;
    };
    let certain = position.sizes == Sizes::NONE && offset.error().is_finite();
    if term.monomial != Monomial::of(symbol) || !certain {
        return None;
    }
    let w = vertex.w()?;
    let error = INTERPOLATION_ERROR * (MESH_EXTENT * w + offset.magnitude());
    let clip = &device(axis, place) * &Number::exact(w);
    let scaled = &clip - &Number::plain(offset.give_or_take(error), false);
    Some(&scaled * &Number::plain(term.coefficient.reciprocal(), false))
}
