//! A whole random shader, and how it is drawn.

use fastrand::Rng;
use tilewise_lint::shader::Form;
use wgpu::PrimitiveTopology::{self, LineStrip, PointList, TriangleList, TriangleStrip};

use super::grammar::Grammar;

/// In the order of their bindings. `lone` is read once, on every path, into the red channel.
pub const TEXTURES: [&str; 4] = ["lone", "first", "second", "third"];

/// What each fragment adds to the alpha channel, of 255.
pub const ONE_WRITE: u8 = 16;

const PRELUDE: &str = "
struct Uniforms { target_size: vec2f, size: vec2f, zero: f32, one: f32, count: i32, last_level: i32 }
struct Held { at: vec2i, uv: vec2f }
struct Varyings { @builtin(position) pos: vec4f, @location(0) uv: vec2f }
@group(0) @binding(0) var lone: texture_2d<f32>;
@group(0) @binding(1) var first: texture_2d<f32>;
@group(0) @binding(2) var second: texture_2d<f32>;
@group(0) @binding(3) var third: texture_2d<f32>;
@group(0) @binding(4) var samp: sampler;
@group(0) @binding(5) var<uniform> u: Uniforms;
override knob: f32 = 0.0;
const NEVER = false;
var<private> cursor: vec2i;
var<private> sum: f32;
var<private> reads: f32;
fn add(texel: vec4f) { sum += dot(texel, vec4f(0.1, 0.2, 0.3, 0.4)); reads += 1.0; }
fn result(red: f32) -> vec4f { return vec4f(red, sum / max(reads, 1.0), fract(sum), 16.0 / 255.0); }
fn put(to: ptr<function, vec2i>, at: vec2i) { *to = at; }
fn hold(to: ptr<function, Held>, at: vec2i) { (*to).at = at; }
fn either(a: vec2i, b: vec2i, is_a: bool) -> vec2i { if is_a { return a; } return b; }
fn advance(i: ptr<function, i32>) -> bool { *i += 2; return true; }
";

/// The variables that the grammar uses, given `uv`, `pos` and `p`.
const LOCALS: &str = "var q = p; var held = Held(p, uv); var row = array(p, p, p); var tap = 0;";

/// Each gives a corner `c` in clip space for the index `i`, and is meant for that many vertices.
const CORNERS: &[(&str, u32)] = &[
    ("let c = vec2f(f32((i << 1u) & 2u), f32(i & 2u)) * 2.0 - 1.0;", 3),
    ("let c = vec2f(f32(i32(i) / 2) * 4.0 - 1.0, f32(i32(i) % 2) * 4.0 - 1.0);", 3),
    ("let c = array(vec2f(-1.0, -3.0), vec2f(3.0, 1.0), vec2f(-1.0, 1.0))[i];", 3),
    ("let c = array(vec2f(0.0, 3.0), vec2f(-4.0, -1.5), vec2f(4.0, -1.5))[i];", 3),
    (
        "var c = vec2f(-1.0); switch i { case 1u: { c.x = 3.0; } case 2u: { c.y = 3.0; } default: {} }",
        3,
    ),
    ("let c = vec2f(f32(i & 1u), f32(i >> 1u)) * 2.0 - 1.0;", 4),
    ("let c = vec2f(f32((0x32u >> i) & 1u), f32((0x2cu >> i) & 1u)) * 2.0 - 1.0;", 6),
    ("let n = array(0, 1, 2, 2, 1, 3)[i]; let c = vec2f(f32(n % 2), f32(n / 2)) * 2.0 - 1.0;", 6),
    ("let c = vec2f(f32(i / 2u) - 1.0, f32(i % 2u) * 2.0 - 1.0);", 6),
];

/// Quads that overlap themselves, leave a wedge or are half a quad.
const BROKEN_CORNERS: &[(&str, u32)] = &[
    ("let n = array(0, 1, 2, 0, 1, 3)[i]; let c = vec2f(f32(n % 2), f32(n / 2)) * 2.0 - 1.0;", 6),
    ("let n = array(0, 1, 3, 2)[i]; let c = vec2f(f32(n % 2), f32(n / 2)) * 2.0 - 1.0;", 4),
    ("let c = vec2f(f32(i & 1u), f32(i >> 1u)) * 2.0 - 1.0;", 3),
    ("let c = vec2f(f32(i % 3u & 1u), f32(i % 3u >> 1u)) * 4.0 - 1.0;", 6),
    ("let c = vec2f(f32(i & 1u), f32(i >> 1u)) * 3.8 - 1.0;", 3),
];

/// The position and `uv` for a corner.
const OUTPUTS: &[&str] = &[
    "vec4f(c, 0.0, 1.0), to_uv(c)",
    "vec4f(c, 1.0, 1.0), vec2f(c.x + 1.0, 1.0 - c.y) / 2.0",
    "vec4f(c * 2.0, 0.5, 2.0), to_uv(c)",
    "vec4f(c.x, -c.y, 0.0, 1.0), c * 0.5 + 0.5",
    "vec4f(c * 1.5, 0.0, 1.0), to_uv(c * 1.5)",
];

