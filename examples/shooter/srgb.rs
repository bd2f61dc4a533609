//! A way to a surface that has only sRGB formats.
//!
//! The frames' colours are already encoded for display, so such a surface would encode them twice.
//! They are drawn to a plain texture instead, and decoded on the way, for two more trips.

use tilewise::prelude::*;
use tilewise_examples::Gpu;

#[raster_pass(wgsl = "
    @group(0) @binding(0) var src: texture_2d<f32>;

    @fragment fn decode(@builtin(position) at: vec4f) -> @location(0) vec4f {
        let color = textureLoad(src, vec2i(at.xy), 0).rgb;
        let curve = pow((color + 0.055) / 1.055, vec3f(2.4));
        return vec4f(select(curve, color / 12.92, color <= vec3f(0.04045)), 1.0);
    }")]
struct Decode {
    #[read]
    src: Target,
    #[color]
    dst: Target,
}

/// Stands in for an sRGB surface of one size.
pub struct Canvas {
    /// What a frame draws to.
    pub texture: wgpu::Texture,
    /// Its own, so that the frame's renderer keeps the frame's report.
    renderer: Renderer,
}

impl Canvas {
    /// Makes one of `size`.
    pub fn new(gpu: &Gpu, size: [u32; 2]) -> Self {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
        Self {
            texture: gpu.texture(Format::Rgba8Unorm, size, usage),
            renderer: Renderer::new(&gpu.device, &gpu.queue),
        }
    }

    /// Draws what it holds to `surface`.
    pub fn show(&mut self, gpu: &Gpu, surface: &wgpu::Texture) -> Result<(), tilewise::Error> {
        gpu.render(&mut self.renderer, |g| {
            g.add(Decode { src: g.import(&self.texture), dst: g.output(surface) })
        })
    }
}
