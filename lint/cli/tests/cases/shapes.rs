//! What a setting decides is unknown, and may fit.

#[macro_use]
mod common;
use common::*;

#[render_graph(allow(structure))]
fn divided_first(g: &Graph<'_>, s: &Texture, n: u32) {
    let screen = g.output(s);
    g.add(Scene { dst: g.target(COLOR.div(n).size(64, 64)), depth: g.target(DEPTH.size(32, 32)) });
    g.add(Scene { dst: g.target(COLOR.div(n).like(screen)), depth: g.target(DEPTH.div(2)) });
}

#[raster_pass]
struct Smooth { #[color(store = Discard)] color: Target, #[resolve(color)] dst: Target }

#[render_graph]
fn samples_are_a_setting(g: &Graph<'_>, s: &Texture, n: u32) {
    g.add(Smooth { color: g.target(s.format().samples(n)), dst: g.output(s) });
}

#[render_graph]
fn one_sample(g: &Graph<'_>, s: &Texture) {
    g.add(Smooth { color: g.target(s.format()), dst: g.output(s) });
}

#[render_graph(allow(structure))]
fn unknown_parts(g: &Graph<'_>, dst: Target, n: u32, format: Format, shape: tilewise::Shape) {
    for t in [g.target(COLOR.mips(n)), g.target(format.mips(4)), g.target(shape)] {
        g.add(Keep { dst: t.mip(0) });
        g.generate_mips(t);
        g.add(Show { src: t.mip(3), dst });
    }
    let cascades = g.target(COLOR.layers(4));
    for i in 0..n {
        g.add(Keep { dst: cascades.layer(i) });
    }
    g.add(Show { src: cascades, dst }); //~ warning read_before_write at Show: does not run
}

#[render_graph]
fn known_parts(g: &Graph<'_>, dst: Target) {
    let chain = g.target(COLOR.mips(4));
    g.add(Keep { dst: chain.mip(0) });
    for level in 1..3 {
        g.add(Blur { src: chain.mip(level - 1), dst: chain.mip(level) });
    }
    g.add(Show { src: chain.mip(2), dst });
    g.add(Show { src: chain.mip(3), dst }); //~ error read_before_write at Show
}

#[raster_pass]
struct Outlined {
    #[color] dst: Target,
    #[depth(load = Clear)] depth: Target,
    #[stencil(load = Clear)] stencil: Target,
}

#[render_graph(allow(structure))]
fn unknown_formats(g: &Graph<'_>, s: &Texture, format: Format, given: Target, own: &Texture) {
    let dst = g.output(s);
    for depth in [g.target(format), given, g.import(own)] {
        g.add(Outlined { dst, depth, stencil: depth });
        g.add(Show { src: depth, dst });
        g.blit(depth, g.target(DEPTH));
        g.copy(depth, g.target(DEPTH));
        g.clear(depth, 1.0);
    }
}

#[raster_pass(shader = "common/fill.wgsl")]
struct Maybe { #[color] dst: Target, #[depth(read_only)] depth: Option<Target> }

/// A depth test would keep the passes apart, but the field may hold `None`.
#[render_graph]
fn unknown_option(g: &Graph<'_>, s: &Texture, depth: Option<Target>) {
    let sky = g.target(COLOR);
    g.uber(|| {
        g.add(Maybe { dst: sky, depth }); //~ warning unfusable_block at Maybe
        g.add(Dim { src: sky, dst: g.output(s) });
    });
}

const _: () = { draws!(Smooth, Outlined); };

fn main() {}
