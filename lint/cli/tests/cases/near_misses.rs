//! Frames that look like a lint's example, and are right as they are.

mod common;
use common::{Blur, COLOR, DEPTH, Dim, Fill, Paint, Scene, Show, Texture};
use tilewise::prelude::*;

#[raster_pass(shader = "common/copy.wgsl", blend = Alpha)]
struct Over { #[read] src: Target, #[color] dst: Target }

#[raster_pass(shader = "common/blur.wgsl", blend = Add)]
struct Glow { #[read] src: Target, #[color] dst: Target }

#[raster_pass(wgsl = "
    @group(0) @binding(0) var src: texture_2d<f32>;
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return vec4f(textureLoad(src, vec2i(at.xy), 0).r - textureLoad(src, vec2i(at.xy) + 1, 0).r);
    }", blend = Alpha)]
struct Edges { #[read] src: Target, #[color] dst: Target }

#[raster_pass(wgsl = "
    @group(0) @binding(0) var src: texture_2d<f32>;
    @fragment fn fs() -> @location(0) vec4f { return vec4f(1.0); }")]
struct Blind { #[read] src: Target, #[color] dst: Target }

/// The uniform scales the result, and switches nothing.
#[raster_pass(deny(pedantic), wgsl = "
    @group(0) @binding(0) var<uniform> amount: f32;
    @fragment fn fs() -> @location(0) vec4f { return vec4f(amount); }")]
struct Tint { #[color] dst: Target, #[uniform] amount: f32 }

#[raster_pass]
struct Marked { #[color] dst: Target, #[stencil(load = Clear)] stencil: Target }

#[raster_pass]
struct Smooth { #[color] color: Target, #[resolve(color)] dst: Target }

#[raw_pass]
struct Foreign { #[color(load = Clear, store = Store)] dst: Target }

const _: () = {
    impl Draw for Marked { fn draw(&mut self, _: &mut DrawPass<'_>) {} }
    impl Draw for Smooth { fn draw(&mut self, _: &mut DrawPass<'_>) {} }
    impl Record for Foreign { fn record(&mut self, _: &mut RawPass<'_>) {} }
};

/// `unused_read`: another pass needs the target stored anyway.
#[render_graph(allow(split_pass))]
fn stored_for_another(g: &Graph<'_>, s: &Texture, other: Target) {
    let src = g.target(COLOR);
    g.add(Paint { dst: src });
    g.add(Blind { src, dst: other });
    g.add(Show { src, dst: g.output(s) });
}

/// `needless_copy`: the blit scales.
#[render_graph]
fn upscales(g: &Graph<'_>, s: &Texture) {
    let dst = g.target(COLOR.div(2));
    g.add(Paint { dst });
    g.blit(dst, g.output(s));
}

/// `offscreen_layer`: the layer has a depth buffer of its own.
#[render_graph]
fn layer_with_depth(g: &Graph<'_>, s: &Texture) {
    let (src, dst) = (g.target(COLOR), g.output(s));
    g.add(Scene { dst: src, depth: g.target(DEPTH) });
    g.add(Fill { dst });
    g.add(Over { src, dst });
}

/// `mask_outline` and `oversized_format`: the mask is small already.
#[render_graph]
fn small_mask(g: &Graph<'_>, s: &Texture) {
    let (src, dst) = (g.target(Format::R8Unorm.div(2)), g.output(s));
    g.add(Paint { dst: src });
    g.add(Fill { dst });
    g.add(Edges { src, dst });
}

/// `full_res_blur`: one narrow filter is no blur chain.
#[render_graph]
fn one_filter(g: &Graph<'_>, s: &Texture) {
    let src = g.target(COLOR);
    g.add(Paint { dst: src });
    g.add(Blur { src, dst: g.output(s) });
}

/// `oversized_format`: the stencil is used.
#[render_graph]
fn uses_stencil(g: &Graph<'_>, s: &Texture) {
    g.add(Marked { dst: g.output(s), stencil: g.target(Format::Depth24PlusStencil8) });
}

/// `tile_budget`: 256 bits just fit. `post_process_aa`: the scene has samples already.
#[render_graph(deny(pedantic))]
fn full_tile(g: &Graph<'_>, s: &Texture) {
    let src = g.target(Format::Rgba16Float);
    g.add(Smooth { color: g.target(Format::Rgba16Float.samples(4)), dst: src });
    g.add(Blur { src, dst: g.output(s) });
}

/// `traffic_budget`: exactly on it, and a target of fixed size does not count.
#[render_graph(budget = 3.0)]
fn on_budget(g: &Graph<'_>, s: &Texture) {
    let (map, src) = (g.target(COLOR.size(4096, 4096)), g.target(COLOR));
    g.add(Paint { dst: map });
    g.add(Show { src: map, dst: src });
    g.add(Dim { src, dst: g.output(s) });
}

/// `per_frame_texture`: the caller keeps it.
#[render_graph]
fn kept_texture(g: &Graph<'_>, s: &Texture, kept: &Texture) {
    let src = g.import(kept);
    g.add(Paint { dst: src });
    g.add(Show { src, dst: g.output(s) });
}

/// `raw_pass_blocks_merge`: it has its target to itself. `unchained_passes`: three are no long run.
#[render_graph(deny(pedantic))]
fn short_run(g: &Graph<'_>, s: &Texture) {
    let (small, dst) = (g.target(COLOR.div(8)), g.output(s));
    g.add(Foreign { dst: small });
    for _ in 0..2 { g.add(Blur { src: small, dst: small }); }
    g.add(Tint { dst, amount: 0.5 });
    g.add(Glow { src: small, dst });
}

/// `unfulfilled_expectation`: one path is enough to meet it.
#[render_graph(expect(dead_pass))]
fn sometimes_dead(g: &Graph<'_>, s: &Texture, is_shown: bool) {
    let (src, dst) = (g.target(COLOR), g.output(s));
    g.add(Paint { dst: src });
    if is_shown { g.add(Show { src, dst }) } else { g.add(Fill { dst }) }
}

fn main() {}
