//! Discards, side effects, channels and derivatives.

use wgpu_types::ColorWrites;

use super::{PRELUDE, check, compute, describe, fragment, program, reads, variable};
use crate::shader::{Entries, Program};

/// A body that starts with the texel `c`, and ends by returning `out`.
fn with_texel(items: &str, body: &str) -> Program {
    let start = "let c = textureLoad(src, p, 0); var out = vec4f();";
    fragment(items, &format!("{start} {body} return out;"))
}

#[test]
fn only_a_reachable_discard_counts() {
    let rows = [
        ("if c.a < 0.5 { discard; }", "true"),
        ("if knob > 0.0 { discard; }", "true"),
        ("if p.x >= dims.x { discard; }", "true"),
        ("cut(true);", "true"),
        ("cut(false);", "false"),
        ("if uv.x < 0.0 || uv.x > 1.0 { discard; }", "false"),
        ("for (var i = 0; i < 0; i++) { discard; }", "false"),
        ("var mode = 2; switch mode { case 1: { discard; } default: {} }", "false"),
    ];
    check(&rows, |body| {
        let program = with_texel("fn cut(now: bool) { if now { discard; } }", body);
        program.analysis.discard.is_some().to_string()
    });
}

#[test]
fn channels_follow_data_and_control() {
    let rows = [
        ("", ""),
        ("out = c;", "rgba"),
        ("out = vec4f(pow(c, vec4f(2.0)).rgb, 1.0);", "rgb"),
        ("out.x = length(c.ga);", "ga"),
        ("out = c; out.a = 1.0;", "rgb"),
        ("if c.b > 0.5 { out.x = 1.0; }", "b"),
        ("if c.a > 0.5 { discard; }", "a"),
        ("if c.g > 0.5 { return vec4f(1.0); }", "g"),
        ("out[i32(c.r)] = 1.0;", "r"),
        ("out = textureLoad(other, vec2i(c.rb), 0);", "rb"),
        ("out.x = select(0.0, 1.0, c.g > 0.0);", "g"),
        ("loop { out.x += 1.0; if out.x > c.b { break; } }", "b"),
        ("log[0] = c.a;", "a"),
    ];
    check(&rows, |body| {
        let log = "@group(1) @binding(0) var<storage, read_write> log: array<f32>;";
        let channels = reads(&with_texel(log, body), "src").channels;
        let used = |&(bit, _): &(usize, char)| channels.bits() >> bit & 1 == 1;
        "rgba".char_indices().filter(used).map(|(_, name)| name).collect()
    });
    let gather = fragment("", "return textureGather(2, src, samp, uv);");
    assert_eq!(reads(&gather, "src").channels, ColorWrites::BLUE);
}

#[test]
fn derivatives_of_a_texel_are_found() {
    let rows = [
        ("out = dpdx(c);", "true"),
        ("out.x = edge(c.r * 2.0);", "true"),
        ("var x = 0.0; if c.r > 0.5 { x = 1.0; } out.x = fwidth(x);", "true"),
        ("var x = 0.0; while x < c.r { x += 0.1; } out.x = fwidth(x);", "true"),
        ("out.x = fwidth(pick(c.r));", "true"),
        ("if c.r > 0.5 { return out; } out.x = edge(uv.x);", "true"),
        ("out.x = edge(uv.x); if c.r > 0.5 { out.y = edge(uv.x); }", "true"),
        ("log[0] = c.r; out.x = dpdx(log[1]);", "true"),
        ("out = subgroupAdd(c);", "true"),
        ("out = quadSwapX(c);", "true"),
        ("out = c * fwidth(uv.x);", "false"),
        ("if c.r > 0.5 { out = c; } out.x += edge(uv.x);", "false"),
        ("out.y = pick(c.r); out.x = edge(uv.x);", "false"),
        ("out = textureSample(other, samp, c.rg);", "false"),
    ];
    let items = "
        @group(1) @binding(0) var<storage, read_write> log: array<f32>;
        fn edge(x: f32) -> f32 { return fwidth(x); }
        fn pick(x: f32) -> f32 { if x > 0.5 { return 1.0; } return 0.0; }";
    check(&rows, |body| reads(&with_texel(items, body), "src").differentiated.to_string());
}

