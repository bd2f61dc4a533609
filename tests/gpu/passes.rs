//! The passes that the tests build their frames from.

use tilewise::prelude::*;

use crate::harness::{Texel, color};

/// Declares fullscreen passes, each an entry of `passes.wgsl`.
macro_rules! effects {
    ($($name:ident($($option:tt)*) { $($fields:tt)* })*) => {$(
        #[raster_pass(shader = "passes.wgsl", $($option)*)]
        pub struct $name { $($fields)* }
    )*};
}

effects! {
    Fill(entry = "fill") { #[color] pub dst: Target, #[uniform] pub paint: [f32; 4] }
    Over(entry = "fill", blend = Alpha) { #[color] pub dst: Target, #[uniform] pub paint: [f32; 4] }
    Noise(entry = "noise") { #[color] pub dst: Target, #[uniform] pub seed: u32 }
    Rotate(entry = "rotate") { #[read] pub src: Target, #[color] pub dst: Target }
    RotateFresh(entry = "rotate") { #[read] pub src: Target, #[color(load = DontCare)] pub dst: Target }
    RotateOver(entry = "rotate", blend = Add) { #[read] pub src: Target, #[color] pub dst: Target }
    Lighten(entry = "lighten") { #[read] pub src: Target, #[read] pub other: Option<Target>, #[color] pub dst: Target }
    Shift(entry = "shift") { #[read] pub src: Target, #[color] pub dst: Target }
    Stripes(entry = "stripes") { #[read] pub src: Target, #[color] pub dst: Target }
    Fork(entry = "fork") { #[read] pub src: Target, #[color] pub first: Option<Target>, #[color] pub second: Target }
    ShowDepth(entry = "show_depth") { #[read] pub z: Target, #[color] pub dst: Target }
    Fog(entry = "show_depth", blend = Add, depth_compare = Always) { #[read] pub z: Target, #[color] pub dst: Target, #[depth(read_only)] pub depth: Target }
}

pub fn fill(g: &Graph<'_>, dst: Target, texel: Texel) {
    g.add(Fill { dst, paint: color(texel) });
}

/// A new RGBA8 target, filled with `texel`.
pub fn solid(g: &Graph<'_>, texel: Texel) -> Target {
    let target = g.target(Format::Rgba8Unorm);
    fill(g, target, texel);
    target
}

#[derive(Clone, Copy, Uniform)]
pub struct Quad {
    pub area: [f32; 4],
    pub paint: [f32; 4],
    pub z: f32,
}

impl Quad {
    pub fn left(texel: Texel, z: f32) -> Self {
        Self { area: [-0.1, 0.0, 0.5, 1.0], paint: color(texel), z }
    }

    pub fn all(texel: Texel, z: f32) -> Self {
        Self { area: [-0.1, 0.0, 1.1, 1.0], ..Self::left(texel, z) }
    }
}

/// Declares mesh passes that draw one quad.
macro_rules! quads {
    ($($name:ident($($option:tt)*) { $($fields:tt)* })*) => {$(
        #[raster_pass(shader = "quad.wgsl", mesh, $($option)*)]
        pub struct $name {
            $($fields)*,
            #[uniform]
            pub quad: Quad,
        }

        impl Draw for $name {
            fn draw(&mut self, pass: &mut DrawPass<'_>) {
                pass.draw(0..6, 0..1);
            }
        }
    )*};
}

quads! {
    First() { #[color(load = Clear)] pub color: Target, #[depth(load = Clear)] pub depth: Option<Target> }
    Next(blend = Alpha) { #[color] pub color: Target, #[depth] pub depth: Option<Target>, #[resolve(color)] pub resolved: Option<Target> }
    Glass(blend = Alpha) { #[color] pub color: Target, #[depth(read_only)] pub depth: Target }
    Weapon() { #[color] pub color: Target, #[depth(load = Clear(1.0))] pub depth: Target }
    Mark(stencil = Write) { #[color] pub color: Target, #[stencil(reference = 7)] pub stencil: Target }
    Masked(stencil = Equal) { #[color] pub color: Target, #[stencil(reference = 7)] pub stencil: Target }
    Storing() { #[color(load = Clear, store = Store)] pub color: Target, #[depth(load = Clear, store = Store)] pub depth: Target }
    StoringMore(blend = Alpha) {
        #[color(load = Load, store = Store)] pub color: Target,
        #[depth(load = Load, store = Store)] pub depth: Target,
        #[resolve(color)] pub resolved: Target
    }
    Discarding() { #[color(load = Clear, store = Discard)] pub color: Target, #[depth(load = Clear, store = Discard)] pub depth: Option<Target> }
    DroppingDepth() { #[color] pub color: Target, #[depth(load = Clear, store = Discard)] pub depth: Target }
}

/// A pass with the test's own draws.
#[raster_pass]
pub struct Custom<F> {
    #[color]
    pub color: Target,
    #[read]
    pub src: Option<Target>,
    pub draws: F,
}

impl<F: FnMut(&mut DrawPass<'_>)> Draw for Custom<F> {
    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        (self.draws)(pass);
    }
}

pub fn custom<'a>(
    g: &Graph<'a>,
    color: Target,
    src: Option<Target>,
    draws: impl FnMut(&mut DrawPass<'_>) + 'a,
) {
    g.add(Custom { color, src, draws });
}

/// A pipeline of the user's own that draws the texture in its only binding.
pub fn own_pipeline(device: &wgpu::Device) -> wgpu::RenderPipeline {
    let source = "
        @group(0) @binding(0) var src: texture_2d<f32>;
        @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i & 1u) * 4.0 - 1.0, f32(i >> 1u) * 4.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return textureLoad(src, vec2u(at.xy), 0);
        }";
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(source.into()),
    });
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(Format::Rgba8Unorm.into())],
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// Draws `view` with [`own_pipeline`].
pub fn draw_own(
    pass: &mut DrawPass<'_>,
    pipeline: &wgpu::RenderPipeline,
    layout: &wgpu::BindGroupLayout,
    view: &wgpu::TextureView,
) {
    let group = pass.bind_group(
        layout,
        &[wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(view) }],
    );
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
}

/// Like `Stripes`, as a dispatch over its target.
#[compute_pass(wgsl = "
    @group(0) @binding(0) var src: texture_2d<f32>;
    @group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x % 2u == 0u && all(id.xy < min(textureDimensions(src), textureDimensions(dst))) {
            textureStore(dst, id.xy, textureLoad(src, id.xy, 0).brga);
        }
    }")]
pub struct Scatter {
    #[read]
    pub src: Target,
    #[write]
    pub dst: Target,
}

/// Adds `amount` to each of the first four words of `counts`.
#[compute_pass(wgsl = "
    @group(0) @binding(0) var<storage, read_write> counts: vec4u;
    @group(0) @binding(1) var<uniform> amount: vec4u;
    @compute @workgroup_size(1) fn main() { counts += amount; }")]
pub struct Count {
    #[write]
    pub counts: Buffer,
    #[uniform]
    pub amount: [u32; 4],
    #[dispatch]
    pub workgroups: u32,
}

/// Fills `dst` with the first four words of `counts`, as bytes.
#[raster_pass(wgsl = "
    @group(0) @binding(0) var<storage> counts: vec4u;
    @fragment fn main() -> @location(0) vec4f { return vec4f(counts % 256u) / 255.0; }")]
pub struct ShowCounts {
    #[read]
    pub counts: Buffer,
    #[color]
    pub dst: Target,
}

/// Copies the top left texel of `src` to `dst`.
#[raw_pass]
pub struct CopyCorner {
    #[read]
    pub src: Target,
    #[write]
    pub dst: Target,
}

impl Record for CopyCorner {
    fn record(&mut self, pass: &mut RawPass<'_>) {
        let (src, dst) = (pass.texture(self.src), pass.texture(self.dst));
        pass.copy_texture_to_texture(
            src.as_image_copy(),
            dst.as_image_copy(),
            wgpu::Extent3d::default(),
        );
    }
}
