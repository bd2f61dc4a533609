//! The footprint of a read, by its coordinate.

use super::{check, describe, fragment, reads, variable};
use crate::shader::Program;

fn verdict(body: &str) -> String {
    describe(reads(&fragment("", body), "src"))
}

fn loading(coordinate: &str) -> Program {
    fragment("", &format!("return textureLoad(src, {coordinate}, 0);"))
}

fn sampling(coordinate: &str) -> Program {
    fragment("", &format!("return textureSampleLevel(src, samp, {coordinate}, 0.0);"))
}

#[test]
fn loads() {
    let rows = [
        ("vec2i(pos.xy - 0.5)", "pixel"),
        ("vec2u(pos.xy - 0.5)", "pixel"),
        ("vec2i(pos.xy + 0.25)", "pixel"),
        ("vec2i(pos.xy - fract(pos.xy))", "pixel"),
        ("vec2i(floor(uv * size))", "pixel"),
        ("vec2i(round(uv * size - 0.5))", "pixel"),
        ("vec2i(pos.xy / size * size)", "pixel"),
        ("vec2i(saturate(uv) * size)", "pixel"),
        ("vec2i(clamp(uv * size, vec2f(0.0), size - 1.0) + 0.25)", "pixel"),
        ("p * 2 / 2", "pixel"),
        ("(p << vec2u(1)) >> vec2u(1)", "pixel"),
        ("p % dims", "pixel"),
        ("abs(p)", "pixel"),
        ("p & vec2i(0xffff)", "pixel"),
        ("dims - 1 - (dims - 1 - p)", "pixel"),
        ("p + u.count * 0", "pixel"),
        ("vec2u(p) + vec2u(0xffffffffu) + 1u", "pixel"),
        ("select(vec2i(0), p, all(p < dims))", "pixel"),
        ("p + vec2i(2, -1)", "neighborhood:2!"),
        ("vec2u(p) - 1u", "neighborhood:1!"),
        ("vec2i(pos.xy - 2.0)", "neighborhood:2!"),
        ("clamp(p + 3, vec2i(0), dims - 1)", "neighborhood:3!"),
        ("clamp(p - 1, vec2i(0), dims - 1)", "neighborhood:1!"),
        ("vec2i(clamp(pos.xy + 1.0, vec2f(0.0), size - 1.0))", "neighborhood:1!"),
        ("vec2i(floor(uv * size - 0.5))", "neighborhood:1"),
        ("vec2i(pos.xy + 0.5)", "neighborhood:1!"),
        ("p + clamp(u.count, -2, 2)", "neighborhood:2"),
        ("p + u.count", "neighborhood:any"),
        ("clamp(p + u.count, vec2i(0), dims - 1)", "neighborhood:any"),
        ("min(p, vec2i(u.size) - 1)", "neighborhood:any"),
        ("p + i32(knob)", "neighborhood:any"),
        ("p / 2", "arbitrary!"),
        ("p * 2", "arbitrary!"),
        ("p.yx", "arbitrary!"),
        ("vec2i(p.x, dims.y - 1 - p.y)", "arbitrary!"),
        ("vec2i(0)", "arbitrary!"),
        ("vec2i(uv * u.size)", "arbitrary"),
        ("vec2i(uv * vec2f(1920.0, 1080.0))", "arbitrary"),
        ("min(p, vec2i(4095))", "arbitrary"),
        ("p % 8192", "arbitrary"),
        ("p * u.count", "arbitrary"),
        ("p * 262144 / 262144", "neighborhood:any"),
        ("vec2i(vec2f(p) + 16777216.0 - 16777216.0)", "neighborhood:3"),
    ];
    check(&rows, |at| describe(reads(&loading(at), "src")));
}

