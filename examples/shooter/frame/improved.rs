//! The frame with the lints' advice taken.
//!
//! Whatever is small comes first. Then the scene takes one render pass, whose samples never leave the
//! chip; bloom works at a quarter size and below; and one more render pass does all the rest.

use tilewise::prelude::*;
use tilewise_examples::{Camera, Layer, SKY, Scene};

use super::effects::{Accumulate, AddGlow, Bright, Eyepiece, Hud, Reticle, grade};
use super::geometry::{View, draw_lens, draw_shadows};
use super::sparks::{Sparks, simulate};
use super::{Look, OUTLINE, World, map_camera, taa_weight};

/// Frame number `index`.
#[render_graph(budget = 8.0)]
pub fn improved<'a>(
    g: &Graph<'a>,
    surface: &wgpu::Texture,
    world: &'a World,
    look: Look,
    index: u32,
) {
    let screen = g.output(surface);
    let size = g.size_of(screen);
    let (scene, camera, sun) = (&world.scene, look.camera(index, size), Camera::sun());

    let sparks = if look.sparks { Some(simulate(g, &world.sparks)) } else { None };
    let has_shadows = look.shadows;
    let shadow_map = if has_shadows { Some(draw_shadows(g, scene)) } else { None };
    let lens = if look.scope { Some(draw_lens(g, shadow_map, has_shadows, scene)) } else { None };
    let map = g.persistent("minimap", Format::Rgba8Unorm.size(256, 256));
    if index.is_multiple_of(6) || g.is_fresh(map) {
        let depth = g.target(Format::Depth32Float.like(map));
        g.add(Map { color: map, depth, camera: map_camera(index), scene });
    }

    // Ten bits a channel are enough for this scene's range, at half the bytes of `Rgba16Float`.
    let color = g.target(Format::Rgb10a2Unorm.samples(look.samples()));
    let depth = g.target(Format::Depth24PlusStencil8.samples(look.samples()));
    let resolved = g.target(Format::Rgb10a2Unorm);
    g.add(View { color, depth, stencil: Some(depth), shadow_map, has_shadows, sun, camera, scene });
    if let Some((burning, arguments)) = sparks {
        g.add(Sparks { color, depth, burning, arguments, camera });
    }
    g.add(Glass { color, depth, resolved, camera, scene });
    if look.outline {
        g.add(Mark { color, depth, stencil: depth, camera, paint: OUTLINE, scene });
        g.add(Rim {
            color,
            depth,
            stencil: depth,
            resolved,
            camera,
            paint: OUTLINE,
            swell: 0.05,
            scene,
        });
    }
    if let Some(lens) = lens {
        g.add(Eyepiece { lens, color, depth: Some(depth), resolved: Some(resolved), size });
    }

    let glow = if look.bloom { Some(bloom(g, resolved)) } else { None };
    let mut history = None;
    g.uber(|| {
        let mut src = resolved;
        if look.taa {
            let History { previous, current } = g.history("taa", Format::Rgb10a2Unorm);
            let weight = taa_weight(g.is_fresh(previous));
            g.add(Accumulate { src, previous, dst: current, weight });
            (src, history) = (current, Some(current));
        }
        let exposed = g.target(Format::Rgb10a2Unorm);
        g.add(Exposure { src, dst: exposed, amount: 1.15 });
        if let Some(glow) = glow {
            g.add(AddGlow { src: exposed, glow, dst: exposed, amount: 1.2 });
        }
        if look.grade {
            let ldr = g.target(Format::Rgba8Unorm);
            g.add(Tonemap { src: exposed, dst: ldr });
            grade(g, ldr, screen, &world.table);
        } else {
            g.add(Tonemap { src: exposed, dst: screen });
        }
    });
    if look.scope {
        g.add(Reticle { color: screen, history, size });
    }
    g.add(Hud { map, color: screen, history, size, opacity: look.hud_opacity() });
}

