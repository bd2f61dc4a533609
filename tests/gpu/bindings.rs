//! Uniforms, constants, samplers and bind groups reach the shader.

use glam::{Mat3, Vec3, vec3};
use tilewise::Lint;
use tilewise::prelude::*;

use crate::harness::*;
use crate::passes::*;

#[derive(Uniform)]
struct Light {
    tint: Vec3,
    is_on: bool,
}

#[raster_pass(wgsl = "
    struct Light { is_on: u32, tint: vec3f }
    struct Look { bias: i32, _pad: f32, turn: mat3x3f, lights: array<Light, 2> }
    @group(2) @binding(3) var<uniform> look: Look;
    @fragment fn main() -> @location(0) vec4f {
        let tint = look.lights[0].tint * f32(look.lights[0].is_on) + look.lights[1].tint * f32(look.lights[1].is_on);
        return vec4f(look.turn * tint, f32(-look.bias)) / 255.0;
    }")]
struct Lit<'a> {
    #[color]
    dst: Target,
    #[uniform]
    lights: &'a [Light; 2],
    #[uniform(name = "look.turn")]
    rotation: Mat3,
    #[uniform]
    bias: i32,
}

#[test]
fn uniforms_follow_the_shaders_layout() {
    let lights = [
        Light { tint: Vec3::splat(99.0), is_on: false },
        Light { tint: vec3(1.0, 2.0, 3.0), is_on: true },
    ];
    let rotation = Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X);
    let rendered =
        exact(&gpu(), |g, screen| g.add(Lit { dst: screen, lights: &lights, rotation, bias: -4 }));
    assert_eq!(rendered.picture.only(), [3, 1, 2, 4]);
}

#[test]
fn a_uniform_whose_type_only_the_renderer_knows_is_checked_there() {
    #[raster_pass(shader = "passes.wgsl", entry = "fill")]
    struct TooShort {
        #[color]
        dst: Target,
        #[uniform]
        paint: Vec3,
    }
    assert_refused(&gpu(), Lint::BindingMismatch, "TooShort", |g, screen| {
        g.add(TooShort { dst: screen, paint: Vec3::ONE })
    });
}

#[test]
fn two_frames_in_one_submission_keep_their_own_uniforms() {
    let gpu = gpu();
    let mut renderer = renderer(&gpu, Schedule::Planned);
    let (surfaces, texels) = ([(); 3].map(|()| gpu.surface(SIZE)), [RED, GREEN, BLUE]);
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    for (surface, texel) in surfaces.iter().zip(texels) {
        renderer.render(&mut encoder, |g| fill(g, g.output(surface), texel)).unwrap();
    }
    gpu.queue.submit([encoder.finish()]);
    assert_eq!(surfaces.map(|surface| Picture::of(&gpu, &surface).only()), texels);
    assert_eq!(renderer.held().plans, 1);
}

macro_rules! sampling {
    ($name:ident { $($field:tt)* }) => {
        #[raster_pass(wgsl = "
            @group(0) @binding(0) var src: texture_2d<f32>;
            @group(0) @binding(1) var edge: sampler;
            @fragment fn main() -> @location(0) vec4f { return textureSample(src, edge, vec2f(1.1, 0.5)); }")]
        struct $name<'a> {
            #[read]
            src: Target,
            #[color]
            dst: Target,
            $($field)*
        }
    };
}

#[test]
fn a_sampler_is_linear_and_clamped_unless_a_field_says_otherwise() {
    sampling!(Plain { _unused: &'a () });
    sampling!(Repeating { #[sampler(filter = Nearest, address = Repeat)] edge: Sampler, _unused: &'a () });
    sampling!(Own { #[sampler] edge: &'a wgpu::Sampler });
    let gpu = gpu();
    let red_and_blue = |g: &Graph<'_>, format: Format| {
        let src = g.target(format.size(2, 1));
        fill(g, src, RED);
        fill(g, src.rect(1, 0, 1, 1), BLUE);
        src
    };
    let plain = exact(&gpu, |g, dst| {
        g.add(Plain { src: red_and_blue(g, Format::Rgba8Unorm), dst, _unused: &() })
    });
    let repeating = exact(&gpu, |g, dst| {
        g.add(Repeating {
            src: red_and_blue(g, Format::Rgba16Float),
            dst,
            edge: Sampler,
            _unused: &(),
        })
    });
    let edge = &gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u: wgpu::AddressMode::Repeat,
        ..Default::default()
    });
    let own =
        exact(&gpu, |g, dst| g.add(Own { src: red_and_blue(g, Format::Rgba8Unorm), dst, edge }));
    assert_eq!([plain, repeating, own].map(|rendered| rendered.picture.only()), [BLUE, RED, RED]);

    // GL cannot draw to 32-bit floats.
    if is_gl(&gpu) {
        return;
    }
    let unfilterable = refusal(&gpu, |g, dst| {
        g.add(Plain { src: red_and_blue(g, Format::Rgba32Float), dst, _unused: &() })
    });
    assert!(
        unfilterable.to_string().contains("#[sampler(filter = Nearest)] edge: Sampler"),
        "{unfilterable}"
    );
}

#[test]
fn a_pass_can_bring_its_own_bind_group() {
    #[raster_pass(wgsl = "
        @group(1) @binding(0) var material: texture_2d<f32>;
        @fragment fn main() -> @location(0) vec4f { return textureLoad(material, vec2u(0u), 0); }")]
    struct Material<'a> {
        #[color]
        dst: Target,
        #[bind(group = 1)]
        material: (&'a wgpu::BindGroupLayout, &'a wgpu::BindGroup),
    }
    let gpu = gpu();
    let ty = wgpu::BindingType::Texture {
        sample_type: Default::default(),
        view_dimension: Default::default(),
        multisampled: false,
    };
    let entries = &[wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::FRAGMENT,
        ty,
        count: None,
    }];
    let layout = &gpu
        .device
        .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
    let (surface, mut renderer) = (gpu.surface(SIZE), renderer(&gpu, Schedule::Planned));
    for texel in [RED, BLUE] {
        let view = filled(&gpu, [1, 1], texel).create_view(&Default::default());
        let entries = &[wgpu::BindGroupEntry {
            binding: 0,
            resource: wgpu::BindingResource::TextureView(&view),
        }];
        let group = gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries,
        });
        gpu.render(&mut renderer, |g| {
            g.add(Material { dst: g.output(&surface), material: (layout, &group) })
        })
        .unwrap();
        assert_eq!(Picture::of(&gpu, &surface).only(), texel);
    }
}

#[test]
fn the_users_own_draws_get_the_old_contents_of_what_they_read_in_place() {
    let gpu = gpu();
    let pipeline = own_pipeline(&gpu.device);
    let (pipeline, layout) = (&pipeline, &pipeline.get_bind_group_layout(0));
    let rendered = exact(&gpu, |g, screen| {
        fill(g, screen, GREEN);
        custom(g, screen, Some(screen), move |pass| {
            assert_eq!(
                (pass.size(), pass.color_formats(), pass.depth_format(), pass.samples()),
                (SIZE, &[Some(Format::Rgba8Unorm)][..], None, 1)
            );
            draw_own(pass, pipeline, layout, pass.view(screen));
        });
    });
    assert_eq!(rendered.picture.only(), GREEN);
}
