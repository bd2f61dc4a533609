//! The frame as it might grow, one feature at a time. Each fault is marked with its lint.
//!
//! `cargo tilewise examples/shooter` lists them, and `--diff` shows those that it can mend. Without the
//! `warn`, the waste would not compile.

// This hides the same warnings from rustc.
#![allow(deprecated)]

use tilewise::prelude::*;
use tilewise_examples::{Camera, Layer, SKY, Scene};

use super::effects::{Accumulate, AddGlow, Bright, Eyepiece, Hud, Reticle, grade};
use super::geometry::{draw_lens, draw_shadows};
use super::sparks::{Sparks, simulate};
use super::{Look, OUTLINE, World, map_camera, taa_weight};

/// Frame number `index`.
// traffic_budget: it all adds up to many times 8 trips.
#[render_graph(warn(waste))]
pub fn careless<'a>(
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

    // tile_budget: four samples of these two take 384 bits a pixel.
    let color = g.target(Format::Rgba16Float.samples(look.samples()));
    let normal_samples = g.target(Format::Rgba8Unorm.samples(look.samples()));
    // oversized_format: nothing uses the stencil.
    let depth = g.target(Format::Depth24PlusStencil8.samples(look.samples()));
    let normals = g.target(Format::Rgba8Unorm);
    let hdr = g.target(Format::Rgba16Float);
    g.add(Opaque {
        color,
        normal_samples,
        normals,
        depth,
        shadow_map,
        has_shadows,
        sun,
        camera,
        scene,
    });
    if let Some((burning, arguments)) = sparks {
        g.add(Sparks { color, depth, burning, arguments, camera });
    }

    // per_frame_texture: the map gets a new texture each frame, and so is drawn each frame.
    let map_texture = world.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("minimap"),
        size: wgpu::Extent3d { width: 256, height: 256, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Format::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let map = g.import(&map_texture);
    let map_depth = g.target(Format::Depth32Float.like(map));
    // split_pass: drawn here, it sends the scene's samples to memory and back.
    g.add(Map { color: map, depth: map_depth, camera: map_camera(index), scene });
    g.add(Glass { color, depth, resolved: hdr, camera, scene });

    if look.outline {
        // mask_outline: three passes at full size, where a stencil would do.
        let mask = g.target(Format::Rgba8Unorm);
        let edge = g.target(Format::Rgba8Unorm);
        g.add(Mask { mask, camera, paint: [1.0; 4], scene });
        g.add(FindEdge { src: mask, dst: edge });
        g.add(Composite { src: hdr, edge, dst: hdr, paint: OUTLINE });
    }
    if look.scope {
        let lens = draw_lens(g, shadow_map, has_shadows, scene);
        g.add(Eyepiece { lens, color: hdr, depth: None, resolved: None, size });
    }

    // dead_pass: the automatic exposure that read this is gone.
    let luminance = g.target(Format::R16Float.div(8));
    g.add(Luminance { src: hdr, dst: luminance });

    let glow = if look.bloom { Some(bloom(g, hdr)) } else { None };
    let mut src = hdr;
    if look.taa {
        let history = g.history("taa", Format::Rgba16Float);
        let weight = taa_weight(g.is_fresh(history.previous));
        g.add(Accumulate { src, previous: history.previous, dst: history.current, weight });
        src = history.current;
    }

    // fusable_passes: these read only their own pixel, yet each takes a render pass.
    let exposed = g.target(Format::Rgba16Float);
    let ldr = g.target(Format::Rgba8Unorm);
    g.add(Exposure { src, normals, dst: exposed, amount: 1.15 });
    if let Some(glow) = glow {
        g.add(AddGlow { src: exposed, glow, dst: exposed, amount: 1.2 });
    }
    g.add(Tonemap { src: exposed, dst: ldr });
    if look.grade {
        grade(g, ldr, ldr, &world.table);
    }
    if look.scope {
        g.add(Reticle { color: ldr, history: None, size });
    }

    // offscreen_layer: the UI gets a target of the frame's size, only to be faded.
    let layer = g.target(Format::Rgba8Unorm);
    g.add(Hud { map, color: layer, history: None, size, opacity: 1.0 });
    g.add(Fade { layer, color: ldr, amount: look.hud_opacity() });

    // needless_copy: the passes above could have drawn to the screen.
    g.blit(ldr, screen);
}

