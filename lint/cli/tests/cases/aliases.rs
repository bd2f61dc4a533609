//! Different expressions can be one texture, and one function only a part of a frame.

#[macro_use]
mod common;
use common::*;

#[raster_pass]
struct Over { #[color(load = Load)] dst: Target }

trait View {
    fn texture(&self) -> &Texture;
    fn id(&self) -> u32;
}

#[render_graph]
fn one_output_twice(g: &Graph<'_>, view: &dyn View) {
    let screen = g.output(view.texture());
    g.add(Paint { dst: g.output(view.texture()) });
    g.add(Over { dst: screen });
}

#[render_graph]
fn one_scope_twice(g: &Graph<'_>, view: &dyn View, dst: Target) {
    g.scope(view.id(), || g.add(Paint { dst: g.history("taa", COLOR).current }));
    g.scope(view.id(), || g.add(Show { src: g.history("taa", COLOR).current, dst }));
}

#[render_graph]
fn one_name_twice(g: &Graph<'_>, name: &'static str, dst: Target) {
    g.add(Paint { dst: g.history(name, COLOR).current });
    g.add(Show { src: g.history("taa", COLOR).current, dst });
}

#[render_graph]
fn world(g: &Graph<'_>, s: &Texture) {
    g.add(Paint { dst: g.output(s) });
}

#[render_graph]
fn hud(g: &Graph<'_>, s: &Texture) {
    g.add(Over { dst: g.output(s) });
}

#[render_graph]
fn cursor(g: &Graph<'_>, s: &Texture) {
    g.add(Over { dst: g.output(s) });
}

#[render_graph]
fn alone(g: &Graph<'_>, s: &Texture) {
    g.add(Over { dst: g.output(s) }); //~ error needless_load at Over
}

fn unmarked(g: &Graph<'_>, s: &Texture) {
    world(g, s);
    hud(g, s);
}

fn draw(renderer: &mut Renderer, encoder: &mut wgpu::CommandEncoder, s: &Texture) {
    _ = renderer.render(encoder, |g| {
        world(g, s);
        cursor(g, s);
    });
    _ = renderer.render(encoder, |g| alone(g, s));
}

mod scene {
    pub struct Graph;

    impl Graph {
        pub fn copy(&self, _: crate::Target, _: crate::Target) {}
    }
}

#[render_graph(allow(dead_pass))]
fn another_graph_type(nodes: &scene::Graph, g: &Graph<'_>) {
    nodes.copy(g.target(COLOR), g.target(DEPTH));
}

const _: () = { draws!(Over); };

fn main() {}
