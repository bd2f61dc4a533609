//! `g.uber` blocks keep the picture, and are split where they could not.

use tilewise::Lint;
use tilewise::prelude::*;

use crate::harness::*;
use crate::passes::*;

fn target(g: &Graph<'_>) -> Target {
    g.target(Format::Rgba8Unorm)
}

/// A target with noise in it, which stays outside any block.
fn noise(g: &Graph<'_>) -> Target {
    let dst = target(g);
    g.add(Noise { dst, seed: 5 });
    dst
}

#[raster_pass(wgsl = "
    @group(0) @binding(0) var src: texture_2d<f32>;
    @group(0) @binding(1) var<uniform> line: vec2f;
    override is_on: bool = true;
    @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
        let texel = textureLoad(src, vec2i(at.xy), 0);
        return select(texel, texel * line.x + line.y, is_on);
    }")]
struct Linear {
    #[read]
    src: Target,
    #[color]
    dst: Target,
    #[uniform]
    line: [f32; 2],
    #[constant]
    is_on: bool,
}

#[test]
fn a_removed_target_still_clamps_rounds_and_drops_channels() {
    let gpu = gpu();
    let formats = [
        Format::Rgba8Unorm,
        Format::Bgra8UnormSrgb,
        Format::R8Unorm,
        Format::Rg16Float,
        Format::Rgb10a2Unorm,
        Format::Rgba16Float,
    ];
    for format in
        formats.into_iter().filter(|&format| !(is_gl(&gpu) && format == Format::Bgra8UnormSrgb))
    {
        let rendered = compare(&gpu, SIZE, 1, |g, surface| {
            let (src, between) = (noise(g), g.target(format));
            g.uber(|| {
                g.add(Linear { src, dst: between, line: [3.0, -1.0], is_on: true });
                g.add(Linear {
                    src: between,
                    dst: g.output(surface),
                    line: [0.3, 0.3],
                    is_on: true,
                });
            });
        });
        assert_eq!(rendered.steps(), ["Noise", "Linear + Linear"], "{format:?}");
    }
}

#[test]
fn each_instance_keeps_its_own_uniforms_and_constants() {
    let rendered = exact(&gpu(), |g, screen| {
        let (a, b, c) = (solid(g, [10, 20, 30, 40]), target(g), target(g));
        g.uber(|| {
            g.add(Linear { src: a, dst: b, line: [2.0, 0.0], is_on: true });
            g.add(Linear { src: b, dst: c, line: [0.0, 0.0], is_on: false });
            g.add(Linear { src: c, dst: screen, line: [3.0, 0.0], is_on: true });
        });
    });
    assert_eq!((rendered.steps().len(), rendered.picture.only()), (2, [60, 120, 180, 240]));
}

#[test]
fn several_producers_and_outputs_that_others_need_are_one_pass() {
    let rendered = exact(&gpu(), |g, screen| {
        let (src, a, b, c, lit) = (noise(g), target(g), target(g), target(g), target(g));
        g.uber(|| {
            g.add(Fork { src, first: Some(a), second: b });
            g.add(Shift { src, dst: c });
            g.add(Lighten { src: a, other: Some(c), dst: lit });
        });
        g.add(Shift { src: b, dst: a });
        g.add(Lighten { src: lit, other: Some(a), dst: screen });
    });
    assert_eq!(rendered.steps()[1], "Fork + Shift + Lighten");
    assert_eq!(rendered.report.plan.steps[1].attachments.len(), 2);
}

#[test]
fn a_chain_that_returns_to_its_source_does_not_sample_its_attachment() {
    let gpu = gpu();
    let there_and_back = |g: &Graph<'_>, x| {
        let y = target(g);
        g.uber(|| {
            g.add(Shift { src: x, dst: y });
            g.add(Rotate { src: y, dst: x });
            g.add(Rotate { src: x, dst: x });
        });
    };
    let own = exact(&gpu, |g, screen| {
        g.add(Noise { dst: screen, seed: 5 });
        there_and_back(g, screen);
    });
    assert_eq!(own.steps(), ["Noise", "Shift + Rotate + Rotate"]);
    let texture = filled(&gpu, SIZE, NOTHING);
    let imported = exact(&gpu, |g, screen| {
        g.add(Noise { dst: g.import(&texture), seed: 5 });
        there_and_back(g, g.import(&texture));
        g.copy(g.import(&texture), screen);
    });
    assert!(imported.picture == own.picture);
}

#[test]
fn a_producer_that_leaves_gaps_is_not_fused() {
    let rendered = exact(&gpu(), |g, screen| {
        let (src, striped) = (noise(g), solid(g, BLUE));
        g.uber(|| {
            g.add(Stripes { src, dst: striped });
            g.add(Rotate { src: striped, dst: screen });
        });
    });
    assert_eq!(rendered.picture.at(1, 0), RED);
    assert_eq!(rendered.lints(), [Lint::UnfusableBlock]);
}

