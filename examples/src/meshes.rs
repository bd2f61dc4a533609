//! Triangle lists for a cube and a sphere, each reaching from -1 to 1.

use std::f32::consts::{PI, TAU};

use glam::Vec3;

/// A position and a normal.
pub type Vertex = [Vec3; 2];

/// The corners of a quad's two triangles, anticlockwise.
const QUAD: [[f32; 2]; 6] =
    [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 0.0], [1.0, 1.0], [0.0, 1.0]];

pub fn cube() -> Vec<Vertex> {
    let normals = [Vec3::X, Vec3::Y, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z];
    let face = |normal: Vec3| {
        let across = Vec3::new(normal.z, normal.x, normal.y);
        QUAD.map(|[u, v]| {
            [normal + across * (2.0 * u - 1.0) + normal.cross(across) * (2.0 * v - 1.0), normal]
        })
    };
    normals.into_iter().flat_map(face).collect()
}

pub fn sphere() -> Vec<Vertex> {
    const RINGS: u16 = 20;
    let patch = |index: u16| {
        QUAD.map(|[u, v]| {
            let around = (f32::from(index / RINGS) + u) / f32::from(2 * RINGS) * TAU;
            let down = (f32::from(index % RINGS) + v) / f32::from(RINGS) * PI;
            [Vec3::new(around.cos() * down.sin(), down.cos(), around.sin() * down.sin()); 2]
        })
    };
    (0..2 * RINGS * RINGS).flat_map(patch).collect()
}
