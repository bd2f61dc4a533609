//! What cannot be fused.

use super::*;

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
        (format!("var<immediate> k: f32; {}", inputs("k")), Some("uses immediates")),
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
        fuse_drawn(&stages).unwrap_err().to_string()
    };
    assert_eq!(error(|stages| stages.clear()), "there are no passes to fuse");
    assert_eq!(
        error(|stages| stages[1].inputs[0].stage = 1),
        "`Second` reads what no earlier pass writes"
    );
    assert_eq!(
        error(|stages| stages[0].outputs[0].format = F::Rgb9e5Ufloat),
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