const ODD_OUTPUTS: &[&str] = &[
    "vec4f(c, 0.0, 1.0), c * 0.5 + 0.5",
    "vec4f(c * 0.9, 0.0, 1.0), to_uv(c * 0.9)",
    "vec4f(c * 1.25, 0.0, 1.0), to_uv(c)",
    "vec4f(c * 300.0, 0.0, 1.0), to_uv(c * 300.0)",
    "vec4f(c + vec2f(0.25, 0.0), 0.0, 1.0), to_uv(c)",
    "vec4f(c, 1.5, 1.0), to_uv(c)",
    "vec4f(c, c.x, 1.0), to_uv(c)",
    "vec4f(c, 0.0, 1.0) * f32(i + 1u), to_uv(c)",
    "vec4f(c * u.one, 0.0, 1.0), to_uv(c)",
    "vec4f(c, 0.0, 1.0), saturate(to_uv(c))",
    "vec4f(c, 0.0, 1.0), to_uv(c) + 1.0 / vec2f(textureDimensions(first))",
    "vec4f(c, 0.0, 1.0), to_uv(c) + f32(i / 3u) * 0.1",
];

pub struct Case {
    pub text: String,
    pub form: Form,
    /// How many vertices are stated.
    pub vertices: Option<u32>,
    /// What a mesh's vertices make.
    pub topology: PrimitiveTopology,
    pub workgroup: [u32; 2],
    /// The value of the override.
    pub knob: f64,
}

impl Case {
    pub fn new(rng: &mut Rng) -> Self {
        let mut case = Self {
            text: PRELUDE.to_owned(),
            form: match rng.u32(..10) {
                0 | 1 => Form::Compute,
                2 => Form::Mesh,
                _ => Form::Fullscreen,
            },
            vertices: None,
            topology: TriangleList,
            workgroup: rng.choice([[8, 8], [16, 1], [3, 5]]).unwrap(),
            knob: rng.choice([0.0, 0.0, 1.25]).unwrap(),
        };
        let is_fragment = case.form != Form::Compute;
        let head = if is_fragment { case.vertex_stage(rng) } else { case.compute_head(rng) };
        let (wildness, helpers) = (rng.choice([0.05, 0.2, 0.4]).unwrap(), rng.usize(..3));
        let textures = &["image"];
        let mut grammar =
            Grammar { rng, wildness, textures, is_fragment, exit: "return;", helpers };
        for helper in 0..helpers {
            grammar.helpers = helper;
            case.text += &format!(
                "fn helper{helper}(image: texture_2d<f32>, uv: vec2f, pos: vec2f, at: ptr<function, vec2i>) {{
                let p = *at; {LOCALS}\n{} *at = q; }}\n",
                grammar.expand("$S", 1)
            );
        }
        let exit = match is_fragment {
            true => "return result(red);",
            false => "textureStore(written, id.xy, result(red)); return;",
        };
        // Only a coordinate in the texture's own size can be disproved.
        let mut grammar =
            Grammar { textures: &TEXTURES[..1], wildness: 0.4, helpers, exit, ..grammar };
        let read = grammar.read();
        let read = grammar.expand(read, 3);
        // Any reads within its coordinate go to another texture.
        let (function, arguments) = read.split_once('(').unwrap();
        let read =
            format!("{function}({}", arguments.replace("textureLoad(lone", "textureLoad(third"));
        let body = Grammar { textures: &TEXTURES[1..], wildness, ..grammar }.expand("$S$S$S", 2);
        case.text += &format!(
            "{head} let p = vec2i(pos); cursor = p; {LOCALS}
            let red = dot({read}, vec4f(0.25));\n{body}{exit} }}"
        );
        case
    }

    /// Adds the vertex entry, if any, and returns the start of the fragment entry.
    fn vertex_stage(&mut self, rng: &mut Rng) -> String {
        let outputs = rng.choice([OUTPUTS, OUTPUTS, ODD_OUTPUTS]).unwrap();
        let outputs = rng.choice(outputs).unwrap();
        let start = if self.form == Form::Mesh {
            self.topology =
                rng.choice([TriangleList, TriangleStrip, LineStrip, PointList]).unwrap();
            Some(", @location(0) c: vec2f) -> Varyings {".to_owned())
        } else {
            let corners = if rng.u32(..5) == 0 { BROKEN_CORNERS } else { CORNERS };
            let &(corner, count) = rng.choice(corners).unwrap();
            self.vertices = rng.bool().then_some(count);
            (rng.u32(..4) > 0).then(|| format!(") -> Varyings {{ {corner}"))
        };
        match start {
            Some(start) => {
                self.text += &format!(
                    "fn to_uv(c: vec2f) -> vec2f {{ return c * vec2f(0.5, -0.5) + 0.5; }}
                    @vertex fn vs(@builtin(vertex_index) i: u32{start} return Varyings({outputs}); }}\n"
                );
            }
            None => self.vertices = None,
        }
        "@fragment fn fs(in: Varyings) -> @location(0) vec4f { let uv = in.uv; let pos = in.pos.xy;"
            .to_owned()
    }

    fn compute_head(&self, rng: &mut Rng) -> String {
        let [x, y] = self.workgroup;
        let origin = format!("group.xy * vec2u({x}, {y})");
        let at = match rng.u32(..8) {
            0 => format!("{origin} + local.yx"),
            1 => "group.xy * 8u + local.xy".to_owned(),
            2..5 => format!("{origin} + local.xy"),
            _ => "id.xy".to_owned(),
        };
        format!(
            "@group(0) @binding(6) var written: texture_storage_2d<rgba8unorm, write>;
            @compute @workgroup_size({x}, {y}) fn cs(@builtin(global_invocation_id) id: vec3u,
                @builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) local: vec3u) {{
            if any(id.xy >= vec2u(u.target_size)) {{ return; }}
            let pos = vec2f({at}) + 0.5; let uv = pos / vec2f(textureDimensions(lone));"
        )
    }
}