/// Returns the blurred highlights of `src`, at a quarter of its size.
fn bloom(g: &Graph<'_>, src: Target) -> Target {
    let quarter = g.target(Format::Rgba8Unorm.div(4));
    let eighth = g.target(Format::Rgba8Unorm.div(8));
    let sixteenth = g.target(Format::Rgba8Unorm.div(16));
    let smallest = g.target(Format::Rgba8Unorm.div(32));
    g.chain("bloom", || {
        g.add(Bright { src, dst: quarter });
        g.add(Shrink { src: quarter, dst: eighth });
        g.add(Shrink { src: eighth, dst: sixteenth });
        g.add(Shrink { src: sixteenth, dst: smallest });
        g.add(Grow { src: smallest, dst: sixteenth });
        g.add(Grow { src: sixteenth, dst: eighth });
        g.add(Grow { src: eighth, dst: quarter });
    });
    quarter
}

#[raster_pass(shader = "../../src/scene.wgsl", entry = "lit", mesh, cull = Back)]
struct Map<'a> {
    #[color(load = Clear(SKY))]
    color: Target,
    #[depth(load = Clear(1.0))]
    depth: Target,
    #[uniform]
    camera: Camera,
    scene: &'a Scene,
}

impl Draw for Map<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::World, Layer::Hero]);
    }
}

/// Each pass that may end the scene resolves it. Merged, they resolve once.
#[raster_pass(shader = "../../src/scene.wgsl", entry = "lit", mesh, cull = Back, blend = Alpha)]
struct Glass<'a> {
    #[color]
    color: Target,
    #[depth(read_only)]
    depth: Target,
    #[resolve(color)]
    resolved: Target,
    #[uniform]
    camera: Camera,
    scene: &'a Scene,
}

impl Draw for Glass<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::Glass]);
    }
}

/// Marks the hero's silhouette in the stencil, and leaves the colour alone.
#[raster_pass(
    shader = "../../src/scene.wgsl",
    entry = "painted",
    mesh,
    cull = Back,
    depth_compare = Always,
    stencil = Write,
    write_mask = NONE
)]
struct Mark<'a> {
    #[color]
    color: Target,
    #[depth(read_only)]
    depth: Target,
    #[stencil(reference = 1)]
    stencil: Target,
    #[uniform]
    camera: Camera,
    #[uniform]
    paint: [f32; 4],
    scene: &'a Scene,
}

impl Draw for Mark<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::Hero]);
    }
}

/// Paints a swollen hero wherever the stencil is not marked.
#[raster_pass(
    shader = "../../src/scene.wgsl",
    entry = "painted",
    mesh,
    cull = Back,
    depth_compare = Always,
    stencil = NotEqual
)]
struct Rim<'a> {
    #[color]
    color: Target,
    #[depth(read_only)]
    depth: Target,
    #[stencil(reference = 1)]
    stencil: Target,
    #[resolve(color)]
    resolved: Target,
    #[uniform]
    camera: Camera,
    #[uniform]
    paint: [f32; 4],
    #[constant]
    swell: f32,
    scene: &'a Scene,
}

impl Draw for Rim<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::Hero]);
    }
}

#[raster_pass(shader = "bloom.wgsl", entry = "shrink")]
struct Shrink {
    #[read]
    src: Target,
    #[color]
    dst: Target,
}

#[raster_pass(shader = "bloom.wgsl", entry = "grow", blend = Alpha)]
struct Grow {
    #[read]
    src: Target,
    #[color]
    dst: Target,
}

#[raster_pass(shader = "../../grade_chain/grade.wgsl", entry = "exposure")]
struct Exposure {
    #[read]
    src: Target,
    #[color]
    dst: Target,
    #[uniform]
    amount: f32,
}

#[raster_pass(shader = "../../grade_chain/grade.wgsl", entry = "tonemap")]
struct Tonemap {
    #[read]
    src: Target,
    #[color]
    dst: Target,
}
