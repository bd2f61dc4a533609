//! A finding is an error only if it holds on every path.

#[macro_use]
mod common;
use common::*;

struct Look { bloom: bool, quality: Option<u32>, blurs: u32 }

#[render_graph]
fn correlated(g: &Graph<'_>, dst: Target, look: &Look) {
    let src = g.target(COLOR);
    let plain = !look.bloom;
    if look.bloom { g.add(Keep { dst: src }); }
    if !plain { g.add(Show { src, dst }); }
}

#[render_graph]
fn spelled_alike(g: &Graph<'_>, dst: Target, on: bool, other: bool) {
    let src = g.target(COLOR);
    if on { g.add(Paint { dst: src }); } //~ warning dead_pass at Paint
    let on = other;
    if on { g.add(Show { src, dst }); } //~ warning read_before_write at Show: `on` is false
}

#[render_graph(allow(dead_pass))]
fn unlike(g: &Graph<'_>, dst: Target, n: u32) {
    let src = g.target(COLOR);
    if n > 0 { g.add(Paint { dst: src }); }
    if n >= 1 { g.add(Show { src, dst }); } //~ warning read_before_write at Show
}

#[render_graph]
fn may_not_loop(g: &Graph<'_>, dst: Target, look: &Look) {
    let src = g.target(COLOR);
    for _ in 0..look.blurs { g.add(Paint { dst: src }); }
    g.add(Show { src, dst }); //~ warning read_before_write at Show: does not run
}

#[render_graph(allow(full_res_blur))]
fn ping_pong(g: &Graph<'_>, dst: Target, look: &Look) {
    let (mut a, mut b) = (g.target(COLOR), g.target(COLOR));
    g.add(Keep { dst: a });
    for _ in 0..look.blurs {
        g.add(Blur { src: a, dst: b });
        std::mem::swap(&mut a, &mut b);
    }
    g.add(Show { src: a, dst });
}

#[render_graph]
fn matched(g: &Graph<'_>, dst: Target, look: &Look) {
    let src = g.target(COLOR);
    match look.quality {
        Some(0) => return,
        Some(n) if n > 2 => g.add(Keep { dst: src }),
        _ => g.add(Fill { dst: src }),
    }
    g.add(Show { src, dst });
}

#[render_graph]
fn let_else(g: &Graph<'_>, dst: Target, look: &Look) {
    let glow = look.bloom.then_some(g.target(COLOR));
    if let Some(dst) = glow { g.add(Keep { dst }); }
    let Some(src) = glow else { return };
    g.add(Show { src, dst });
}

#[render_graph]
fn on_both_sides(g: &Graph<'_>, dst: Target, look: &Look) {
    let src = if look.bloom { g.target(COLOR) } else { g.target(COLOR.div(2)) };
    g.add(Show { src, dst }); //~ error read_before_write at Show
}

fn halve(g: &Graph<'_>, src: Target, levels: u32) -> Target {
    if levels == 0 { return src; }
    let dst = g.target(COLOR.like(src).div(2));
    g.add(Blur { src, dst });
    halve(g, dst, levels - 1)
}

#[render_graph]
fn recursive(g: &Graph<'_>, dst: Target, look: &Look) {
    let scene = g.target(COLOR);
    g.add(Keep { dst: scene });
    g.add(Show { src: halve(g, scene, look.blurs), dst });
}

macro_rules! give_up {
    () => { return None };
}

fn maybe_replace(g: &Graph<'_>, dst: Target, look: &Look) -> Option<()> {
    if look.bloom { give_up!() }
    g.add(Fill { dst });
    None
}

fn maybe_replace_too(g: &Graph<'_>, dst: Target, look: &Look) -> Option<()> {
    if look.bloom { look.quality?; }
    g.add(Fill { dst });
    None
}

#[raster_pass]
struct Fallback { #[color(store = Store)] dst: Target } //~ warning unread_store at Store

#[raster_pass]
struct FallbackToo { #[color(store = Store)] dst: Target } //~ warning unread_store at Store

#[render_graph(allow(structure))]
fn hidden_returns(g: &Graph<'_>, a: &Texture, b: &Texture, look: &Look) {
    g.add(Fallback { dst: g.import(a) });
    maybe_replace(g, g.import(a), look);
    g.add(FallbackToo { dst: g.import(b) });
    maybe_replace_too(g, g.import(b), look);
}

const _: () = { draws!(Fallback, FallbackToo); };

fn main() {}
