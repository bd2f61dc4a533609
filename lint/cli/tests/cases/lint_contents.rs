//! Reading what is not there.

#[macro_use]
mod common;
use common::*;

#[render_graph]
fn unwritten(g: &Graph<'_>, s: &Texture) {
    let shadow = g.target(COLOR);
    g.add(Show { src: shadow, dst: g.output(s) }); //~ error read_before_write at Show
}

#[raster_pass]
struct Uncleared {
    #[color] dst: Target,
    #[depth(load = Load)] depth: Target, //~ error read_before_write at Load
}

#[render_graph]
fn uncleared(g: &Graph<'_>, s: &Texture) {
    g.add(Uncleared { dst: g.output(s), depth: g.target(DEPTH) });
}

#[render_graph]
fn has_contents(g: &Graph<'_>, s: &Texture, own: &Texture) {
    let (dst, cleared) = (g.output(s), g.target(COLOR));
    g.clear(cleared, [0.0, 0.0, 0.0, 1.0]);
    for src in [cleared, g.import(own), g.persistent("map", COLOR), g.history("taa", COLOR).previous] {
        g.add(Show { src, dst });
    }
}

#[raster_pass]
struct Forgetful {
    #[color(store = Discard)] dst: Target, //~ error read_after_discard at Discard: output
}

#[render_graph(allow(dead_pass))]
fn presents_nothing(g: &Graph<'_>, s: &Texture) {
    g.add(Forgetful { dst: g.output(s) });
}

#[raster_pass(shader = "common/cutout.wgsl")]
struct Cutout { #[color(load = DontCare)] dst: Target } //~ error uncovered_dont_care at DontCare: discard;

#[raster_pass(shader = "common/fill.wgsl", blend = Alpha)]
struct Blended { #[color(load = DontCare)] dst: Target } //~ error uncovered_dont_care at DontCare

#[raster_pass(shader = "common/fill.wgsl")]
struct Covering { #[color(load = DontCare)] dst: Target }

#[raster_pass]
struct Unproven { #[color(load = DontCare)] dst: Target }

const _: () = { draws!(Uncleared, Forgetful, Unproven); };

fn main() {}
