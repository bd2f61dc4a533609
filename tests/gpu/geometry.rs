//! Per-pixel passes run in the draws of the mesh pass before them.

use tilewise::Lint;
use tilewise::prelude::*;

use crate::harness::*;
use crate::passes::*;

/// Two overlapping quads with holes, in a material of the user's own.
#[raster_pass(
    mesh,
    wgsl = "
    @group(0) @binding(0) var<uniform> material: vec4f;
    @group(1) @binding(3) var<uniform> shift: f32;
    override slope = 0.0;
    struct Corner { @builtin(position) at: vec4f, @location(2) @interpolate(flat) id: u32, @location(5) place: vec2f }
    struct Surface { @location(0) albedo: vec4f, @location(1) id: u32 }

    @vertex fn corner(@builtin(vertex_index) index: u32, @builtin(instance_index) id: u32) -> Corner {
        let place = vec2f(f32((0x32u >> index) & 1u), f32((0x2cu >> index) & 1u));
        return Corner(vec4f(place - 0.8 + shift * f32(id), 0.4 + slope * place.x - 0.1 * f32(id), 1.0), id + 1u, place);
    }
    @fragment fn surface(corner: Corner) -> Surface {
        if u32(corner.at.x) % 5u == corner.id { discard; }
        return Surface(material * vec4f(corner.place * 2.0, 1.0, 1.0), corner.id * 100u);
    }"
)]
struct Surfaces<'a> {
    #[color(load = Clear(self.sky))]
    albedo: Target,
    #[color(load = Clear(7.0, 0.0, 0.0, 0.0))]
    id: Target,
    #[depth(load = Clear(self.far))]
    depth: Target,
    far: f32,
    #[bind(group = 0)]
    material: (&'a wgpu::BindGroupLayout, &'a wgpu::BindGroup),
    #[uniform]
    shift: f32,
    #[constant]
    slope: f32,
    sky: [f32; 4],
}

impl Draw for Surfaces<'_> {
    fn draw(&mut self, pass: &mut DrawPass<'_>) {
        pass.draw(0..6, 0..2);
    }
}

#[raster_pass(wgsl = "
    @group(0) @binding(0) var albedo: texture_2d<f32>;
    @group(0) @binding(1) var id: texture_2d<u32>;
    @group(0) @binding(2) var depth: texture_2d<f32>;
    @group(0) @binding(3) var linear: sampler;
    @group(0) @binding(4) var<uniform> shift: f32;
    override slope = 0.0;
    @fragment fn main(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
        let color = textureSample(albedo, linear, uv);
        let p = vec2i(at.xy);
        return vec4f(color.r * uv.x + at.z, color.g * shift + slope, f32(textureLoad(id, p, 0).r) / 255.0, textureLoad(depth, p, 0).r);
    }")]
struct Light {
    #[read]
    albedo: Target,
    #[read]
    id: Target,
    #[read]
    depth: Target,
    #[color]
    dst: Target,
    #[uniform]
    shift: f32,
    #[constant]
    slope: f32,
}

fn material(device: &wgpu::Device) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    use wgpu::util::DeviceExt;
    let ty = wgpu::BindingType::Buffer {
        ty: Default::default(),
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    };
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &[entry],
    });
    let contents = &[0.9f32, 0.7, 0.5, 1.0].map(f32::to_ne_bytes).concat();
    let usage = wgpu::BufferUsages::UNIFORM;
    let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: None,
        contents,
        usage,
    });
    let entries = &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }];
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout: &layout,
        entries,
    });
    (layout, group)
}

#[test]
fn a_g_buffer_never_exists_and_uncovered_pixels_are_lit_from_its_clear_values() {
    let gpu = gpu();
    let (layout, group) = material(&gpu.device);
    for format in [Format::Depth32Float, Format::Depth16Unorm, Format::Depth24PlusStencil8] {
        for (keeps_albedo, far) in [(false, 0.9), (true, 0.9), (false, 1.0), (true, 1.0)] {
            let rendered = compare(&gpu, SIZE, 1, |g, surface| {
                let (screen, depth) = (g.output(surface), g.target(format));
                let (albedo, id) = (g.target(Format::Rgba8UnormSrgb), g.target(Format::R8Uint));
                g.uber(|| {
                    let (material, sky) = ((&layout, &group), [0.5, 2.0, 0.0, 1.0]);
                    g.add(Surfaces {
                        albedo,
                        id,
                        depth,
                        far,
                        material,
                        shift: 0.5,
                        slope: 0.3,
                        sky,
                    });
                    g.add(Light { albedo, id, depth, dst: screen, shift: 0.25, slope: 0.125 });
                });
                if keeps_albedo {
                    g.add(RotateOver { src: albedo, dst: screen });
                } else {
                    g.add(Glass { color: screen, depth, quad: Quad::left([0, 0, 255, 100], 0.45) });
                }
            });
            if keeps_albedo {
                assert_eq!(rendered.steps(), ["Surfaces + Light", "RotateOver"]);
            } else {
                assert_eq!(rendered.steps(), ["Surfaces + Light, Glass"]);
                assert_eq!((rendered.report.trips(), rendered.report.plan.memory), (1.0, 0));
                assert_eq!(rendered.picture.at(32, 0)[1..3], [96, 7]);
            }
        }
    }
}

