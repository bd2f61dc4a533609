//! Shared helpers, and tests of the generated entry points.

mod needs;
mod refusals;
mod writing;

use std::sync::Arc;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu_types::{PrimitiveTopology, TextureFormat as F};

use super::*;
use crate::shader::Entries;
use crate::shader::analysis::{Coverage, Screen};

const GRADIENT: &str = "
    @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f { return vec4f(uv, 0.5, 1.0); }";

const COPY: &str = "
    @group(0) @binding(0) var src: texture_2d<f32>;
    @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
        return textureLoad(src, vec2i(p.xy), 0);
    }";

/// A program drawn with the built-in triangle.
fn program(wgsl: &str) -> Program {
    let shader = Arc::new(Shader::parse(Source::new("test", wgsl)).unwrap());
    Program::new(shader, Entries::default()).unwrap()
}

fn screen(program: &mut Program) -> &mut Screen {
    match &mut program.analysis.coverage {
        Coverage::Full(screen) => screen,
        other => panic!("{other:?}"),
    }
}

fn input(program: &Program, name: &str, stage: usize, location: u32) -> Option<Input> {
    let mut variables = program.shader.module.global_variables.iter();
    let (texture, _) = variables.find(|&(variable, _)| program.shader.name(variable) == name)?;
    Some(Input { texture, stage, location, fetch: Fetch::Pixel })
}

/// Stages that each read the one before as `src`. Only the last is attached.
fn chain<'a>(programs: &[&'a Program], format: F) -> Vec<Stage<'a>> {
    let stages = programs.iter().enumerate().map(|(index, &program)| Stage {
        free_group: 0,
        gives_vertices: false,
        name: ["First", "Second", "Third"][index],
        program,
        inputs: Vec::from_iter(
            index.checked_sub(1).and_then(|stage| input(program, "src", stage, 0)),
        ),
        outputs: vec![Output {
            format,
            attachment: (index + 1 == programs.len()).then_some(0),
            clears_to_zero: false,
        }],
    });
    stages.collect()
}