#[test]
fn a_consumers_discard_does_not_drop_a_kept_output() {
    let rendered = exact(&gpu(), |g, screen| {
        let (kept, striped) = (target(g), target(g));
        g.uber(|| {
            fill(g, kept, RED);
            g.add(Stripes { src: kept, dst: striped });
        });
        g.add(Lighten { src: kept, other: Some(striped), dst: screen });
    });
    assert_eq!([rendered.picture.at(0, 0), rendered.picture.at(1, 0)], [[255, 255, 0, 255], RED]);
}

#[test]
fn the_last_pass_may_blend() {
    let rendered = exact(&gpu(), |g, screen| {
        let between = target(g);
        fill(g, screen, BLUE);
        g.uber(|| {
            fill(g, between, RED);
            g.add(RotateOver { src: between, dst: screen });
        });
    });
    assert_eq!(
        (rendered.steps(), rendered.picture.only()),
        (vec!["Fill, Fill + RotateOver".to_owned()], [0, 255, 255, 255])
    );
}

#[test]
fn another_size_or_a_derivative_keeps_passes_apart() {
    #[raster_pass(wgsl = "
        @group(0) @binding(0) var src: texture_2d<f32>;
        @fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
            return fwidth(textureLoad(src, vec2i(at.xy), 0));
        }")]
    struct Edges {
        #[read]
        src: Target,
        #[color]
        dst: Target,
    }
    let gpu = gpu();
    let scaled = exact(&gpu, |g, screen| {
        let half = g.target(Format::Rgba8Unorm.div(2));
        g.uber(|| {
            g.add(Noise { dst: half, seed: 1 });
            g.blit(half, screen);
        });
    });
    assert_eq!(scaled.lints(), [Lint::NotPerPixel]);
    let edges = exact(&gpu, |g, screen| g.uber(|| g.add(Edges { src: noise(g), dst: screen })));
    assert_eq!(edges.steps(), ["Noise", "Edges"]);
}

#[test]
fn a_block_past_the_devices_limits_is_split() {
    let rendered = exact(&gpu(), |g, screen| {
        fill(g, screen, [1, 2, 3, 4]);
        g.uber(|| {
            (0..30).for_each(|_| {
                g.add(Linear { src: screen, dst: screen, line: [1.0, 1.0 / 255.0], is_on: true })
            })
        });
    });
    assert_eq!(rendered.picture.only(), [31, 32, 33, 34]);
    assert_eq!(rendered.steps().len(), 4, "{}", rendered.report);
}

#[test]
fn the_advice_to_fuse_gives_the_bytes_that_fusing_saves() {
    let gpu = gpu();
    let passes = |g: &Graph<'_>, src, screen| {
        let (a, b) = (g.target(Format::Rgba16Float), target(g));
        g.add(Shift { src, dst: a });
        g.add(Lighten { src: a, other: Some(src), dst: b });
        g.add(Rotate { src: b, dst: screen });
    };
    let apart = exact(&gpu, |g, screen| passes(g, noise(g), screen));
    let fused = exact(&gpu, |g, screen| {
        let src = noise(g);
        g.uber(|| passes(g, src, screen));
    });
    assert_eq!(
        (apart.lints(), fused.lints()),
        (vec![Lint::TrafficBudget, Lint::FusablePasses], vec![])
    );
    assert_eq!(
        apart.report.findings[1].cost.unwrap().bytes,
        apart.report.bytes() - fused.report.bytes()
    );
}

#[test]
fn a_hash_of_uv_keeps_its_own_vertices() {
    let pass = |name, vertex: &str, color: &str| {
        let wgsl = format!(
            "{vertex}
            @group(0) @binding(0) var src: texture_2d<f32>;
            @fragment fn main(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {{
                let texel = textureLoad(src, vec2i(at.xy), 0);
                return {color};
            }}"
        );
        DynamicPass::new(name, &wgsl).unwrap()
    };
    let upside_down = "
        struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f }
        @vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
            let at = vec2f(f32(index / 2u), f32(index & 1u)) * 4.0 - 1.0;
            return Corner(vec4f(at, 0.0, 1.0), at * vec2f(0.5, -0.5) + 0.5);
        }";
    let hash = "vec4f(texel.gba, fract(sin(dot(uv, vec2f(12.9898, 78.233))) * 43758.5453))";
    let grain = pass("Grain", "", hash);
    let cases = [(pass("Copy", upside_down, "texel"), 2), (pass("Again", upside_down, hash), 3)];
    for (next, steps) in &cases {
        let rendered = exact(&gpu(), |g, screen| {
            g.optimize();
            g.add(Next { color: screen, depth: None, resolved: None, quad: Quad::left(RED, 0.5) });
            g.add(grain.fields().read("src", screen).color(screen));
            g.add(next.fields().read("src", screen).color(screen));
        });
        assert_eq!(rendered.steps().len(), *steps, "{}", rendered.report);
    }
}