#[test]
fn a_folded_clear_and_a_default_one_reach_uncovered_pixels() {
    #[raster_pass(shader = "quad.wgsl", mesh)]
    struct Plain {
        #[color]
        color: Target,
        #[uniform]
        quad: Quad,
    }
    impl Draw for Plain {
        fn draw(&mut self, pass: &mut DrawPass<'_>) {
            pass.draw(0..6, 0..1);
        }
    }
    for (is_cleared, expected) in [(true, RED), (false, NOTHING)] {
        let rendered = exact(&gpu(), |g, screen| {
            let src = g.target(Format::Rgba8Unorm);
            if is_cleared {
                g.clear(src, color(BLUE));
            }
            g.uber(|| {
                g.add(Plain { color: src, quad: Quad::left(RED, 0.5) });
                g.add(Rotate { src, dst: screen });
            });
        });
        assert_eq!(rendered.steps(), ["Plain + Rotate"]);
        assert_eq!([rendered.picture.at(0, 5), rendered.picture.at(32, 5)], [GREEN, expected]);
    }
}

#[test]
fn a_default_clear_of_narrow_and_integer_targets_reads_as_it_is_stored() {
    #[raster_pass(
        mesh,
        wgsl = "
        struct Surface { @location(0) pair: vec4f, @location(1) id: u32 }
        @vertex fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
            return vec4f(f32(index & 1u) - 1.0, f32(index >> 1u) * 8.0 - 1.0, 0.0, 1.0);
        }
        @fragment fn surface() -> Surface { return Surface(vec4f(1.0), 255u); }"
    )]
    struct Wedge {
        #[color]
        pair: Target,
        #[color]
        id: Target,
    }
    impl Draw for Wedge {
        fn draw(&mut self, pass: &mut DrawPass<'_>) {
            pass.draw(0..3, 0..1);
        }
    }
    #[raster_pass(wgsl = "
        @group(0) @binding(0) var pair: texture_2d<f32>;
        @group(0) @binding(1) var id: texture_2d<u32>;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            let stored = textureLoad(pair, vec2i(at.xy), 0);
            return vec4f(stored.gb, f32(textureLoad(id, vec2i(at.xy), 0).r) / 255.0, stored.a);
        }")]
    struct Show {
        #[read]
        pair: Target,
        #[read]
        id: Target,
        #[color]
        dst: Target,
    }
    let rendered = exact(&gpu(), |g, dst| {
        let (pair, id) = (g.target(Format::Rg16Float), g.target(Format::R8Uint));
        g.uber(|| {
            g.add(Wedge { pair, id });
            g.add(Show { pair, id, dst });
        });
    });
    assert_eq!(rendered.steps(), ["Wedge + Show"]);
    let [covered, uncovered] = [0, 32].map(|x| rendered.picture.at(x, 5));
    assert_eq!((covered, uncovered), ([255, 0, 255, 255], [0, 0, 0, 255]));
}

#[test]
fn blending_discarding_and_neighbouring_reads_keep_a_mesh_apart() {
    let gpu = gpu();
    let quad = Quad::left([200, 0, 0, 128], 0.5);
    let apart = |lint, passes: &dyn Fn(&Graph<'_>, Target, Target)| {
        let rendered =
            exact(&gpu, |g, screen| g.uber(|| passes(g, g.target(Format::Rgba8Unorm), screen)));
        assert_eq!((rendered.steps().len(), rendered.lints()), (2, vec![lint]));
    };
    apart(Lint::UnfusableBlock, &|g, src, dst| {
        g.add(Next { color: src, depth: None, resolved: None, quad });
        g.add(Rotate { src, dst });
    });
    apart(Lint::UnfusableBlock, &|g, src, dst| {
        g.add(First { color: src, depth: None, quad });
        g.add(Stripes { src, dst });
    });
    apart(Lint::UnfusableBlock, &|g, src, dst| {
        g.add(First { color: src, depth: None, quad });
        g.add(RotateOver { src, dst });
    });
    apart(Lint::NotPerPixel, &|g, src, dst| {
        g.add(First { color: src, depth: None, quad });
        g.add(Shift { src, dst });
    });
}

#[test]
fn only_a_block_asks_for_geometry_fusion() {
    let rendered = exact(&gpu(), |g, screen| {
        g.optimize();
        let src = g.target(Format::Rgba8Unorm);
        g.add(First { color: src, depth: None, quad: Quad::left(RED, 0.5) });
        g.add(Rotate { src, dst: screen });
    });
    assert_eq!(rendered.steps(), ["First", "Rotate"]);
}
