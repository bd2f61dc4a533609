//! Points of view on the scene.

use glam::camera::rh::proj::directx::{orthographic, perspective};
use glam::camera::rh::view::look_at_mat4;
use glam::{Mat4, Vec3, vec3};
use tilewise::prelude::*;

const EYE: Vec3 = vec3(6.0, 3.4, 9.5);
const CENTRE: Vec3 = vec3(0.0, 1.0, 0.0);

/// A point of view. It matches `Camera` in `scene.wgsl`.
#[derive(Clone, Copy, Uniform)]
pub struct Camera {
    /// From the world to clip space.
    pub view_projection: Mat4,
    /// Where the eye is.
    pub eye: Vec3,
}

impl Camera {
    /// Looks from `eye` at `target`, with a vertical field of view in degrees.
    pub fn new(eye: Vec3, target: Vec3, degrees: f32, [width, height]: [u32; 2]) -> Self {
        let projection =
            perspective(degrees.to_radians(), width as f32 / height as f32, 0.1, 100.0);
        Self { view_projection: projection * look_at_mat4(eye, target, Vec3::Y), eye }
    }

    /// The usual view of the scene, for a target of `size`.
    pub fn main(size: [u32; 2]) -> Self {
        Self::new(EYE, CENTRE, 42.0, size)
    }

    /// The middle of the usual view, magnified, for a square target.
    pub fn zoomed() -> Self {
        Self::new(EYE, CENTRE, 16.0, [1, 1])
    }

    /// The courtyard from above, turned by `angle` radians, for a square target.
    pub fn overhead(angle: f32) -> Self {
        Self::parallel(Vec3::Y * 10.0, Vec3::NEG_Z.rotate_y(angle), 6.5)
    }

    /// The courtyard from `SUN` in `scene.wgsl`, for a shadow map.
    pub fn sun() -> Self {
        Self::parallel(vec3(-0.48, 0.64, 0.6) * 15.0, Vec3::Y, 7.0)
    }

    /// Shifts the picture by under half a pixel, to another place in each of eight frames.
    pub fn jittered(self, frame: u32, [width, height]: [u32; 2]) -> Self {
        // One sample in each row and each column of an 8×8 grid.
        let offset = |step: u32| ((frame % 8 * step % 8) as f32 - 3.5) / 8.0;
        let shift = vec3(offset(5) / width as f32, offset(1) / height as f32, 0.0) * 2.0;
        Self { view_projection: Mat4::from_translation(shift) * self.view_projection, ..self }
    }

    fn parallel(eye: Vec3, up: Vec3, reach: f32) -> Self {
        let projection = orthographic(-reach, reach, -reach, reach, 0.0, 30.0);
        Self { view_projection: projection * look_at_mat4(eye, Vec3::ZERO, up), eye }
    }
}
