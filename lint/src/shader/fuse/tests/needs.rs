//! What stays in a fused shader, and what is bound.

use super::*;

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
    let fused = fuse_drawn(&stages).unwrap();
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
        assert_eq!(bound(&fuse_drawn(&stages).unwrap(), &stages), wanted);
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
            clears_to_zero: false,
        });
        stages[1].inputs.extend(input(&consumer, "again", 0, 0));
        stages[1].inputs.extend(input(&consumer, "mask", 0, 1));
        let fused = fuse_drawn(&stages).unwrap();
        assert_eq!(fused.bindings, []);
        assert_has(&fused, "First_mask = as_16_bit_float(vec4<f32>(First_out.mask, 0, 0, 1));");
        assert_has(&fused, "return Attachments(First_out.mask, Second_out);");
    }
}

#[test]
fn a_stage_that_nothing_reads_is_left_out() {
    let (first, second) = (program(COPY), program(GRADIENT));
    let fused = fuse_drawn(&chain(&[&first, &second], F::Rgba8Unorm)).unwrap();
    assert_eq!(fused.bindings, []);
    assert!(!fused.shader.source.text.contains("First"));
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
    let fused = fuse_drawn(&stages).unwrap();
    assert_eq!(bound(&fused, &stages), ["0.count"]);
    assert_has(&fused, "add((&sum");
}
