//! An op that one use of a pass needs is blamed on the use that does not.

#[macro_use]
mod common;
use common::*;

#[render_graph(allow(dead_pass))]
fn two_uses(g: &Graph<'_>, s: &Texture) {
    g.add(Keep { dst: g.target(COLOR) }); //~ error unread_store at Keep: leave the op out
    g.add(Keep { dst: g.output(s) });
}

#[raster_pass]
struct Layer { #[color(load = Load)] dst: Target } //~ error needless_load at Load: leave the op out

/// Only the first iteration finds no contents, so `Clear` is no cure.
#[render_graph]
fn one_use_in_a_loop(g: &Graph<'_>, s: &Texture) {
    for _ in 0..3 { g.add(Layer { dst: g.output(s) }); }
}

#[raster_pass]
struct Hud { #[color(load = Load)] dst: Target }

#[render_graph]
fn inner(g: &Graph<'_>, s: &Texture, src: Target, given: Target) -> Target {
    let result = g.target(COLOR);
    g.add(Hud { dst: g.output(s) });
    g.add(Show { src, dst: given });
    g.add(Keep { dst: result });
    result
}

#[render_graph(allow(split_pass, traffic_budget))]
fn outer(g: &Graph<'_>, s: &Texture) {
    let (a, b, dst) = (g.target(COLOR), g.target(COLOR), g.output(s));
    g.add(Keep { dst: a });
    g.add(Paint { dst });
    let c = inner(g, s, a, b);
    g.add(Show { src: b, dst });
    g.add(Show { src: c, dst });
}

fn helper(g: &Graph<'_>, dst: Target) {
    g.add(Show { src: g.target(COLOR), dst }); //~ cli: error read_before_write at Show
}

#[render_graph]
fn through_a_helper(g: &Graph<'_>, s: &Texture) {
    helper(g, g.output(s)); //~ rustc: error read_before_write at helper: uses.rs:
}

const _: () = { draws!(Layer, Hud); };

fn main() {}
