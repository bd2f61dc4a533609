//! The harness gives these files a byte order mark and CRLF line ends.

#[path = "ma scène.rs"]
mod scene;

use tilewise::prelude::*;

#[render_graph]
fn frame(g: &Graph<'_>, s: &wgpu::Texture) {
    /* déjà vu */ g.add(scene::Ciel { dst: g.target(Format::Rgba8Unorm) }); //~ warning dead_pass at scene
    g.clear(g.output(s), [0.0, 0.0, 0.0, 1.0]);
}

fn main() {}
