//! Every form of pass expands to code without warnings, under clippy too.

#[macro_use]
mod common;
use common::*;

/// Names that generated code must leave alone.
const TYPE: f32 = 0.5;
const LEVELS: u32 = 3;

#[compute_pass(wgsl = "@group(0) @binding(0) var<storage, read_write> counts: array<u32>;
    override step: u32;
    @compute @workgroup_size(64) fn main() { counts[0] += step; }")]
struct Count { #[write] counts: Buffer, #[constant] step: u32, #[dispatch] groups: [u32; 3] }

#[compute_pass(wgsl = "@group(0) @binding(0) var dst: texture_storage_2d<rgba8unorm, write>;
    @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) at: vec3u) {
        textureStore(dst, at.xy, vec4f(1.0));
    }")]
struct Noise { #[write] dst: Target }

#[raw_pass]
struct Foreign<F: FnMut()> {
    #[read] counts: Buffer,
    #[color(load = Load, store = Store)] dst: Target,
    hook: F,
}

impl<F: FnMut()> Record for Foreign<F> {
    fn record(&mut self, _: &mut RawPass<'_>) {
        (self.hook)();
    }
}

#[derive(Clone, Copy)]
#[raster_pass]
#[derive(Debug)]
struct Optional {
    #[read] shadow: Option<Target>,
    #[color(load = Clear(TYPE, self.green, 0, 1.0))] r#final: Target,
    #[depth(load = Clear(0.0))] depth: Option<Target>,
    #[stencil(load = Clear(1), reference = 2)] stencil: Option<Target>,
    #[cfg(any())]
    #[color]
    absent: Missing,
    green: f32,
}

#[derive(Uniform)]
struct Tint { color: [f32; 4] }

#[raster_pass(blend = Add, wgsl = "struct Tint { color: vec4f }
    @group(0) @binding(0) var src: texture_2d<f32>;
    @group(0) @binding(1) var tiled: sampler;
    @group(0) @binding(2) var<uniform> tint: Tint;
    @group(1) @binding(0) var<uniform> own: vec4f;
    @fragment fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
        return textureSample(src, tiled, uv * 4.0) * tint.color + own;
    }")]
struct Bound<'a> {
    #[read] src: Target,
    #[sampler(filter = Nearest, address = Repeat)] tiled: Sampler,
    #[uniform] tint: &'a Tint,
    #[bind(group = 1)] own: (&'a wgpu::BindGroupLayout, &'a wgpu::BindGroup),
    #[color] dst: Target,
}

#[raster_pass(blend = Alpha, wgsl = "@group(0) @binding(0) var<uniform> a: vec4f;
    @group(0) @binding(1) var<uniform> b: vec4f;
    @fragment fn fs() -> @location(0) vec4f { return a * b; }")]
struct Generic<T: Uniform, const N: usize = 4> {
    #[uniform] a: T,
    #[uniform] b: [f32; N],
    #[color] dst: Target,
}

pub struct App { layout: wgpu::BindGroupLayout, group: wgpu::BindGroup }

impl App {
    #[render_graph(allow(split_pass, traffic_budget))]
    pub fn frame<'a>(&'a self, g: &Graph<'a>, s: &Texture) {
        let (dst, counts) = (g.output(s), g.buffer(256));
        let (noise, atlas) = (g.target(COLOR.mips(LEVELS)), g.persistent("atlas", COLOR.layers(2)));
        let taa = g.history("taa", COLOR);
        g.add(Count { counts, step: 1, groups: [1, 1, 1] });
        g.add(Noise { dst: noise.mip(0) });
        g.generate_mips(noise);
        if g.is_fresh(atlas) {
            g.chain("atlas", || g.add(Fill { dst: atlas.layer(1).rect(0, 0, 8, 8) }));
        }
        g.add(Optional { shadow: None, r#final: dst, depth: None, stencil: None, green: 1.0 });
        let (tint, own) = (&Tint { color: [1.0; 4] }, (&self.layout, &self.group));
        g.add(Bound { src: noise, tiled: Sampler, tint, own, dst });
        g.add(Generic { a: [1.0f32; 4], b: [1.0; 4], dst });
        g.add(Foreign { counts, dst, hook: || {} });
        g.add(Show { src: taa.previous, dst });
        g.blit(dst, taa.current);
        g.scope(1, || g.copy(taa.current, g.persistent("last", COLOR)));
    }
}

const _: () = { draws!(Optional); };

fn main() {}