#[test]
fn samples() {
    let rows = [
        ("(floor(uv * size) + 0.5) / size", "pixel"),
        ("(vec2f(p) + 0.5) / size", "pixel"),
        ("1.0 - (1.0 - uv)", "pixel"),
        ("uv * 0.7 / 0.7", "pixel"),
        ("uv * (size.x / size.y) / (size.x / size.y)", "pixel"),
        ("clamp(uv, 0.5 / size, 1.0 - 0.5 / size)", "pixel"),
        ("mat2x2f(0.0, 1.0, 1.0, 0.0) * uv.yx", "pixel"),
        ("(vec3f(uv * 2.0, 1.0) * mat2x3f(0.5, 0.0, 0.0, 0.0, 0.5, 0.0))", "pixel"),
        ("vec2f(dot(uv, vec2f(1.0, 0.0)), uv.y)", "pixel"),
        ("select(uv, pos.xy / size, u.amount > 0.0)", "pixel"),
        ("select(uv, vec2f(0.0), any(uv > vec2f(1.0)))", "pixel"),
        ("uv + vec2f(1.0, 0.0) / size", "neighborhood:1!"),
        ("uv + 1.5 / size", "neighborhood:2!"),
        ("uv + 0.01 / size", "neighborhood:1"),
        ("saturate(uv - 2.0 / size)", "neighborhood:2!"),
        ("uv + 0.01", "neighborhood:any!"),
        ("saturate(uv + 0.1)", "neighborhood:any!"),
        ("uv + dpdx(uv)", "neighborhood:any!"),
        ("uv + u.size", "neighborhood:any"),
        ("uv + u.amount / size", "neighborhood:any"),
        ("uv + u.amount * 0.0", "neighborhood:any"),
        ("uv + knob", "neighborhood:any"),
        ("uv + 0.5 / 1920.0 - 0.5 / size", "neighborhood:any"),
        ("uv + 1000.0 - 1000.0", "neighborhood:any"),
        ("min(uv, 1.0 - 0.52 / size)", "neighborhood:1"),
        ("vec2f(uv.x, 1.0 - uv.y)", "arbitrary!"),
        ("(uv - 0.5) * 0.98 + 0.5", "arbitrary!"),
        ("uv.yx", "arbitrary!"),
        ("pos.xy / u.size", "arbitrary"),
        ("pos.xy / vec2f(1920.0, 1080.0)", "arbitrary"),
        ("min(uv, vec2f(0.5))", "arbitrary"),
        ("fract(uv * 2.0)", "arbitrary"),
        ("(floor(uv * 100.0) + 0.5) / 100.0", "arbitrary"),
        ("uv * uv / uv", "arbitrary"),
        ("uv * 1e30 * 1e30 / 1e30 / 1e30", "arbitrary"),
        ("uv + 0.01 * sin(uv.yx * 20.0)", "arbitrary"),
        ("uv + textureLoad(other, p, 0).xy", "arbitrary"),
        ("(u.transform * vec4f(uv, 0.0, 1.0)).xy", "arbitrary"),
    ];
    check(&rows, |at| describe(reads(&sampling(at), "src")));
}

#[test]
fn levels_offsets_and_gathers() {
    let rows = [
        ("textureSampleBias(src, samp, uv, -1.0)", "pixel"),
        ("textureSampleGrad(src, samp, uv, dpdx(uv), dpdy(uv))", "pixel"),
        ("textureSample(src, samp, uv - 1.0 / size, vec2i(1))", "pixel"),
        ("textureSampleGrad(src, samp, uv, dpdx(uv) * 4.0, dpdy(uv))", "arbitrary"),
        ("textureSampleGrad(src, samp, uv, u.size, u.size)", "arbitrary"),
        ("textureSampleLevel(src, samp, uv, u.amount)", "arbitrary"),
        ("textureLoad(src, p, u.count)", "arbitrary"),
        ("textureLoad(src, p, 1)", "arbitrary"),
        ("textureSample(src, samp, uv, vec2i(-3, 1))", "neighborhood:3!"),
        ("textureSampleLevel(src, samp, uv, 2.0, vec2i(1))", "neighborhood:any!"),
        ("textureGather(0, src, samp, uv)", "neighborhood:1!"),
        ("textureGather(0, src, samp, u.size)", "arbitrary!"),
    ];
    check(&rows, |read| verdict(&format!("return {read};")));
}

#[test]
fn loops() {
    let rows = [
        ("for (var i = 0; i < 1; i++)", "pixel"),
        ("for (var i = 0; i < 3; i++)", "neighborhood:2!"),
        ("for (var i = -300; i <= 400; i++)", "neighborhood:400!"),
        ("for (var i = 400; i > -500; i -= 1)", "neighborhood:499!"),
        ("for (var i = 0; i < u.count; i++)", "neighborhood:any"),
        ("for (var i = 0; i < min(u.count, 5); i++)", "neighborhood:4"),
        ("for (var i = -u.count; i <= u.count; i++)", "neighborhood:any"),
        ("for (var i = 0; i < 9 && sum.a < 1.0; i++)", "neighborhood:8!"),
    ];
    check(&rows, |header| {
        let tap = "sum += textureLoad(src, p + vec2i(i, 0), 0);";
        verdict(&format!("var sum = vec4f(); {header} {{ {tap} }} return sum;"))
    });
}

#[test]
fn another_textures_size_is_listed_and_disproves_nothing() {
    let borrowed = sampling("pos.xy / vec2f(textureDimensions(other))");
    assert_eq!(describe(reads(&borrowed, "src")), "pixel");
    assert_eq!(reads(&borrowed, "src").same_size, [variable(&borrowed.shader, "other")]);
    assert!(borrowed.analysis.reads(variable(&borrowed.shader, "other")).is_none());

    let chosen = loading("select(p * 2, p, all(vec2i(textureDimensions(other)) == dims))");
    assert_eq!(reads(&chosen, "src").same_size, [variable(&chosen.shader, "other")]);

    assert_eq!(reads(&sampling("pos.xy / size"), "src").same_size, []);
    let halved = sampling("pos.xy / vec2f(textureDimensions(other) * 2u)");
    assert_eq!(describe(reads(&halved, "src")), "arbitrary");
}

