//! Attachments and bindings that do not fit.

#[macro_use]
mod common;
use common::*;

#[render_graph]
fn sizes(g: &Graph<'_>, s: &Texture) {
    g.add(Scene { dst: g.output(s), depth: g.target(DEPTH.div(2)) }); //~ error attachment_mismatch at Scene
}

#[render_graph]
fn samples(g: &Graph<'_>, s: &Texture) {
    g.add(Scene { dst: g.output(s), depth: g.target(DEPTH.samples(4)) }); //~ error attachment_mismatch at Scene
}

#[render_graph]
fn formats(g: &Graph<'_>, s: &Texture) {
    g.add(Scene { dst: g.output(s), depth: g.target(COLOR) }); //~ error attachment_mismatch at Scene
}

/// Each of these fits some frame, and the compiler does not know the frame.
#[render_graph(allow(structure))]
fn may_fit(g: &Graph<'_>, s: &Texture, own: &Texture, size: [u32; 2], format: Format, n: u32) {
    let dst = g.output(s);
    g.add(Scene { dst, depth: g.target(DEPTH.size(1280, 720)) });
    g.add(Scene { dst, depth: g.target(DEPTH.size(size[0], size[1])) });
    g.add(Scene { dst, depth: g.target(format.samples(n).div(n)) });
    g.add(Scene { dst, depth: g.import(own) });
    g.add(Scene { dst: g.target(COLOR.div(2)), depth: g.target(DEPTH.scale(0.5)) });
    g.add(Scene { dst: g.target(COLOR.div(2).div(2)), depth: g.target(DEPTH.div(4)) });
    g.add(Scene { dst: g.target(COLOR.mips(2)).mip(1), depth: g.target(DEPTH.div(2)) });
    g.add(Scene { dst: g.import(own).layer(3), depth: g.target(DEPTH.like(g.import(own))) });
    g.add(Paint { dst: dst.rect(2000, 1200, 1000, 800) });
    g.add(Paint { dst: g.target(COLOR.mips(12)).mip(11) });
    g.add(Paint { dst: dst.view_as(Format::Bgra8UnormSrgb) });
    g.copy(g.persistent("last", COLOR.size(640, 480)), dst);
}

#[raster_pass(shader = "common/fill.wgsl")]
struct Spare {
    #[uniform] gain: f32, //~ error binding_mismatch at gain
    #[color] dst: Target,
}

#[raster_pass(shader = "common/copy.wgsl")]
struct Missing { #[color] dst: Target } //~ error binding_mismatch at Missing: named `src`

#[raster_pass(wgsl = "@group(0) @binding(0) var<uniform> gain: f32;
    @fragment fn fs() -> @location(0) vec4f { return vec4f(gain); }")]
struct Typed {
    #[uniform] gain: u32, //~ error binding_mismatch at gain
    #[color] dst: Target,
}

#[raster_pass(shader = "common/copy.wgsl")]
struct Renamed { #[read(name = "src")] input: Target, #[color] dst: Target }

fn main() {}