/// Returns the blurred highlights of `src`.
fn bloom(g: &Graph<'_>, src: Target) -> Target {
    // full_res_blur: nothing sharp is left in the result, yet every step is at full size.
    let ping = g.target(Format::Rgba16Float);
    let pong = g.target(Format::Rgba16Float);
    g.add(Bright { src, dst: ping });
    g.add(Blur { src: ping, dst: pong, direction: [3.0, 0.0] });
    g.add(Blur { src: pong, dst: ping, direction: [0.0, 3.0] });
    g.add(Blur { src: ping, dst: pong, direction: [12.0, 0.0] });
    g.add(Blur { src: pong, dst: ping, direction: [0.0, 12.0] });
    ping
}

#[raster_pass(shader = "../../src/scene.wgsl", entry = "shadowed_with_normals", mesh, cull = Back)]
struct Opaque<'a> {
    #[color(load = Clear(SKY))]
    color: Target,
    #[color(load = Clear)]
    normal_samples: Target,
    #[resolve(normal_samples)]
    normals: Target,
    #[depth(load = Clear(1.0))]
    depth: Target,
    #[read]
    shadow_map: Option<Target>,
    #[constant]
    has_shadows: bool,
    #[uniform]
    sun: Camera,
    #[uniform]
    camera: Camera,
    scene: &'a Scene,
}

impl Draw for Opaque<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::World, Layer::Hero]);
    }
}

#[raster_pass(shader = "../../src/scene.wgsl", entry = "lit", mesh, cull = Back)]
struct Map<'a> {
    #[color(load = Clear(SKY))]
    color: Target,
    // unread_store: nothing reads the map's depth.
    #[depth(load = Clear(1.0), store = Store)]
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

#[raster_pass(shader = "../../src/scene.wgsl", entry = "lit", mesh, cull = Back, blend = Alpha)]
struct Glass<'a> {
    // msaa_store: only the resolve is used from here on.
    #[color(load = Load, store = Store)]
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

#[raster_pass(shader = "../../src/scene.wgsl", entry = "painted", mesh, cull = Back)]
struct Mask<'a> {
    #[color(load = Clear)]
    mask: Target,
    #[uniform]
    camera: Camera,
    #[uniform]
    paint: [f32; 4],
    scene: &'a Scene,
}

impl Draw for Mask<'_> {
    const VERTEX_BUFFERS: &'static [wgpu::VertexBufferLayout<'static>] = Scene::VERTEX_BUFFERS;

    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        self.scene.draw(pass, &[Layer::Hero]);
    }
}

#[raster_pass(shader = "../../outline/outline.wgsl", entry = "find_edge")]
struct FindEdge {
    #[read]
    src: Target,
    #[color]
    dst: Target,
}

#[raster_pass(shader = "../../outline/outline.wgsl", entry = "composite")]
struct Composite {
    #[read]
    src: Target,
    #[read]
    edge: Target,
    #[color]
    dst: Target,
    #[uniform]
    paint: [f32; 4],
}

#[raster_pass(shader = "careless.wgsl", entry = "luminance")]
struct Luminance {
    #[read]
    src: Target,
    #[color]
    dst: Target,
}

#[raster_pass(shader = "bloom.wgsl", entry = "blur")]
struct Blur {
    #[read]
    src: Target,
    #[color]
    dst: Target,
    #[uniform]
    direction: [f32; 2],
}

#[raster_pass(shader = "careless.wgsl", entry = "exposure")]
struct Exposure {
    #[read]
    src: Target,
    // unused_read: the shader no longer reads them, but they are still resolved and stored for it.
    #[read]
    normals: Target,
    #[color]
    dst: Target,
    #[uniform]
    amount: f32,
}

#[raster_pass(shader = "../../grade_chain/grade.wgsl", entry = "tonemap")]
struct Tonemap {
    #[read]
    src: Target,
    // needless_load: meant to save a clear, but every pixel is replaced.
    #[color(load = Load)]
    dst: Target,
}

#[raster_pass(shader = "careless.wgsl", entry = "fade", blend = Premultiplied)]
struct Fade {
    #[read]
    layer: Target,
    #[color]
    color: Target,
    #[uniform]
    amount: f32,
}
