//! A typical frame, with its passes, helpers and shaders in several files.

mod post;
mod scene;

use post::{Tonemap, Vignette, bloom};
use scene::{Opaque, Scene};
use tilewise::prelude::*;

pub struct Look { bloom: bool, exposure: f32 }

#[render_graph(budget = 12.0)]
pub fn frame<'a>(g: &Graph<'a>, surface: &'a wgpu::Texture, scene: &'a Scene, look: &Look) {
    let screen = g.output(surface);
    let hdr = g.target(Format::Rgba16Float);
    let depth = g.target(Format::Depth32Float);
    let ldr = g.target(Format::Rgba8Unorm);

    g.add(Opaque { color: hdr, depth, scene });
    if look.bloom {
        bloom(g, hdr);
    }
    g.uber(|| {
        g.add(Tonemap { src: hdr, dst: ldr, exposure: look.exposure });
        g.add(Vignette { src: ldr, dst: screen });
    });
}

fn main() {}
