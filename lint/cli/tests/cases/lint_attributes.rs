//! Mistakes in attributes and shaders.

#[macro_use]
mod common;
use common::*;

#[raster_pass]
struct Op { #[color(load = Claer)] dst: Target } //~ error invalid_attribute at Claer: did you mean `Clear`?

#[raster_pass]
struct Argument { #[color(stroe = Store)] dst: Target } //~ error invalid_attribute at stroe: did you mean `store`?

#[raster_pass]
struct Name { #[colour] dst: Target } //~ error invalid_attribute at colour: did you mean `color`?

#[raster_pass(shadr = "common/fill.wgsl")] //~ error invalid_attribute at shadr: did you mean `shader`?
struct PassOption { #[color] dst: Target }

#[raster_pass]
struct Resolve { #[color] color: Target, #[resolve(colr)] dst: Target } //~ error invalid_attribute at colr: did you mean `color`?

#[raw_pass]
struct NoOps { #[color] dst: Target } //~ error invalid_attribute at color

#[raster_pass(shader = "common/broken.wgsl")] //~ error invalid_shader at "common: return vec4f(brightness);
struct Broken { #[color] dst: Target }

#[raster_pass(shader = "common/absent.wgsl", allow(correctness))] //~ error invalid_shader at "common: relative to this Rust file
struct Absent { #[color] dst: Target }

#[render_graph(allow(dead_pas))] //~ warning unknown_lint at dead_pas: did you mean `dead_pass`?
fn echoes_nothing(g: &Graph<'_>, s: &Texture) {
    let t = g.target(COLOR);
    g.add(Broken { dst: t });
    g.add(Show { src: t, dst: g.output(s) });
}

const _: () = { draws!(Name); };

fn main() {}
