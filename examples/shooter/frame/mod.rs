//! One game's frame, written twice: [`careless`] wastes bytes in every way that has a lint, and
//! [`improved`] takes the lints' advice.

mod careless;
mod effects;
mod geometry;
mod improved;
mod sparks;

pub use careless::careless;
pub use improved::improved;

use tilewise::prelude::*;
use tilewise_examples::{Camera, Gpu, Scene};

/// The colour of the hero's outline.
const OUTLINE: [f32; 4] = [0.2, 0.75, 0.7, 1.0];

/// What outlives a frame.
pub struct World {
    device: wgpu::Device,
    scene: Scene,
    table: wgpu::Texture,
    sparks: wgpu::Buffer,
}

impl World {
    /// Builds the scene, the colour table and the sparks.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            device: gpu.device.clone(),
            scene: Scene::new(gpu),
            table: tilewise_examples::teal_and_orange(gpu),
            sparks: sparks::unborn(&gpu.device),
        }
    }
}

/// Which effects are on.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub shadows: bool,
    pub sparks: bool,
    pub outline: bool,
    pub scope: bool,
    pub bloom: bool,
    pub grade: bool,
    pub hud: bool,
    pub msaa: bool,
    pub taa: bool,
}

impl Default for Look {
    fn default() -> Self {
        Self {
            shadows: true,
            sparks: true,
            outline: true,
            scope: false,
            bloom: true,
            grade: true,
            hud: true,
            msaa: true,
            taa: false,
        }
    }
}

impl Look {
    fn samples(self) -> u32 {
        if self.msaa { 4 } else { 1 }
    }

    fn camera(self, index: u32, size: [u32; 2]) -> Camera {
        let camera = Camera::main(size);
        if self.taa { camera.jittered(index, size) } else { camera }
    }

    fn hud_opacity(self) -> f32 {
        if self.hud { 0.9 } else { 0.0 }
    }
}

/// A new frame's share of the anti-aliased picture.
fn taa_weight(is_fresh: bool) -> f32 {
    if is_fresh { 1.0 } else { 0.15 }
}

/// The map turns slowly.
fn map_camera(index: u32) -> Camera {
    Camera::overhead(index as f32 * 0.002)
}
