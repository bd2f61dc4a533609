//! Per-pixel claims and `g.uber` blocks.

#[macro_use]
mod common;
use common::*;

#[raster_pass(shader = "common/blur.wgsl")]
struct Claim {
    #[read(pixel)] src: Target, //~ error not_per_pixel at pixel: uv - step
    #[color] dst: Target,
}

#[raster_pass(wgsl = "@group(0) @binding(0) var src: texture_2d<f32>;
    @group(0) @binding(1) var<uniform> size: vec2f;
    @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
        return textureLoad(src, vec2i(uv * size), 0);
    }")]
struct Unproven {
    #[read(pixel)] src: Target, //~ warning not_per_pixel at pixel
    #[uniform] size: [f32; 2],
    #[color] dst: Target,
}

#[render_graph]
fn apart(g: &Graph<'_>, s: &Texture) {
    let sky = g.target(COLOR);
    g.add(Fill { dst: sky }); //~ warning fusable_passes at Fill
    g.add(Dim { src: sky, dst: g.output(s) });
}

#[render_graph]
fn fused(g: &Graph<'_>, s: &Texture) {
    let sky = g.target(COLOR);
    g.uber(|| {
        g.add(Fill { dst: sky });
        g.add(Dim { src: sky, dst: g.output(s) });
    });
}

#[render_graph]
fn needs_neighbours(g: &Graph<'_>, s: &Texture) {
    let sky = g.target(COLOR);
    g.add(Fill { dst: sky });
    g.add(Blur { src: sky, dst: g.output(s) });
}

#[render_graph]
fn own_pipelines(g: &Graph<'_>, s: &Texture) {
    let scene = g.target(COLOR);
    g.uber(|| {
        g.add(Paint { dst: scene }); //~ error unfusable_block at Paint
        g.add(Dim { src: scene, dst: g.output(s) });
    });
}

/// Sizes that are not known may be equal.
#[render_graph]
fn unknown_sizes(g: &Graph<'_>, a: Target, b: Target, c: Target, own: &Texture, n: u32) {
    g.uber(|| {
        g.add(Dim { src: a, dst: b });
        g.add(Dim { src: b, dst: c });
    });
    for t in [g.target(COLOR), g.target(COLOR.div(n)), g.target(COLOR.size(64, 64))] {
        g.uber(|| {
            g.add(Fill { dst: t });
            g.add(Dim { src: t, dst: g.import(own).layer(n) });
        });
    }
}

#[render_graph]
fn fixed_size(g: &Graph<'_>, s: &Texture) {
    let t = g.target(COLOR.size(1280, 720));
    g.uber(|| {
        g.add(Fill { dst: t });
        g.add(Dim { src: t, dst: g.output(s) });
    });
}

fn main() {}
