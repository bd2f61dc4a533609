use std::sync::Arc;

use naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu_types::{PrimitiveTopology, TextureFormat as F};

use super::*;
use crate::shader::analysis::{Analysis, Coverage, Plane, Screen, Varying};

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
    let plane = |per_x, per_y| Plane {
        at_origin: 0.5,
        per_x,
        per_y,
    };
    let screen = Screen {
        draw: Draw {
            vertices: 3,
            topology: PrimitiveTopology::TriangleList,
        },
        positions: vec![
            [-1.0, 1.0, 0.0, 1.0],
            [3.0, 1.0, 0.0, 1.0],
            [-1.0, -3.0, 0.0, 1.0],
        ],
        varyings: vec![Varying {
            location: 0,
            planes: vec![plane(0.5, 0.0), plane(0.0, -0.5)],
        }],
    };
    let analysis = Analysis {
        textures: Vec::new(),
        coverage: Coverage::Full(screen),
        discard: wgsl.contains("discard").then_some(naga::Span::UNDEFINED),
        writes_depth: wgsl.contains("frag_depth"),
        writes_sample_mask: false,
        derivatives: false,
        side_effects: false,
    };
    Program {
        shader,
        fragment: Some(0),
        vertex: None,
        analysis,
    }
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
    Some(Input {
        texture,
        stage,
        location,
    })
}

/// Stages that each read the one before as `src`. Only the last is attached.
fn chain<'a>(programs: &[&'a Program], format: F) -> Vec<Stage<'a>> {
    let stages = programs.iter().enumerate().map(|(index, &program)| Stage {
        name: ["First", "Second", "Third"][index],
        program,
        inputs: Vec::from_iter(
            index
                .checked_sub(1)
                .and_then(|stage| input(program, "src", stage, 0)),
        ),
        outputs: vec![Output {
            format,
            attachment: (index + 1 == programs.len()).then_some(0),
        }],
    });
    stages.collect()
}

fn fuse_pair(first: &str, second: &str, format: F) -> Fused {
    fuse(&chain(&[&program(first), &program(second)], format)).unwrap()
}

