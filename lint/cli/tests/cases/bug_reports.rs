//! Frames from the bug trackers of other renderers.

#[macro_use]
mod common;
use common::*;

#[raster_pass]
struct Opaque {
    #[color(load = Clear, store = Store)] color: Target,
    #[depth(load = Clear, store = Store)] depth: Target,
}

#[raster_pass]
struct Transparent {
    #[color(load = Load, store = Store)] color: Target, //~ error msaa_store at Store
    #[depth(load = Load, store = Store)] depth: Target, //~ error msaa_store at Store
    #[resolve(color)] dst: Target,
}

/// bevyengine/bevy#22515: only the last stores are waste.
#[render_graph(allow(traffic_budget))]
fn stores_samples(g: &Graph<'_>, s: &Texture) {
    let (color, depth) = (g.target(COLOR.samples(4)), g.target(DEPTH.samples(4)));
    g.add(Opaque { color, depth });
    g.add(Transparent { color, depth, dst: g.output(s) });
}

#[raster_pass]
struct Resolving { #[color] color: Target, #[resolve(color)] dst: Target }

/// not-fl3/miniquad#641: the passes merge, so no sample is stored.
#[render_graph]
fn pass_per_draw(g: &Graph<'_>, s: &Texture) {
    let color = g.target(COLOR.samples(4));
    for _ in 0..8 { g.add(Resolving { color, dst: g.output(s) }); }
}

#[raster_pass]
struct Loading { #[color(load = Load)] dst: Target }

/// gfx-rs/gfx#3382: the clear folds into the load.
#[render_graph]
fn clear_then_load(g: &Graph<'_>, s: &Texture) {
    g.clear(g.output(s), [0.0, 0.0, 1.0, 1.0]);
    g.add(Loading { dst: g.output(s) });
}

#[raster_pass]
struct Prepass {
    #[color] dst: Target,
    #[depth(load = Clear, store = Discard)] depth: Target, //~ error read_after_discard at Discard
}

/// mrdoob/three.js#23604
#[render_graph]
fn samples_discarded_depth(g: &Graph<'_>, s: &Texture) {
    let (dst, depth) = (g.output(s), g.target(DEPTH));
    g.add(Prepass { dst, depth });
    g.add(Show { src: depth, dst });
}

#[raster_pass]
struct Discarding {
    #[color(store = Discard)] color: Target, //~ error read_after_discard at Discard
    #[resolve(color)] dst: Target,
}

/// google/filament#7680
#[render_graph(allow(structure))]
fn blends_onto_discarded(g: &Graph<'_>, s: &Texture) {
    let color = g.target(COLOR.samples(4));
    g.add(Discarding { color, dst: g.output(s) });
    g.add(Resolving { color, dst: g.output(s) });
}

/// google/filament#4288: no advice fuses grading with what comes before the blended draws.
#[render_graph]
fn grades_last(g: &Graph<'_>, s: &Texture) {
    let scene = g.target(COLOR);
    g.add(Fill { dst: scene });
    g.add(Paint { dst: scene });
    g.add(Dim { src: scene, dst: g.output(s) });
}

/// pmndrs/postprocessing#243
#[render_graph]
fn merges_a_blur(g: &Graph<'_>, s: &Texture) {
    let scene = g.target(COLOR);
    g.uber(|| {
        g.add(Fill { dst: scene });
        g.add(Blur { src: scene, dst: g.output(s) }); //~ error not_per_pixel at Blur
    });
}

/// godotengine/godot#118396
#[render_graph]
fn unseen_readers(g: &Graph<'_>, own: &Texture, hook: fn(Target)) {
    let escaped = g.target(COLOR);
    g.add(Keep { dst: g.import(own) });
    g.add(Keep { dst: escaped });
    hook(escaped);
}

const _: () = { draws!(Opaque, Transparent, Resolving, Loading, Prepass, Discarding); };

fn main() {}
