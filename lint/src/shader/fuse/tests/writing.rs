//! What naga's writer would lose or confuse.

use super::*;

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
    let fused = fuse_drawn(&stages).unwrap();
    assert_eq!(bound(&fused, &stages), ["0.src", "0.tint", "1.tint"]);
    let overrides = fused.overrides.iter().map(|(stage, handle, key)| {
        let name = twice.shader.module.overrides[*handle].name.as_ref().unwrap();
        format!("{stage}.{name}={key}")
    });
    assert_eq!(
        overrides.collect::<Vec<_>>(),
        ["0.gain2=gain2_", "0.doubled=doubled", "1.gain2=gain2_1", "1.doubled=doubled_1"]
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
        let structs = shader.module.types.iter().filter_map(|(_, ty)| match &ty.inner {
            naga::TypeInner::Struct { members, span } => {
                Some((members.iter().map(|member| member.offset).collect::<Vec<_>>(), *span))
            }
            _ => None,
        });
        structs.take(2).collect::<Vec<_>>()
    };
    let fused = fuse_drawn(&chain(&[&producer, &program(COPY)], F::Rgba8Unorm)).unwrap();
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
    assert_has(&fused, "\n\n@diagnostic(warning, derivative_uniformity)\nfn slope(");
    assert_has(&fused, "\n\n@diagnostic(off, derivative_uniformity)\nfn First(");
    assert_has(&fused, "\n\nfn Second(");
}