/// Each binding as `stage.name`, or as `size`.
fn bound(fused: &Fused, stages: &[Stage<'_>]) -> Vec<String> {
    let names = fused.bindings.iter().map(|&(_, origin)| match origin {
        Origin::Stage(stage, variable) => {
            format!("{stage}.{}", stages[stage].program.shader.name(variable))
        }
        Origin::TargetSize => "size".to_owned(),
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
    let fused = fuse(&stages).unwrap();
    assert_eq!(
        bound(&fused, &stages),
        ["0.bilinear", "0.exposure", "0.hdr"]
    );
    assert_eq!(fused.varyings, 1);
    insta::assert_snapshot!(fused.shader.source.text);
}

#[test]
fn formats_are_emulated_without_capabilities() {
    let cases = [
        (
            F::R8Unorm,
            "f32",
            "as_8_bit_unorm(vec4<f32>(First_out.r, 0, 0, 1))",
        ),
        (
            F::Rg16Snorm,
            "f32",
            "as_16_bit_snorm(vec4<f32>(First_out.rg, 0, 1))",
        ),
        (F::Bgra8UnormSrgb, "f32", "as_8_bit_srgb(First_out)"),
        (F::Rgb10a2Unorm, "f32", "vec4<f32>(1023, 1023, 1023, 3)"),
        (F::Rgba16Float, "f32", "quantizeToF16(bounded)"),
        (
            F::Rg11b10Ufloat,
            "f32",
            "as_11_bit_ufloat(vec4<f32>(First_out.rgb, 1))",
        ),
        (F::Rgba32Float, "f32", "First_texel = First_out;"),
        (
            F::Rgba16Uint,
            "u32",
            "vec4<u32>(65535, 65535, 65535, 65535)",
        ),
        (F::Rgba8Sint, "i32", "vec4<i32>(127, 127, 127, 127)"),
        (
            F::R32Sint,
            "i32",
            "First_texel = vec4<i32>(First_out.r, 0, 0, 1);",
        ),
    ];
    for (format, scalar, wanted) in cases {
        let returns = format!("@location(0) vec4<{scalar}>");
        let producer = format!("@fragment fn main() -> {returns} {{ return vec4({scalar}(1)); }}");
        let consumer = COPY
            .replace("f32", scalar)
            .replace("@location(0) vec4f", &returns);
        let fused = fuse_pair(&producer, &consumer, format);
        assert!(emulates(format));
        assert_has(&fused, wanted);
        let mut baseline = Validator::new(ValidationFlags::all(), Capabilities::empty());
        baseline.validate(&fused.shader.module).unwrap();
    }
    for format in [
        F::Depth32Float,
        F::Rgb9e5Ufloat,
        F::R64Uint,
        F::Bc1RgbaUnorm,
    ] {
        assert!(!emulates(format));
    }
}

#[test]
fn a_helper_is_specialised_for_a_removed_texture() {
    let consumer = program(
        "@group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var noise: texture_2d<f32>;
        @group(0) @binding(2) var clamped: sampler;
        @group(0) @binding(3) var tiled: sampler;
        fn fetch(t: texture_2d<f32>, s: sampler, uv: vec2f) -> vec4f { return textureSample(t, s, uv); }
        fn half(t: texture_2d<f32>, s: sampler, uv: vec2f) -> vec4f { return fetch(t, s, uv) * 0.5; }
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return half(src, clamped, uv) + half(noise, tiled, uv * 8.0) + fetch(src, clamped, uv);
        }",
    );
    let producer = program(GRADIENT);
    let stages = chain(&[&producer, &consumer], F::Rgba8Unorm);
    let fused = fuse(&stages).unwrap();
    assert_eq!(bound(&fused, &stages), ["1.noise", "1.tiled"]);
    assert_eq!(fused.shader.source.text.matches("fn fetch").count(), 2);
    assert_has(&fused, "fn fetch() -> vec4<f32>");
}

#[test]
fn the_target_size_is_bound_only_where_it_shows() {
    let consumer = |factor: &str| {
        program(&format!(
            "@group(0) @binding(0) var src: texture_2d<f32>;
            @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{
                let size = vec2f(textureDimensions(src));
                var texel = vec2i(uv * size);
                return textureLoad(src, texel, 0) * {factor};
            }}"
        ))
    };
    let producer = program(GRADIENT);
    let cases: [(_, &[&str]); 2] = [("size.x", &["size"]), ("f32(textureNumLevels(src))", &[])];
    for (factor, wanted) in cases {
        let consumer = consumer(factor);
        let stages = chain(&[&producer, &consumer], F::Rgba8Unorm);
        assert_eq!(bound(&fuse(&stages).unwrap(), &stages), wanted);
    }
}

#[test]
fn outputs_are_read_attached_or_dropped() {
    let consumer = program(
        "@group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var again: texture_2d<f32>;
        @group(0) @binding(2) var mask: texture_2d<f32>;
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            let at = vec2i(p.xy);
            return textureLoad(src, at, 0) * textureLoad(again, at, 0) * textureLoad(mask, at, 0);
        }",
    );
    let bodies = [
        "return Out(uv.xyxy, uv.x, textureLoad(extra, vec2(0), 0));",
        "var out = Out(uv.xyxy, 0.0, vec4f());
        out.mask = uv.x;
        if textureLoad(extra, vec2(0), 0).x > 0.5 { out.dropped.x = 1.0; }
        return out;",
    ];
    for body in bodies {
        let producer = program(&format!(
            "@group(0) @binding(0) var extra: texture_2d<f32>;
            struct Out {{ @location(0) color: vec4f, @location(1) mask: f32, @location(2) dropped: vec4f }}
            @fragment fn main(@location(0) uv: vec2f) -> Out {{ {body} }}"
        ));
        let mut stages = chain(&[&producer, &consumer], F::Rgba8Unorm);
        stages[0].outputs.push(Output {
            format: F::R16Float,
            attachment: Some(1),
        });
        stages[1].inputs.extend(input(&consumer, "again", 0, 0));
        stages[1].inputs.extend(input(&consumer, "mask", 0, 1));
        let fused = fuse(&stages).unwrap();
        assert_eq!(fused.bindings, []);
        assert_has(
            &fused,
            "First_mask = as_16_bit_float(vec4<f32>(First_out.mask, 0, 0, 1));",
        );
        assert_has(&fused, "return Attachments(First_out.mask, Second_out);");
    }
}

