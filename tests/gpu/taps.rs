//! A cheap producer runs again for each texel that its consumer reads.

use tilewise::Lint;
use tilewise::prelude::*;
use wgpu::{AddressMode, FilterMode};

use crate::harness::*;
use crate::passes::*;

/// A pass whose fragment entry has `body`.
fn effect(items: &str, body: &str) -> DynamicPass {
    let wgsl = format!(
        "@group(0) @binding(0) var src: texture_2d<f32>;
        @group(0) @binding(1) var edges: sampler;
        {items}
        @fragment fn main(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {{
            let p = vec2i(at.xy);
            let last = vec2i(textureDimensions(src)) - 1;
            let texel = 1.0 / vec2f(textureDimensions(src));
            {body}
        }}"
    );
    DynamicPass::new("Effect", &wgsl).unwrap()
}

/// Noise, and then `first` and `second` in a block.
fn block(
    tolerance: u8,
    first: &DynamicPass,
    second: &DynamicPass,
    address: AddressMode,
) -> Rendered {
    compare(&gpu(), SIZE, tolerance, |g, surface| {
        let (screen, src, between) =
            (g.output(surface), g.target(Format::Rgba8Unorm), g.target(Format::Rgba8Unorm));
        g.add(Noise { dst: src, seed: 3 });
        g.uber(|| {
            g.add(first.fields().read("src", src).color(between));
            let fields = second.fields().sampler("edges", FilterMode::Nearest, address);
            g.add(fields.read("src", between).color(screen));
        });
    })
}

const SWAP: &str = "return textureSample(src, edges, uv).gbra;";
const CROSS: &str = "return max(
    textureLoad(src, clamp(p + vec2i(2, -1), vec2i(0), last), 0),
    textureLoad(src, clamp(p + vec2i(-3, 1), vec2i(0), last), 0));";

#[track_caller]
fn assert_fuses(tolerance: u8, first: &DynamicPass, second: &DynamicPass, address: AddressMode) {
    assert_eq!(block(tolerance, first, second, address).steps(), ["Noise", "Effect + Effect"]);
}

#[test]
fn samples_beyond_the_edges_follow_the_address_mode() {
    let far = "return max(textureSample(src, edges, uv + vec2f(-40.0, 3.0) * texel),
        textureSampleLevel(src, edges, uv, 0.0, vec2i(5, -7)));";
    for address in [AddressMode::ClampToEdge, AddressMode::Repeat, AddressMode::MirrorRepeat] {
        assert_fuses(0, &effect("", SWAP), &effect("", far), address);
    }
}

#[test]
fn each_tap_has_its_own_position_varyings_and_private_variables() {
    let counted = effect(
        "var<private> calls = 1.0; fn count() { calls += 1.0; }",
        "count(); return textureLoad(src, p, 0) * vec4f(calls * 0.5, f32(p.x % 2), 1.0, 1.0);",
    );
    assert_fuses(0, &counted, &effect("", CROSS), AddressMode::ClampToEdge);
    let gradient = effect("", "return vec4f(uv, textureSample(src, edges, uv).rg);");
    assert_fuses(1, &gradient, &effect("", CROSS), AddressMode::ClampToEdge);
}

#[test]
fn what_a_tap_could_not_repeat_stays_apart() {
    let hash = "return vec4f(fract(sin(dot(uv, vec2f(12.9, 78.2))) * 43758.5), textureLoad(src, p, 0).gba);";
    let cases = [
        (SWAP, "return textureLoad(src, p + 1, 0);", "whole texels within"),
        (SWAP, "return textureSample(src, edges, uv + 1.5 * texel);", "whole texels within"),
        ("return fwidth(textureLoad(src, p, 0));", CROSS, "takes derivatives"),
        (hash, CROSS, "last bits"),
    ];
    for (first, second, why) in cases {
        let rendered = block(0, &effect("", first), &effect("", second), AddressMode::ClampToEdge);
        assert_eq!((rendered.steps().len(), rendered.lints()[0]), (3, Lint::NotPerPixel));
        assert!(rendered.report.to_string().contains(why), "{}", rendered.report);
    }
}

#[test]
fn nested_taps_are_capped() {
    let cross = effect("", CROSS);
    let rendered = exact(&gpu(), |g, screen| {
        g.add(Noise { dst: screen, seed: 3 });
        g.uber(|| (0..8).for_each(|_| g.add(cross.fields().read("src", screen).color(screen))));
    });
    let lengths = rendered.report.plan.steps.iter().map(|step| step.draws[0].len());
    assert_eq!(Vec::from_iter(lengths), [1, 2, 6], "the first of six runs 32 times");
}

#[test]
fn a_tapped_pass_may_have_producers_and_per_pixel_readers_of_its_own() {
    let rendered = exact(&gpu(), |g, screen| {
        let [a, b, c, d] = [(); 4].map(|()| g.target(Format::Rgba8Unorm));
        g.uber(|| {
            g.add(Noise { dst: a, seed: 1 });
            g.add(Fork { src: a, first: Some(b), second: c });
            g.add(Shift { src: b, dst: d });
            g.add(Lighten { src: d, other: Some(c), dst: screen });
        });
    });
    assert_eq!(rendered.steps(), ["Noise + Fork + Shift + Lighten"]);
}

#[test]
fn a_pass_that_chooses_a_mip_is_not_run_for_taps() {
    let (shrink, cross) = (effect("", "return textureSample(src, edges, uv);"), effect("", CROSS));
    let rendered = exact(&gpu(), |g, screen| {
        g.optimize();
        let large = g.target(Format::Rgba8Unorm.scale(4.0).mips(4));
        let small = g.target(Format::Rgba16Float);
        g.add(Noise { dst: large, seed: 3 });
        g.generate_mips(large);
        g.add(shrink.fields().read("src", large).color(small));
        g.add(cross.fields().read("src", small).color(screen));
    });
    assert_eq!(rendered.steps().last().unwrap(), "Effect");
}