#[test]
fn an_implicit_level_names_the_texture_that_it_is_for() {
    let graded = with_texel("", "out = textureSample(other, samp, c.rg);");
    assert_eq!(reads(&graded, "src").chooses_level_of, [variable(&graded.shader, "other")]);
    assert_eq!(reads(&graded, "other").chooses_level_of, []);
    assert!(graded.analysis.derivatives);

    let explicit = with_texel("", "out = textureSampleLevel(other, samp, c.rg, 0.0);");
    assert_eq!(reads(&explicit, "src").chooses_level_of, []);
    assert!(!explicit.analysis.derivatives);
}

#[test]
fn writes_to_storage_are_side_effects() {
    let rows = [
        ("out.x = log[0];", "false"),
        ("if false { log[0] = 1.0; }", "false"),
        ("log[0] = 1.0;", "true"),
        ("atomicAdd(&count, 1u);", "true"),
        ("textureStore(image, p, c);", "true"),
    ];
    let items = "
        @group(1) @binding(0) var<storage, read_write> log: array<f32>;
        @group(1) @binding(1) var<storage, read_write> count: atomic<u32>;
        @group(1) @binding(2) var image: texture_storage_2d<rgba8unorm, write>;";
    check(&rows, |body| with_texel(items, body).analysis.side_effects.to_string());
}

#[test]
fn depth_and_sample_mask_outputs_are_reported() {
    let outputs = |text| {
        let analysis = program(text, Entries::default()).analysis;
        (analysis.writes_depth, analysis.writes_sample_mask)
    };
    let depth = "@fragment fn fs() -> @builtin(frag_depth) f32 { return 0.5; }";
    let mask = "struct Out { @location(0) color: vec4f, @builtin(sample_mask) mask: u32 }
        @fragment fn fs() -> Out { return Out(); }";
    assert_eq!((outputs(depth), outputs(mask)), ((true, false), (false, true)));
}

#[test]
fn a_compute_entry_reads_at_its_invocation() {
    let rows = [
        ("tile = textureLoad(src, id.xy, 0);", "pixel, shared"),
        ("_ = textureLoad(src, min(id.xy, textureDimensions(src) - 1u), 0);", "pixel"),
        ("_ = textureLoad(src, id.xy + 1u, 0);", "neighborhood:1!"),
        ("_ = textureLoad(src, id.xz, 0);", "arbitrary"),
    ];
    check(&rows, |body| {
        let (shader, analysis) = compute(&format!(
            "{PRELUDE} var<workgroup> tile: vec4f;
            @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {{
                if any(id.xy >= textureDimensions(src)) {{ return; }}
                {body}
            }}"
        ));
        let reads = analysis.reads(variable(&shader, "src")).unwrap();
        describe(reads) + if reads.differentiated { ", shared" } else { "" }
    });
}

#[test]
fn a_workgroups_origin_plus_the_local_id_is_the_pixel() {
    let rows = [
        ("8, 8; group.xy * 8 + local.xy", "pixel"),
        ("49, 3; vec2i(group.xy) * vec2i(49, 3) + vec2i(local.xy)", "pixel"),
        ("64; vec2u((group.x << 6) + local.x, group.y)", "pixel"),
        ("8, 8; vec2i(group.xy * 8 + local.xy) - 1", "neighborhood:1!"),
        ("8, 8; group.xy * 8 + local.yx", "arbitrary"),
        ("16, 16; group.xy * 8 + local.xy", "arbitrary"),
        ("8, 8; group.xy * 8", "arbitrary"),
        ("8, 8; local.xy", "arbitrary"),
        ("side, side; group.xy * 8 + local.xy", "arbitrary"),
        ("side, side; group.xy + local.xy", "arbitrary"),
    ];
    check(&rows, |row| {
        let (size, at) = row.split_once(';').unwrap();
        let (shader, analysis) = compute(&format!(
            "{PRELUDE} override side = 8u;
            @compute @workgroup_size({size})
            fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {{
                let texel = textureLoad(src, {at}, 0);
            }}"
        ));
        describe(analysis.reads(variable(&shader, "src")).unwrap())
    });
}

#[test]
fn a_channel_that_only_another_size_would_choose_counts() {
    for choice in ["select(c.r, c.g, p.x < dims.x)", "c[i32(p.x < dims.x)]"] {
        let program = with_texel("", &format!("out.r = {choice};"));
        assert!(reads(&program, "src").channels.contains(ColorWrites::RED | ColorWrites::GREEN));
    }
}