#[test]
fn a_stage_that_nothing_reads_is_left_out() {
    let (first, second) = (program(COPY), program(GRADIENT));
    let fused = fuse(&chain(&[&first, &second], F::Rgba8Unorm)).unwrap();
    assert_eq!(fused.bindings, []);
    assert!(!fused.shader.source.text.contains("First"));
}

#[test]
fn instances_of_one_program_share_nothing() {
    let twice = program(
        "@group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var<uniform> tint: vec4f;
        @id(7) override gain2: f32;
        override doubled = gain2 * 2.0;
        override unused = 1.0;
        var<private> total = doubled + 1.0;
        @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {
            total += 1.0;
            return textureLoad(src, vec2i(p.xy), 0) * tint * total;
        }",
    );
    let stages = chain(&[&twice, &twice], F::Rgba8Unorm);
    let fused = fuse(&stages).unwrap();
    assert_eq!(bound(&fused, &stages), ["0.src", "0.tint", "1.tint"]);
    let overrides = fused.overrides.iter().map(|(stage, handle, key)| {
        let name = twice.shader.module.overrides[*handle]
            .name
            .as_ref()
            .unwrap();
        format!("{stage}.{name}={key}")
    });
    assert_eq!(
        overrides.collect::<Vec<_>>(),
        [
            "0.gain2=gain2_",
            "0.doubled=doubled",
            "1.gain2=gain2_1",
            "1.doubled=doubled_1"
        ]
    );
    assert_has(&fused, "override gain2_1: f32;");
    assert_has(&fused, "override doubled_1: f32 = (gain2_1 * 2f);");
    assert_has(&fused, "var<private> total_1: f32 = (doubled_1 + 1f);");
}

#[test]
fn buffer_layouts_survive_the_writer() {
    let producer = program(
        "struct Inner { @size(20) a: f32, @size(12) b: f32 }
        struct Look { a: f32, @align(32) b: vec2f, @align(16) inner: Inner, @size(64) c: f32 }
        @group(0) @binding(0) var<uniform> look: Look;
        @fragment fn main() -> @location(0) vec4f { return vec4f(look.b, look.inner.b, look.c); }",
    );
    let layouts = |shader: &Shader| {
        let structs = shader
            .module
            .types
            .iter()
            .filter_map(|(_, ty)| match &ty.inner {
                naga::TypeInner::Struct { members, span } => Some((
                    members
                        .iter()
                        .map(|member| member.offset)
                        .collect::<Vec<_>>(),
                    *span,
                )),
                _ => None,
            });
        structs.take(2).collect::<Vec<_>>()
    };
    let fused = fuse(&chain(&[&producer, &program(COPY)], F::Rgba8Unorm)).unwrap();
    assert_eq!(layouts(&fused.shader), layouts(&producer.shader));
}

#[test]
fn directives_carry_over() {
    let fused = fuse_pair(
        "enable f16;
        diagnostic(off, derivative_uniformity);
        @diagnostic(warning, derivative_uniformity) fn slope(x: f32) -> f32 { return dpdx(x); }
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            return vec4f(f32(f16(slope(uv.x)) * 2h));
        }",
        COPY,
        F::Rgba8Unorm,
    );
    assert_has(&fused, "enable f16;");
    assert_has(
        &fused,
        "\n\n@diagnostic(warning, derivative_uniformity)\nfn slope(",
    );
    assert_has(
        &fused,
        "\n\n@diagnostic(off, derivative_uniformity)\nfn First(",
    );
    assert_has(&fused, "\n\nfn Second(");
}

#[test]
fn each_stage_keeps_its_own_varyings_and_depth() {
    let mut first = program(
        "@fragment fn main(@builtin(position) p: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
            return p * uv.y;
        }",
    );
    screen(&mut first).varyings[0].planes[1].per_y = 0.5;
    screen(&mut first)
        .positions
        .iter_mut()
        .for_each(|position| position[2] = 0.25);
    let mut second = program(
        &COPY
            .replace("p: vec4f", "p: vec4f, @location(0) uv: vec2f")
            .replace("0);", "0) * uv.x;"),
    );
    let quad = Draw {
        vertices: 4,
        topology: PrimitiveTopology::TriangleStrip,
    };
    screen(&mut second).draw = quad;
    screen(&mut second).positions = [[-2.0, 2.0], [2.0, 2.0], [-2.0, -2.0], [2.0, -2.0]]
        .map(|[x, y]| [x, y, 0.0, 2.0])
        .into();

    let fused = fuse(&chain(&[&first, &second], F::Rgba8Unorm)).unwrap();
    assert_eq!((fused.draw, fused.varyings), (quad, 2));
    assert_has(
        &fused,
        "(vec4<f32>(2.0, 2.0, 0.0, 2.0), vec2<f32>(1.0, 1.0), vec2<f32>(1.0, 0.0))",
    );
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
    let fused = fuse(&stages).unwrap();
    assert_has(&fused, "cut(color.w);");
    assert_has(&fused, "@builtin(frag_depth)");

    stages[0].outputs[0].attachment = Some(0);
    let error = fuse(&stages).unwrap_err().to_string();
    assert_eq!(
        error,
        "`Second` may drop fragments that an earlier pass writes"
    );
}

