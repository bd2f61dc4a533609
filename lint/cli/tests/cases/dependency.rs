//! Waste in a dependency is only a warning to those who build on it.

use tilewise::prelude::*;

#[raster_pass]
struct Scene {
    #[color]
    color: Target,
    #[depth(load = Clear, store = Store)] //~ rustc: warning unread_store at Store
    depth: Target,
}

impl Draw for Scene {
    fn draw(&mut self, _: &mut DrawPass<'_>) {}
}

#[render_graph]
pub fn frame(g: &Graph<'_>, surface: &wgpu::Texture) {
    g.add(Scene { color: g.output(surface), depth: g.target(Format::Depth32Float) });
}
