//! The screen-space passes that both frames use. Most take their shaders from the smaller examples.

use tilewise::prelude::*;

/// Blends the frame into its history.
#[raster_pass(shader = "../../taa/accumulate.wgsl")]
pub struct Accumulate {
    #[read]
    pub src: Target,
    #[read]
    pub previous: Target,
    #[color]
    pub dst: Target,
    #[uniform]
    pub weight: f32,
}

/// Keeps what is bright enough to bloom.
#[raster_pass(shader = "bloom.wgsl", entry = "bright")]
pub struct Bright {
    #[read]
    pub src: Target,
    #[color]
    pub dst: Target,
}

/// Adds the bloom.
#[raster_pass(shader = "bloom.wgsl", entry = "add_glow")]
pub struct AddGlow {
    #[read]
    pub src: Target,
    #[read]
    pub glow: Target,
    #[color]
    pub dst: Target,
    #[uniform]
    pub amount: f32,
}

#[raster_pass(shader = "../../grade_chain/grade.wgsl", entry = "lut")]
struct Lut {
    #[read]
    src: Target,
    #[read]
    table: Target,
    #[color]
    dst: Target,
}

#[raster_pass(shader = "../../grade_chain/grade.wgsl", entry = "vignette")]
struct Vignette {
    #[read]
    src: Target,
    #[color]
    dst: Target,
    #[uniform]
    amount: f32,
}

#[raster_pass(shader = "../../grade_chain/grade.wgsl", entry = "grain")]
struct Grain {
    #[read]
    src: Target,
    #[color]
    dst: Target,
    #[uniform]
    amount: f32,
}

/// Gives `color` its look in three passes, the last of which draws to `dst`.
pub fn grade(g: &Graph<'_>, color: Target, dst: Target, table: &wgpu::Texture) {
    g.add(Lut { src: color, table: g.import(table), dst: color });
    g.add(Vignette { src: color, dst: color, amount: 0.45 });
    g.add(Grain { src: color, dst, amount: 0.02 });
}

/// The scope's magnified view. It attaches depth only to share the scene's render pass.
#[raster_pass(
    shader = "../../scope/scope.wgsl",
    entry = "eyepiece",
    blend = Alpha,
    depth_compare = Always
)]
pub struct Eyepiece {
    #[read]
    pub lens: Target,
    #[color]
    pub color: Target,
    #[depth(read_only)]
    pub depth: Option<Target>,
    #[resolve(color)]
    pub resolved: Option<Target>,
    #[uniform]
    pub size: [u32; 2],
}

/// The scope's cross hairs.
#[raster_pass(shader = "../../scope/scope.wgsl", entry = "reticle", blend = Alpha)]
pub struct Reticle {
    #[color]
    pub color: Target,
    /// Attached only to share the render pass that writes it.
    #[color(write_mask = NONE)]
    pub history: Option<Target>,
    #[uniform]
    pub size: [u32; 2],
}

/// The map and the gauges.
#[raster_pass(
    shader = "../../minimap/hud.wgsl",
    mesh,
    topology = TriangleStrip,
    blend = Premultiplied
)]
pub struct Hud {
    #[read]
    pub map: Target,
    #[color]
    pub color: Target,
    /// Attached only to share the render pass that writes it.
    #[color(write_mask = NONE)]
    pub history: Option<Target>,
    #[uniform]
    pub size: [u32; 2],
    #[uniform]
    pub opacity: f32,
}

impl Draw for Hud {
    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        pass.draw(0..4, 0..3);
    }
}