#[test]
fn writes_through_pointers_and_to_storage_are_kept() {
    let last = program(
        "@group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
        fn add(sum: ptr<function, vec2f>, x: f32) { (*sum).y += x; }
        fn tally() -> u32 { return atomicAdd(&count, 1u); }
        @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {
            var sum: vec2f;
            let zero = 0.0;
            let ignored = tally();
            for (var i = 0; i < 3; i++) { add(&sum, min(uv.x, 1.0 / zero)); }
            return sum.xyxy;
        }",
    );
    let stages = chain(&[&last], F::Rgba8Unorm);
    let fused = fuse(&stages).unwrap();
    assert_eq!(bound(&fused, &stages), ["0.count"]);
    assert_has(&fused, "add((&sum");
}

#[test]
fn obstacles_are_named() {
    let inputs = |value: &str| {
        format!(
            "struct In {{
                @location(0) uv: vec2f,
                @location(1) tint: f32,
                @builtin(front_facing) front: bool,
                @builtin(sample_index) sample: u32,
            }}
            fn pick(in: In) -> f32 {{ return f32({value}); }}
            @fragment fn main(in: In) -> @location(0) vec4f {{ return vec4f(pick(in)); }}"
        )
    };
    let cases = [
        (inputs("in.uv.x"), None),
        (inputs("in.front"), Some("uses `front_facing`")),
        (inputs("in.sample"), Some("uses `sample_index`")),
        (
            inputs("in.tint"),
            Some("uses a vertex output that is not proven to follow from the screen position"),
        ),
        (
            format!("var<immediate> k: f32; {}", inputs("k")),
            Some("uses immediates"),
        ),
        (format!("var<immediate> k: f32; {}", inputs("1")), None),
        (
            "enable dual_source_blending;
            struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
            @fragment fn main() -> Out { return Out(); }"
                .to_owned(),
            Some("uses dual-source blending"),
        ),
        (
            "enable wgpu_ray_query;
            @group(0) @binding(0) var scene: acceleration_structure;
            @fragment fn main() -> @location(0) vec4f {
                var query: ray_query;
                rayQueryInitialize(&query, scene, RayDesc(0u, 255u, 0.0, 1.0, vec3f(), vec3f(1.0)));
                return vec4f();
            }"
            .to_owned(),
            Some("traces rays"),
        ),
    ];
    for (wgsl, wanted) in cases {
        assert_eq!(obstacle(&program(&wgsl)), wanted, "{wgsl}");
    }
}

#[test]
fn bad_wiring_is_an_error() {
    let (first, second) = (program(GRADIENT), program(COPY));
    let error = |change: fn(&mut Vec<Stage<'_>>)| {
        let mut stages = chain(&[&first, &second], F::Rgba8Unorm);
        change(&mut stages);
        fuse(&stages).unwrap_err().to_string()
    };
    assert_eq!(
        error(|stages| stages.clear()),
        "there are no passes to fuse"
    );
    assert_eq!(
        error(|stages| stages[1].inputs[0].stage = 1),
        "`Second` reads what no earlier pass writes"
    );
    assert_eq!(
        error(|stages| stages[0].outputs[0].format = F::Depth32Float),
        "`Second` reads a format that fusion cannot emulate"
    );
    assert_eq!(
        error(|stages| stages[0].outputs[0].format = F::R8Uint),
        "`Second` reads a target through a variable that is not a `texture_2d` of its format"
    );
    assert!(
        error(|stages| stages[0].outputs[0].attachment = Some(0))
            .starts_with("the fused shader is invalid")
    );
}
