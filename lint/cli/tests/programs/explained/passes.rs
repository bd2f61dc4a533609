//! The passes that the lints' examples take for granted.

use tilewise::prelude::*;

pub const COLOR: Format = Format::Rgba8Unorm;
pub const HDR: Format = Format::Rgba16Float;
pub const DEPTH: Format = Format::Depth32Float;

#[raster_pass]
pub struct Scene { #[color] pub color: Target, #[depth(load = Clear(1.0))] pub depth: Target }

#[raster_pass]
pub struct ResolvedScene {
    #[color] pub color: Target,
    #[depth(load = Clear(1.0))] pub depth: Target,
    #[resolve(color)] pub resolved: Target,
}

#[raster_pass]
pub struct SceneWithNormals {
    #[color] pub color: Target,
    #[color] pub normals: Target,
    #[resolve(color)] pub resolved: Target,
}

#[raster_pass]
pub struct Hud { #[color] pub color: Target }

#[raster_pass(shader = "sky.wgsl")]
pub struct Sky { #[color] pub dst: Target }

#[raster_pass(shader = "tonemap.wgsl")]
pub struct Tonemap { #[read] pub src: Target, #[color] pub dst: Target }

#[raster_pass(shader = "tonemap.wgsl")]
pub struct Vignette { #[read] pub src: Target, #[color] pub dst: Target }

#[raster_pass(shader = "blur.wgsl")]
pub struct Blur { #[read] pub src: Target, #[color] pub dst: Target }

#[raster_pass(shader = "effects.wgsl", entry = "add_glow")]
pub struct AddGlow { #[read] pub src: Target, #[read] pub glow: Target, #[color] pub dst: Target }

#[raster_pass(shader = "effects.wgsl", entry = "fade", blend = Alpha)]
pub struct Fade { #[read] pub src: Target, #[color] pub dst: Target }

#[raster_pass(shader = "effects.wgsl", entry = "find_edges", blend = Alpha)]
pub struct FindEdges { #[read] pub src: Target, #[color] pub dst: Target }

impl Draw for Scene { fn draw(&mut self, _: &mut DrawPass<'_>) {} }
impl Draw for ResolvedScene { fn draw(&mut self, _: &mut DrawPass<'_>) {} }
impl Draw for SceneWithNormals { fn draw(&mut self, _: &mut DrawPass<'_>) {} }
impl Draw for Hud { fn draw(&mut self, _: &mut DrawPass<'_>) {} }
