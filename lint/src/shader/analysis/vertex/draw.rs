//! Chooses the draw call for a fullscreen vertex entry.

use wgpu_types::PrimitiveTopology::{TriangleList, TriangleStrip};

use super::geometry::{self, Point, Reach};
use super::{Runs, outputs};
use crate::shader::analysis::Draw;

/// The longest draw that is searched for.
const LONGEST: u32 = 12;

/// A triangle list.
pub fn list(vertices: u32) -> Draw {
    let topology = TriangleList;
    Draw { vertices, topology }
}

fn strip(vertices: u32) -> Draw {
    let topology = TriangleStrip;
    Draw { vertices, topology }
}

/// The topology for `count` vertices: one that covers the target, or else what the count suggests.
pub(super) fn with_count(runs: &mut Runs<'_>, count: u32) -> Draw {
    let (likely, other) = match count.is_multiple_of(3) || count < 3 {
        true => (list(count), strip(count)),
        false => (strip(count), list(count)),
    };
    if count > 3 && !covers(runs, likely) && covers(runs, other) { other } else { likely }
}

/// The draw that covers the target, or else the one that the entry was evidently written for.
pub(super) fn find(runs: &mut Runs<'_>) -> Option<Draw> {
    // A quad's list comes before its strip, since its first four vertices may make a strip too.
    let usual = [list(3), list(6), strip(4)];
    let longer = (5..=LONGEST).flat_map(|count| [list(count), strip(count)]);
    let whole = |draw: &Draw| draw.topology == TriangleStrip || draw.vertices.is_multiple_of(3);
    let placed = points(runs, 3).is_some();
    if placed {
        for draw in usual.into_iter().chain(longer.filter(whole)) {
            // A strip that covers the target only by running on is an accident of the arithmetic.
            let accidental = draw.topology == TriangleStrip && draw.vertices > 4 && {
                runs.first(draw.vertices + 1);
                runs.table_len != Some(draw.vertices)
            };
            if !accidental
                && covers(runs, draw)
                && runs.table_len.is_none_or(|n| n >= draw.vertices)
            {
                return Some(draw);
            }
        }
    } else if runs.layout.indexed {
        runs.first(7);
    }
    if let Some(count) = runs.table_len.filter(|&count| count >= 3) {
        return Some(with_count(runs, count));
    }
    let mut is_rectangle = |draw: Draw| {
        points(runs, draw.vertices).is_some_and(|p| geometry::is_rectangle(&p, draw.topology))
    };
    if !placed {
        None
    } else if is_rectangle(list(6)) {
        Some(list(6))
    } else if is_rectangle(strip(4)) {
        // Arithmetic on the index makes a triangle and a strip alike. Only the author knows which.
        None
    } else {
        Some(list(3))
    }
}

fn points(runs: &mut Runs<'_>, count: u32) -> Option<Vec<Point>> {
    outputs::points(runs.first(count)?)
}

fn covers(runs: &mut Runs<'_>, draw: Draw) -> bool {
    let reach = points(runs, draw.vertices).map(|points| geometry::reach(&points, draw.topology));
    matches!(reach, Some(Reach { exactly_once: true, .. }))
}
