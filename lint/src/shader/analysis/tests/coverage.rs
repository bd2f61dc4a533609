//! What vertex stages cover, and the varyings that they give.

use wgpu_types::PrimitiveTopology;

use super::{PRELUDE, check, describe, fragment, parse, program, reads};
use crate::shader::analysis::{
    Coverage, Draw, Footprint, Primitives, Screen, VertexStage, analyze,
};
use crate::shader::{Entries, FULLSCREEN_WGSL, Form, Program};

const TRIANGLE: &str = "let c = vec2f(f32(i & 1u), f32(i >> 1u)) * 4.0 - 1.0;";
const STRIP: &str = "let c = vec2f(f32(i & 1u), f32(i >> 1u)) * 2.0 - 1.0;";

/// A vertex entry whose `body` gives a corner `c`, and may change the output `o`.
fn drawn(body: &str, vertices: Option<u32>) -> Program {
    let (corner, changes) = body.split_once("then").unwrap_or((body, ""));
    let text = format!(
        "{PRELUDE}
        struct Out {{ @builtin(position) pos: vec4f, @location(0) uv: vec2f }}
        @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{
            {corner}
            var o = Out(vec4f(c, 0.0, 1.0), c * vec2f(0.5, -0.5) + 0.5);
            {changes}
            return o;
        }}
        @fragment fn fs(in: Out) -> @location(0) vec4f {{ return textureSample(src, samp, in.uv); }}"
    );
    let entries = Entries { vertices, ..Entries::default() };
    program(&text, entries)
}

fn table(corners: &[(f32, f32)]) -> String {
    let corners: Vec<_> = corners.iter().map(|(x, y)| format!("vec2f({x:?}, {y:?})")).collect();
    format!("var table = array({}); let c = table[i];", corners.join(", "))
}

fn summary(program: &Program) -> String {
    let name = |draw: &Draw| match draw.topology {
        PrimitiveTopology::TriangleStrip => format!("strip {}", draw.vertices),
        _ => format!("list {}", draw.vertices),
    };
    let coverage = match &program.analysis.coverage {
        Coverage::Full(screen) => format!("full {}", name(&screen.draw)),
        Coverage::Partial(draw) => format!("partial {}", name(draw)),
        Coverage::Unknown(Some(draw)) => format!("unknown {}", name(draw)),
        Coverage::Unknown(None) => "unknown".to_owned(),
    };
    format!("{coverage}, {}", describe(reads(program, "src")))
}

