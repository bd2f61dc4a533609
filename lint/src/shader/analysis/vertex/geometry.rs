//! Which part of the target some triangles cover.

use wgpu_types::PrimitiveTopology;

/// Normalised device coordinates. The target is the square from -1 to 1.
pub type Point = [f64; 2];

const CORNERS: [Point; 4] = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]];

/// A smaller share of the target than this may hold no pixel's centre.
const SLIVER: f64 = 1.0 / 1024.0;

/// Further out, a rasteriser clips and snaps with errors that could open a crack.
const FAR: f64 = 1024.0;

/// How much of the target a draw reaches.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    /// Each pixel is in exactly one triangle.
    pub exactly_once: bool,
    /// The share of the target in each triangle, summed.
    share: f64,
    /// A corner of the target is well outside every triangle.
    misses_corner: bool,
}

impl Reach {
    /// Whether some pixel is certainly left out.
    pub fn leaves_gap(self) -> bool {
        self.share < 1.0 - SLIVER || self.misses_corner
    }
}

/// What the triangles that `topology` makes of `points` cover.
pub fn reach(points: &[Point], topology: PrimitiveTopology) -> Reach {
    let triangles = triangles(points, topology);
    let share = triangles.iter().map(area_on_target).sum::<f64>() / 4.0;
    // If each edge across the target is shared with a triangle on its other side, every pixel is
    // covered equally often. Rasterisers promise that only for edges with the same two ends.
    let crossing = triangles.iter().flat_map(edges).filter(|&edge| crosses_target(edge));
    let crossing: Vec<_> = crossing.collect();
    let count = |edge| crossing.iter().filter(|&&other| other == edge).count();
    let sealed = crossing.iter().all(|&[a, b]| count([a, b]) == count([b, a]));
    let near = points.iter().flatten().all(|c| c.abs() <= FAR);
    let outside = |corner: Point, triangle: &[Point; 3]| {
        let length = |[a, b]: [Point; 2]| (b[0] - a[0]).hypot(b[1] - a[1]);
        edges(triangle).iter().any(|&edge| side(edge, corner) < -4.0 * SLIVER * length(edge))
    };
    Reach {
        exactly_once: sealed && near && (share - 1.0).abs() < 0.5,
        share,
        misses_corner: !sealed && CORNERS.iter().any(|&c| triangles.iter().all(|t| outside(c, t))),
    }
}

/// Whether the triangles make exactly one upright rectangle.
pub fn is_rectangle(points: &[Point], topology: PrimitiveTopology) -> bool {
    let ends = [0, 1].map(|axis| {
        let along = points.iter().map(|point| point[axis]);
        (along.clone().fold(f64::MAX, f64::min), along.fold(f64::MIN, f64::max))
    });
    let stretch = |point: &Point| {
        [0, 1].map(|axis| (point[axis] - ends[axis].0) / (ends[axis].1 - ends[axis].0) * 2.0 - 1.0)
    };
    let stretched: Vec<_> = points.iter().map(stretch).collect();
    reach(&stretched, topology).exactly_once
}

/// Twice the area of the triangle that `point` makes with an edge: positive to the edge's left.
pub fn side([a, b]: [Point; 2], point: Point) -> f64 {
    (b[0] - a[0]) * (point[1] - a[1]) - (b[1] - a[1]) * (point[0] - a[0])
}

/// The triangles that have an area, each anticlockwise.
fn triangles(points: &[Point], topology: PrimitiveTopology) -> Vec<[Point; 3]> {
    let step = if topology == PrimitiveTopology::TriangleStrip { 1 } else { 3 };
    let oriented = points.windows(3).step_by(step).filter_map(|corners| {
        let (a, b, c) = (corners[0], corners[1], corners[2]);
        let area = side([a, b], c);
        (area.abs() > 0.0).then_some(if area > 0.0 { [a, b, c] } else { [a, c, b] })
    });
    oriented.collect()
}

fn edges(&[a, b, c]: &[Point; 3]) -> [[Point; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// Whether an edge passes through the target, rather than along or outside its border.
fn crosses_target(edge @ [a, b]: [Point; 2]) -> bool {
    let beside = |axis: usize| a[axis].min(b[axis]) >= 1.0 || a[axis].max(b[axis]) <= -1.0;
    let sides = CORNERS.map(|corner| side(edge, corner));
    !beside(0) && !beside(1) && sides.iter().any(|&s| s > 0.0) && sides.iter().any(|&s| s < 0.0)
}

/// The area of the target that is inside an anticlockwise triangle.
fn area_on_target(triangle: &[Point; 3]) -> f64 {
    let mut polygon = CORNERS.to_vec();
    for edge in edges(triangle) {
        if polygon.iter().all(|&point| side(edge, point) >= 0.0) {
            continue;
        }
        let mut kept = Vec::with_capacity(polygon.len() + 1);
        for [from, to] in outline(&polygon) {
            let (start, end) = (side(edge, from), side(edge, to));
            if start >= 0.0 {
                kept.push(from);
            }
            if (start >= 0.0) != (end >= 0.0) {
                let t = start / (start - end);
                kept.push([0, 1].map(|axis| from[axis] + t * (to[axis] - from[axis])));
            }
        }
        polygon = kept;
    }
    outline(&polygon).map(|edge| side(edge, [0.0, 0.0])).sum::<f64>() / 2.0
}

fn outline(polygon: &[Point]) -> impl Iterator<Item = [Point; 2]> {
    (0..polygon.len()).map(|i| [polygon[i], polygon[(i + 1) % polygon.len()]])
}
