//! The passes of the frames that are planned. The linter reads this file too.

pub use tilewise::prelude::*;

pub const COLOR: Format = Format::Rgba8Unorm;
pub const DEPTH: Format = Format::Depth32Float;

#[raster_pass]
pub struct Paint {
    #[color]
    pub dst: Target,
}

#[raster_pass]
pub struct Scene {
    #[color]
    pub dst: Target,
    #[depth(load = Clear)]
    pub depth: Target,
}

#[raster_pass]
pub struct Resolved {
    #[color]
    pub samples: Target,
    #[resolve(samples)]
    pub dst: Target,
}

#[raster_pass]
pub struct Careless {
    #[color(load = Load)]
    pub dst: Target,
    #[depth(load = Clear, store = Store)]
    pub depth: Target,
}

#[raster_pass]
pub struct Show {
    #[read]
    pub src: Target,
    #[color]
    pub dst: Target,
}

#[raster_pass(wgsl = "
    @group(0) @binding(0) var src: texture_2d<f32>;

    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return textureLoad(src, vec2i(at.xy), 0) * 0.9;
    }")]
pub struct Dim {
    #[read]
    pub src: Target,
    #[color]
    pub dst: Target,
}

#[raster_pass(wgsl = "
    @group(0) @binding(0) var src: texture_2d<f32>;
    @group(0) @binding(1) var linear: sampler;

    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        let texel = 1.0 / vec2f(textureDimensions(src));
        let left = textureSample(src, linear, (at.xy - 0.5) * texel);
        return mix(left, textureSample(src, linear, (at.xy + 0.5) * texel), 0.5);
    }")]
pub struct Blur {
    #[read]
    pub src: Target,
    #[color]
    pub dst: Target,
}

impl Draw for Paint {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}

impl Draw for Scene {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}

impl Draw for Resolved {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}

impl Draw for Careless {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}

impl Draw for Show {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}