fn screen(program: &Program) -> &Screen {
    match &program.analysis.coverage {
        Coverage::Full(screen) => screen,
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_draw_is_found() {
    let (a, b, c, d, o) = ((-1., -1.), (1., -1.), (-1., 1.), (1., 1.), (0., 0.));
    let (e, f) = ((0., -1.), (0., 1.));
    let rows = [
        (TRIANGLE.to_owned(), "full list 3, pixel"),
        (STRIP.to_owned(), "full strip 4, pixel"),
        (table(&[(0., 3.), (-2., -1.), (2., -1.)]), "full list 3, pixel"),
        (table(&[(-1.1, -1.1), (3.7, -1.1), (-1.1, 3.7)]), "full list 3, pixel"),
        (table(&[a, b, c, c, b, d]), "full list 6, pixel"),
        (table(&[a, b, c, d, c, b]), "full list 6, pixel"),
        (table(&[a, b, c, d]), "full strip 4, pixel"),
        (table(&[a, c, e, f, b, d]), "full strip 6, pixel"),
        (table(&[a, b, o, b, d, o, d, c, o, c, a, o]), "full list 12, pixel"),
        // Each of these has the right area, or more, and still leaves a gap.
        (table(&[a, b, d, c]), "unknown strip 4, pixel"),
        (table(&[a, b, c, a, b, c]), "partial list 6, pixel"),
        (table(&[a, (2.9, -1.), (-1., 2.9)]), "partial list 3, pixel"),
        (table(&[a, b, c]), "partial list 3, pixel"),
        (table(&[a, e, c, f]), "partial strip 4, pixel"),
        (table(&[a, b, c, (-1., 1.0001), b, d]), "unknown list 6, pixel"),
        (
            "let c = vec2f(f32(i32(i) - 1), f32(i & 1u) * 2.0 - 1.0);".to_owned(),
            "partial list 3, pixel",
        ),
        (format!("{STRIP} then o.pos.x *= 0.5;"), "unknown, arbitrary!"),
    ];
    let rows = rows.each_ref().map(|(body, expected)| (body.as_str(), *expected));
    check(&rows, |body| summary(&drawn(body, None)));
}

#[test]
fn a_given_count_gets_a_topology() {
    assert_eq!(summary(&drawn(STRIP, Some(4))), "full strip 4, pixel");
    assert_eq!(summary(&drawn(STRIP, Some(3))), "partial list 3, pixel");
    assert_eq!(summary(&drawn(STRIP, Some(0))), "partial list 0, pixel");
    assert_eq!(summary(&drawn(STRIP, Some(3_000_000))), "unknown list 3000000, pixel");
    let twice = "let k = i % 3u; let c = vec2f(f32(k & 1u), f32(k >> 1u)) * 4.0 - 1.0;";
    assert_eq!(summary(&drawn(twice, Some(6))), "unknown list 6, pixel");
}

#[test]
fn depth_w_and_uniforms_are_checked() {
    let rows = [
        ("o.pos *= 2.0;", "full list 3, pixel"),
        ("o.pos.z = 1.0;", "full list 3, pixel"),
        ("o.uv.y = 1.0 - o.uv.y;", "full list 3, arbitrary!"),
        ("o.uv *= u.size;", "full list 3, arbitrary"),
        ("o.uv += u.size;", "full list 3, neighborhood:any"),
        ("o.uv += 1.0 / vec2f(textureDimensions(src));", "full list 3, neighborhood:1!"),
        ("o.pos.z = 1.5;", "partial list 3, pixel"),
        ("o.pos.z = f32(i) - 0.5;", "unknown list 3, pixel"),
        ("o.pos.z = u.amount;", "unknown list 3, pixel"),
        ("o.pos *= f32(i + 1u);", "unknown list 3, arbitrary"),
        ("o.pos *= -1.0;", "unknown, arbitrary"),
        ("o.pos.x += knob;", "unknown, arbitrary"),
        ("o.pos = u.transform * o.pos;", "unknown, arbitrary"),
    ];
    check(&rows, |change| summary(&drawn(&format!("{TRIANGLE} then {change}"), None)));
}

#[test]
fn a_table_implies_a_draw_wherever_its_vertices_go() {
    let quad = table(&[(-1., -1.), (1., -1.), (-1., 1.), (-1., 1.), (1., -1.), (1., 1.)]);
    let moved = drawn(&format!("{quad} then o.pos = u.transform * o.pos;"), None);
    assert_eq!(summary(&moved), "unknown list 6, arbitrary");
}

#[test]
fn a_quad_whose_halves_disagree_has_no_uv() {
    let bent = drawn(&format!("{STRIP} then if i == 3u {{ o.uv.x = 0.9; }}"), None);
    assert_eq!(summary(&bent), "full strip 4, arbitrary");
    assert!(screen(&bent).varyings.is_empty());
}

#[test]
fn clip_distances_may_cut_pixels_away() {
    let text = format!(
        "enable clip_distances;
        struct Out {{ @builtin(position) pos: vec4f, @builtin(clip_distances) d: array<f32, 1> }}
        @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{
            {TRIANGLE} return Out(vec4f(c, 0.0, 1.0), array(c.x));
        }}
        @fragment fn fs() -> @location(0) vec4f {{ return vec4f(); }}"
    );
    let coverage = program(&text, Entries::default()).analysis.coverage;
    assert!(matches!(coverage, Coverage::Unknown(Some(_))), "{coverage:?}");
}

#[test]
fn planes_give_back_the_vertex_values() {
    let text = format!(
        "{PRELUDE} struct Out {{
            @builtin(position) pos: vec4f,
            @location(0) inset: vec2f,
            @location(1) constant: f32,
            @location(2) @interpolate(flat) flat_constant: f32,
            @location(3) @interpolate(flat) flat_corner: f32,
            @location(4) @interpolate(flat) integer: u32,
            @location(5) from_uniform: f32,
            @location(6) from_size: f32,
        }}
        @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{
            {STRIP}
            let width = f32(textureDimensions(src).x);
            return Out(vec4f(c, 0.0, 1.0), c * 0.45 + 0.5, 0.3, 7.0, c.x, 1u, u.amount, width);
        }}
        @fragment fn fs() -> @location(0) vec4f {{ return vec4f(); }}"
    );
    let program = program(&text, Entries::default());
    let screen = screen(&program);
    let locations: Vec<_> = screen.varyings.iter().map(|v| v.location).collect();
    assert_eq!(locations, [0, 1, 2]);
    for &[x, y, ..] in &screen.positions {
        let planes = screen.varyings.iter().flat_map(|varying| &varying.planes);
        let values = planes.map(|p| p.at_origin + p.per_x * f64::from(x) + p.per_y * f64::from(y));
        let values: Vec<_> = values.map(|value| value as f32).collect();
        assert_eq!(values, [x * 0.45 + 0.5, y * 0.45 + 0.5, 0.3, 7.0]);
    }
}

