//! Bytes that move for nothing, and passes that could go.

#[macro_use]
mod common;
use common::*;

#[raster_pass]
struct Opaque {
    #[color(load = Load)] dst: Target, //~ error needless_load at Load: no contents
    #[depth(load = Clear(1.0), store = Store)] depth: Target, //~ error unread_store at Store: 8.3 MB
}

#[render_graph]
fn careless(g: &Graph<'_>, s: &Texture) {
    g.add(Opaque { dst: g.output(s), depth: g.target(DEPTH) });
}

#[raster_pass(shader = "common/fill.wgsl")]
struct Overwrite { #[color(load = Load)] dst: Target } //~ error needless_load at Load: 8.3 MB

#[render_graph]
fn overwrites(g: &Graph<'_>, s: &Texture) {
    g.add(Overwrite { dst: g.import(s) });
}

#[raster_pass]
struct Smooth {
    #[color(store = Store)] color: Target, //~ error msaa_store at Store
    #[resolve(color)] dst: Target,
}

#[render_graph]
fn smooth(g: &Graph<'_>, s: &Texture) {
    g.add(Smooth { color: g.target(COLOR.samples(4)), dst: g.output(s) });
}

#[raster_pass]
struct Overlay { #[color(load = Load, store = Store)] dst: Target }

#[raster_pass(shader = "common/fill.wgsl")]
struct Inset { #[color(load = Load)] dst: Target }

/// A target that is handed in may be a rectangle, too.
#[render_graph]
fn needs_its_ops(g: &Graph<'_>, s: &Texture, given: Target) {
    let dst = g.output(s);
    g.add(Keep { dst });
    g.add(Overlay { dst });
    g.add(Inset { dst: dst.rect(0, 0, 64, 64) });
    g.add(Keep { dst: g.history("taa", COLOR).current });
    g.add(Inset { dst: given });
}

#[render_graph]
fn split(g: &Graph<'_>, s: &Texture) {
    let (screen, map) = (g.output(s), g.persistent("map", COLOR.size(256, 256)));
    g.add(Paint { dst: screen });
    g.add(Fill { dst: map });
    g.add(Overlay { dst: screen }); //~ warning split_pass at Overlay
}

#[render_graph]
fn dead(g: &Graph<'_>, s: &Texture) {
    let unused = g.target(COLOR);
    g.add(Fill { dst: unused }); //~ warning dead_pass at Fill
    g.add(Paint { dst: g.output(s) });
}

#[render_graph]
fn read_back(g: &Graph<'_>) {
    let picked = g.target(COLOR);
    g.add(Keep { dst: picked });
    g.readback(picked, |_| {});
}

const _: () = { draws!(Opaque, Smooth, Overlay); };

fn main() {}
