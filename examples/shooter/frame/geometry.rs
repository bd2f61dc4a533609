//! The passes over the scene's meshes that both frames use.

use tilewise::prelude::*;
use tilewise_examples::{Camera, Layer, SKY, Scene};

/// Depth as the sun sees it.
#[raster_pass(shader = "../../src/scene.wgsl", entry = "depth_only", mesh, cull = Back)]
pub struct Shadow<'a> {
    #[depth(load = Clear(1.0))]
    pub depth: Target,
    #[uniform]
    pub camera: Camera,
    pub scene: &'a Scene,
}

impl Draw for Shadow<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::World, Layer::Hero]);
    }
}

/// All that is opaque, for the screen or the scope.
#[raster_pass(shader = "../../src/scene.wgsl", entry = "shadowed", mesh, cull = Back)]
pub struct View<'a> {
    #[color(load = Clear(SKY))]
    pub color: Target,
    #[depth(load = Clear(1.0))]
    pub depth: Target,
    #[stencil(load = Clear(0))]
    pub stencil: Option<Target>,
    #[read]
    pub shadow_map: Option<Target>,
    #[constant]
    pub has_shadows: bool,
    #[uniform]
    pub sun: Camera,
    #[uniform]
    pub camera: Camera,
    pub scene: &'a Scene,
}

impl Draw for View<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::World, Layer::Hero]);
    }
}

/// Draws the shadow map.
pub fn draw_shadows<'a>(g: &Graph<'a>, scene: &'a Scene) -> Target {
    let depth = g.target(Format::Depth16Unorm.size(1024, 1024));
    g.add(Shadow { depth, camera: Camera::sun(), scene });
    depth
}

/// Draws what the scope sees.
pub fn draw_lens<'a>(
    g: &Graph<'a>,
    shadow_map: Option<Target>,
    has_shadows: bool,
    scene: &'a Scene,
) -> Target {
    let color = g.target(Format::Rgba8Unorm.size(512, 512));
    let depth = g.target(Format::Depth32Float.like(color));
    let (sun, camera) = (Camera::sun(), Camera::zoomed());
    g.add(View { color, depth, stencil: None, shadow_map, has_shadows, sun, camera, scene });
    color
}