#[test]
fn the_built_in_triangle_is_the_one_in_its_wgsl() {
    let built_in = fragment("", "return textureSample(src, samp, uv);");
    let stage =
        VertexStage::Fullscreen { shader: &parse(FULLSCREEN_WGSL), entry: 0, vertices: None };
    let parsed = analyze(&built_in.shader, Some(0), stage);
    assert_eq!(parsed.textures[0].footprint, Footprint::Pixel);
    let Coverage::Full(parsed) = parsed.coverage else {
        panic!("{:?}", parsed.coverage);
    };
    let built_in = screen(&built_in);
    assert_eq!((parsed.draw, &parsed.positions), (built_in.draw, &built_in.positions));
    assert_eq!(parsed.varyings[0].planes, built_in.varyings[0].planes);
}

#[test]
fn another_modules_textures_are_not_the_fragment_stages() {
    let vertex = parse(&format!(
        "{PRELUDE} struct Out {{ @builtin(position) pos: vec4f, @location(0) uv: vec2f }}
        @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{
            {TRIANGLE}
            let uv = (c * vec2f(0.5, -0.5) + 0.5) * vec2f(textureDimensions(src));
            return Out(vec4f(c, textureLoad(other, vec2i(), 0).x, 1.0), uv);
        }}"
    ));
    let home = fragment("", "return textureLoad(src, vec2i(uv), 0);");
    let stage = VertexStage::Mesh { shader: &vertex, entry: 0 };
    let textures = analyze(&home.shader, Some(0), stage).textures;
    assert_eq!(textures.iter().map(describe).collect::<Vec<_>>(), ["arbitrary"]);
}

#[test]
fn points_and_lines_prove_the_position_but_not_uv() {
    let text = format!(
        "{PRELUDE} struct Out {{ @builtin(position) pos: vec4f, @location(0) uv: vec2f }}
        @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{
            {TRIANGLE}
            return Out(vec4f(c, 0.0, 1.0), c * vec2f(0.5, -0.5) + 0.5);
        }}
        @fragment fn fs(in: Out) -> @location(0) vec4f {{
            return textureSample(src, samp, in.uv) + textureLoad(other, vec2i(in.pos.xy), 0);
        }}"
    );
    for form in [Form::Mesh, Form::Fullscreen] {
        for (primitives, at_uv) in
            [(Primitives::Triangles, "pixel"), (Primitives::PointsOrLines, "arbitrary")]
        {
            let analysis =
                program(&text, Entries { form, primitives, ..Entries::default() }).analysis;
            assert_eq!(
                analysis.textures.iter().map(describe).collect::<Vec<_>>(),
                [at_uv, "pixel"]
            );
            let covers = (form, primitives) == (Form::Fullscreen, Primitives::Triangles);
            assert_eq!(matches!(analysis.coverage, Coverage::Full(_)), covers);
        }
    }
}