fn fuse_drawn(stages: &[Stage<'_>]) -> Result<Fused, FuseError> {
    fuse(stages, Pixels::Drawn)
}

fn fuse_pair(first: &str, second: &str, format: F) -> Fused {
    fuse_drawn(&chain(&[&program(first), &program(second)], format)).unwrap()
}

/// Each binding as `stage.name`, or as `size`.
fn bound(fused: &Fused, stages: &[Stage<'_>]) -> Vec<String> {
    let names = fused.bindings.iter().map(|&(_, origin)| match origin {
        Origin::Stage(stage, variable) => {
            format!("{stage}.{}", stages[stage].program.shader.name(variable))
        }
        Origin::TargetSize => "size".to_owned(),
        Origin::Clear(output) => format!("clear {output}"),
    });
    let mut names: Vec<_> = names.collect();
    names.sort();
    names
}

#[track_caller]
fn assert_has(fused: &Fused, wanted: &str) {
    let text = &fused.shader.source.text;
    assert!(text.contains(wanted), "no `{wanted}` in:\n{text}");
}

#[test]
fn a_post_chain_reads_as_written() {
    let tonemap = program(
        "@group(0) @binding(0) var hdr: texture_2d<f32>;
        @group(0) @binding(1) var bilinear: sampler;
        @group(1) @binding(0) var<uniform> exposure: f32;
        fn reinhard(x: vec3f) -> vec3f { return x / (x + 1.0); }
        fn unused() -> f32 { return 1.0; }
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            let light = textureSample(hdr, bilinear, uv).rgb * exposure;
            return vec4f(reinhard(light), 1.0);
        }",
    );
    let vignette = program(
        "@group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var bilinear: sampler;
        struct Corner { @builtin(position) position: vec4f, @location(0) uv: vec2f }
        @fragment fn main(in: Corner) -> @location(0) vec4f {
            let strength = 0.8;
            let color = textureSample(src, bilinear, in.uv);
            return color * (1.0 - strength * distance(in.uv, vec2f(0.5)));
        }",
    );
    let mut stages = chain(&[&tonemap, &vignette], F::Rgba8Unorm);
    (stages[0].name, stages[1].name) = ("Tonemap", "Vignette");
    let fused = fuse_drawn(&stages).unwrap();
    assert_eq!(bound(&fused, &stages), ["0.bilinear", "0.exposure", "0.hdr"]);
    assert_eq!(fused.varyings, 1);
    insta::assert_snapshot!(fused.shader.source.text);
}

#[test]
fn formats_are_emulated_without_capabilities() {
    let cases = [
        (F::R8Unorm, "f32", "as_8_bit_unorm(vec4<f32>(First_out.r, 0, 0, 1))"),
        (F::Rg16Snorm, "f32", "as_16_bit_snorm(vec4<f32>(First_out.rg, 0, 1))"),
        (F::Bgra8UnormSrgb, "f32", "as_8_bit_srgb(First_out)"),
        (F::Rgb10a2Unorm, "f32", "vec4<f32>(1023, 1023, 1023, 3)"),
        (F::Rgba16Float, "f32", "quantizeToF16(bounded)"),
        (F::Rg11b10Ufloat, "f32", "as_11_bit_ufloat(vec4<f32>(First_out.rgb, 1))"),
        (F::Rgba32Float, "f32", "First_texel = First_out;"),
        (F::Rgba16Uint, "u32", "vec4<u32>(65535, 65535, 65535, 65535)"),
        (F::Rgba8Sint, "i32", "vec4<i32>(127, 127, 127, 127)"),
        (F::R32Sint, "i32", "First_texel = vec4<i32>(First_out.r, 0, 0, 1);"),
    ];
    for (format, scalar, wanted) in cases {
        let returns = format!("@location(0) vec4<{scalar}>");
        let producer = format!("@fragment fn main() -> {returns} {{ return vec4({scalar}(1)); }}");
        let consumer = COPY.replace("f32", scalar).replace("@location(0) vec4f", &returns);
        let fused = fuse_pair(&producer, &consumer, format);
        assert!(emulates(format));
        assert_has(&fused, wanted);
        let mut baseline = Validator::new(ValidationFlags::all(), Capabilities::empty());
        baseline.validate(&fused.shader.module).unwrap();
    }
    for format in [F::Stencil8, F::Rgb9e5Ufloat, F::R64Uint, F::Bc1RgbaUnorm] {
        assert!(!emulates(format));
    }
}

#[test]
fn each_stage_keeps_its_own_varyings_and_depth() {
    let mut first = program(
        "@fragment fn main(@builtin(position) p: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
            return p * uv.y;
        }",
    );
    screen(&mut first).varyings[0].planes[1].per_y = 0.5;
    screen(&mut first).positions.iter_mut().for_each(|position| position[2] = 0.25);
    let mut second = program(
        &COPY.replace("p: vec4f", "p: vec4f, @location(0) uv: vec2f").replace("0);", "0) * uv.x;"),
    );
    let quad = Draw { vertices: 4, topology: PrimitiveTopology::TriangleStrip };
    screen(&mut second).draw = quad;
    screen(&mut second).positions =
        [[-2.0, 2.0], [2.0, 2.0], [-2.0, -2.0], [2.0, -2.0]].map(|[x, y]| [x, y, 0.0, 2.0]).into();

    let fused = fuse_drawn(&chain(&[&first, &second], F::Rgba8Unorm)).unwrap();
    assert_eq!((fused.draw, fused.varyings), (Some(quad), 2));
    assert_has(&fused, "(vec4<f32>(2.0, 2.0, 0.0, 2.0), vec2<f32>(1.0, 1.0), vec2<f32>(1.0, 0.0))");
    assert_has(&fused, "First(vec4<f32>(varyings.position.xy, 0.25, 1.0), ");
}

#[test]
fn the_last_stage_may_discard_and_write_depth() {
    let (first, last) = (
        program(GRADIENT),
        program(
            "@group(0) @binding(0) var src: texture_2d<f32>;
            fn cut(alpha: f32) { if alpha < 0.5 { discard; } }
            @fragment fn main(@builtin(position) p: vec4f) -> @builtin(frag_depth) f32 {
                let color = textureLoad(src, vec2i(p.xy), 0);
                cut(color.a);
                return color.r;
            }",
        ),
    );
    let mut stages = chain(&[&first, &last], F::Rgba8Unorm);
    stages[1].outputs.clear();
    let fused = fuse_drawn(&stages).unwrap();
    assert_has(&fused, "cut(color.w);");
    assert_has(&fused, "@builtin(frag_depth)");

    stages[0].outputs[0].attachment = Some(0);
    let error = fuse_drawn(&stages).unwrap_err().to_string();
    assert_eq!(error, "`Second` may drop fragments that an earlier pass writes");
}