#[test]
fn blame_falls_on_the_disproved_read_and_its_offset() {
    let program = fragment(
        "",
        "let tap = p + vec2i(1, 0);
        return textureLoad(src, p, 0)
            + textureLoad(src, vec2i(u.size), 0)
            + textureLoad(src, clamp(tap, vec2i(0), dims - 1), 0);",
    );
    let (found, text) = (reads(&program, "src"), &*program.shader.source.text);
    assert_eq!(describe(found), "arbitrary!");
    assert_eq!(&text[found.moved_by.unwrap()], "p + vec2i(1, 0)");
    let rest = &text[found.read.to_range().unwrap().start..];
    assert!(rest.starts_with("textureLoad(src, clamp("), "{rest}");
    assert_eq!(reads(&loading("p"), "src").moved_by, None);
}

#[test]
fn a_bound_inside_a_compound_condition_gives_a_radius() {
    let rows = [
        ("i < 4 && i < u.count", "neighborhood:3"),
        ("i < u.count && i < 4", "neighborhood:3"),
        ("u.amount > 0.0 && i <= 4 && i < u.count", "neighborhood:4"),
        ("u.amount > 0.0 && (i < u.count && i < 4)", "neighborhood:3"),
        ("!(i >= 4 || i >= u.count)", "neighborhood:3"),
        ("(i < 4) & (i < u.count)", "neighborhood:3"),
        ("i < 4 || i < u.count", "neighborhood:any!"),
        ("!(i >= 4 && i >= u.count)", "neighborhood:any!"),
        ("i < 4 && advance(&i)", "neighborhood:any"),
        ("u.amount > 0.0 && (i < 4 && advance(&i))", "neighborhood:any"),
        ("u.amount > 0.0 && i < 4 && advance(&i)", "neighborhood:any"),
    ];
    check(&rows, |condition| {
        let advance = "fn advance(i: ptr<function, i32>) -> bool { *i += u.count; return true; }";
        let body = format!(
            "var c = vec4f();
            for (var i = 0; {condition}; i++) {{ c += textureLoad(src, p + vec2i(i, 0), 0); }}
            return c;"
        );
        describe(reads(&fragment(advance, &body), "src"))
    });
}

#[test]
fn a_range_of_offsets_just_past_a_texel_reaches_the_next() {
    let rows = [("1.0", "neighborhood:1"), ("1.05", "neighborhood:2")];
    check(&rows, |most| {
        verdict(&format!(
            "return textureSampleLevel(src, samp, uv + saturate(u.amount) * {most} / size, 0.0);"
        ))
    });
}

#[test]
fn taps_are_counted_and_must_be_whole_texels_within_the_texture() {
    let rows = [
        ("return textureLoad(src, clamp(p + vec2i(2, -1), vec2i(0), dims - 1), 0);", "1 whole"),
        ("return textureLoad(src, vec2u(clamp(p - 3, vec2i(0), dims - 1)), 0);", "1 whole"),
        ("return textureLoad(src, min(vec2u(p) + 1u, vec2u(dims) - 1u), 0);", "1 whole"),
        ("return textureLoad(src, vec2i(max(p.x - 1, 0), p.y), 0);", "1 whole"),
        ("return textureLoad(src, clamp(p + u.count, vec2i(0), dims - 1), 0);", "1 whole"),
        ("return textureLoad(src, p + 1, 0);", "1"),
        ("return textureLoad(src, max(p + 1, vec2i(0)), 0);", "1"),
        ("return textureLoad(src, min(p - 1, dims - 1), 0);", "1"),
        ("return textureLoad(src, clamp(p + 1, vec2i(0), dims), 0);", "1"),
        ("return textureLoad(src, clamp(p + 1, vec2i(0), dims.yx - 1), 0);", "1"),
        ("return textureLoad(src, clamp(p + 1, vec2i(0), dims - 1) + 1, 0);", "1"),
        (
            "return textureLoad(src, select(p + 1, clamp(p + 1, vec2i(0), dims - 1), u.count > 0), 0);",
            "1",
        ),
        ("return textureSample(src, samp, uv + vec2f(2.0, -1.0) / size);", "1 whole"),
        (
            "return textureSampleLevel(src, samp, uv, 0.0, vec2i(1, 0)) + textureLoad(src, p, 0);",
            "2 whole",
        ),
        ("return textureSample(src, samp, uv + 1.5 / size);", "1"),
        ("return textureSample(src, samp, uv + u.amount / size);", "1"),
        ("return textureSampleLevel(src, samp, uv + 1.0 / size, u.amount);", "1"),
        ("return textureGather(0, src, samp, uv);", "1"),
        ("return twice(p) + twice(p);", "4 whole"),
        (
            "var sum = vec4f(); for (var i = 0; i < 3; i++) { sum += twice(p); } return sum;",
            "6 whole",
        ),
        (
            "var sum = vec4f(); for (var i = 0; i < u.count; i++) { sum += twice(p); } return sum;",
            "many whole",
        ),
    ];
    let twice =
        "fn twice(p: vec2i) -> vec4f { return textureLoad(src, p, 0) * textureLoad(src, p, 0); }";
    check(&rows, |body| {
        let program = fragment(twice, body);
        let reads = reads(&program, "src");
        let count = if reads.count > 1_000 { "many".to_owned() } else { reads.count.to_string() };
        count + if reads.is_whole { " whole" } else { "" }
    });
}
