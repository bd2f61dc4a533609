//! Writes random fullscreen shaders.
//!
//! None moves a channel by more than its inputs moved, and alpha never mixes with colour.

use fastrand::Rng;

use super::formats::{INTEGER_ONE, Number, RANGE, Texels};

/// How a shader reads one of its inputs.
#[derive(Clone, Copy, Debug)]
pub struct Read {
    pub texels: Texels,
    pub is_sampled: bool,
    /// Whether it takes texels other than the pixel's.
    pub is_moved: bool,
}

/// The built-in triangle, another triangle, a strip, and a list with another `z` and `w`.
const VERTEX_STAGES: [&str; 4] = [
    "",
    "let uv = vec2f(f32(index / 2u), f32(index % 2u)) * 2.0;
    return Corner(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv);",
    "let at = array(vec2f(-1, -1), vec2f(1, -1), vec2f(-1, 1), vec2f(1, 1))[index];
    return Corner(vec4f(at, 0.25, 1.0), at * vec2f(0.5, -0.5) + 0.5);",
    "let uv = array(vec2f(0, 0), vec2f(0, 1), vec2f(1, 0), vec2f(1, 0), vec2f(0, 1), vec2f(1, 1))[index];
    return Corner(vec4f(uv * vec2f(4.0, -4.0) + vec2f(-2.0, 2.0), 1.0, 2.0), uv);",
];

/// Every shader uses these names, so fusion must keep them apart.
const ITEMS: &str = "
struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f }
@group(1) @binding(0) var<uniform> lift: vec4f;
override share = 0.5;
var<private> fade = 1.0;
var<private> held: vec4f;
fn faded(value: vec4f) -> vec4f { fade *= 0.9; return value * fade; }
fn hold(value: ptr<function, vec4f>) { held = mix(held, *value, 0.75); }
fn noise(p: vec2i, seed: u32) -> vec4f {
    let bits = (u32(p.x) * 747796405u + u32(p.y) * 2891336453u) ^ seed;
    return unpack4x8unorm((bits ^ (bits >> 15u)) * 2246822519u) * 1.7 - 0.3;
}
";

/// Input `n` is `src{n}`, with the sampler `edges{n}` if it is sampled.
pub fn write(rng: &mut Rng, reads: &[Read], outputs: &[Texels], discards: bool) -> String {
    let mut text = ITEMS.to_owned();
    let vertex = VERTEX_STAGES[rng.usize(..VERTEX_STAGES.len())];
    if !vertex.is_empty() {
        text += &format!(
            "@vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {{\n    {vertex}\n}}\n"
        );
    }
    let mut lines = vec!["let p = vec2i(in.at.xy);".to_owned(), "let uv = in.uv;".to_owned()];
    for (n, read) in reads.iter().enumerate() {
        let (binding, scalar) = (2 * n, read.texels.scalar());
        text += &format!("@group(0) @binding({binding}) var src{n}: texture_2d<{scalar}>;\n");
        if read.is_sampled {
            text += &format!("@group(0) @binding({}) var edges{n}: sampler;\n", binding + 1);
        }
        lines.push(format!("let size{n} = textureDimensions(src{n});"));
        lines.push(input(rng, n, *read));
    }
    let mut members = Vec::new();
    for (n, texels) in outputs.iter().enumerate() {
        let first = if reads.is_empty() { pattern(rng) } else { "in0".to_owned() };
        lines.push(format!("var v{n} = {first};"));
        for other in 1..reads.len() {
            lines
                .push(format!("v{n} = {};", combine(rng, &format!("v{n}"), &format!("in{other}"))));
        }
        lines.extend((0..rng.u32(..3)).map(|_| change(rng, &format!("v{n}"))));
        let value = format!("clamp(v{n} * share + lift, vec4f(-{RANGE}), vec4f({RANGE}))");
        lines.push(match texels.number {
            Number::Uint => {
                format!("out.c{n} = vec4u(round(max({value}, vec4f()) * {INTEGER_ONE:?}));")
            }
            Number::Sint => format!("out.c{n} = vec4i(round({value} * {INTEGER_ONE:?}));"),
            _ => format!("out.c{n} = {value};"),
        });
        members.push(format!("@location({n}) c{n}: vec4<{}>", texels.scalar()));
    }
    if discards {
        lines.push("if (p.x + p.y) % 3 == 0 { discard; }".to_owned());
    }
    format!(
        "{text}struct Out {{ {} }}\n@fragment fn main(in: Corner) -> Out {{\n    var out: Out;\n    {}\n    return out;\n}}\n",
        members.join(", "),
        lines.join("\n    "),
    )
}

/// Statements that leave the value of input `n` in `in{n}`.
fn input(rng: &mut Rng, n: usize, read: Read) -> String {
    if !read.is_moved {
        return format!("let in{n} = {};", fetch(rng, n, read, None));
    }
    // Some reach past the far edge, and through more than one period.
    let reach = if rng.u32(..4) == 0 { 50 } else { 3 };
    let [x, y] = [rng.i32(1..=reach), rng.i32(-reach..=reach)];
    if rng.bool() {
        let tap = fetch(rng, n, read, Some(&format!("tap * vec2i({x}, {y})")));
        return format!(
            "var in{n} = vec4f(); for (var tap = -1; tap <= 1; tap++) {{ in{n} += {tap} / 3.0; }}"
        );
    }
    let first = fetch(rng, n, read, Some(&format!("vec2i({y}, {x})")));
    let second = if read.is_sampled && rng.bool() {
        let [x, y] = [rng.i32(-8..8), rng.i32(-8..8)];
        format!("textureSampleLevel(src{n}, edges{n}, uv, 0.0, vec2i({x}, {y}))")
    } else {
        fetch(rng, n, read, None)
    };
    format!("let in{n} = {};", combine(rng, &first, &second))
}

fn fetch(rng: &mut Rng, n: usize, read: Read, offset: Option<&str>) -> String {
    if read.is_sampled {
        let centre = if rng.bool() { "uv".into() } else { format!("in.at.xy / vec2f(size{n})") };
        let moved = offset.map(|by| format!(" + vec2f({by}) / vec2f(size{n})")).unwrap_or_default();
        return match rng.bool() {
            true => format!("textureSample(src{n}, edges{n}, {centre}{moved})"),
            false => format!("textureSampleLevel(src{n}, edges{n}, {centre}{moved}, 0.0)"),
        };
    }
    let at = match (offset, rng.bool()) {
        (None, true) => "p".to_owned(),
        (None, false) => format!("vec2u(uv * vec2f(size{n}))"),
        (Some(by), true) => format!("clamp(p + {by}, vec2i(0), vec2i(size{n}) - 1)"),
        (Some(by), false) => format!("min(max(p + {by}, vec2i(0)), vec2i(size{n}) - 1)"),
    };
    let texel = format!("textureLoad(src{n}, {at}, 0)");
    match read.texels.number {
        _ if read.texels.format.has_depth_aspect() => format!("vec4f({texel}.rrr, 1.0)"),
        Number::Uint | Number::Sint => format!("(vec4f({texel}) / {INTEGER_ONE:?})"),
        _ => texel,
    }
}

/// A value that comes from the pixel alone, and leaves 0 to 1 on both sides.
fn pattern(rng: &mut Rng) -> String {
    match rng.u32(..4) {
        0 => "vec4f(uv * 1.5 - 0.2, 1.0 - uv.x * uv.y, uv.y)".to_owned(),
        1 => "(sin(in.at.xyxy * vec4f(0.3, 0.5, 0.7, 0.2) + in.at.z + in.at.w) + 0.5)".to_owned(),
        _ => format!("noise(p, {}u)", rng.u32(..)),
    }
}

fn combine(rng: &mut Rng, a: &str, b: &str) -> String {
    match rng.u32(..5) {
        0 => format!("max({a}, {b})"),
        1 => format!("min({a}, {b})"),
        2 => format!("select({a}, {b}, (p.x + p.y) % 2 == 0)"),
        _ => format!("mix({a}, {b}, {:?})", rng.f32()),
    }
}

fn change(rng: &mut Rng, v: &str) -> String {
    match rng.u32(..8) {
        0 => format!("{v} = {v}.gbra;"),
        1 => format!("{v} = 1.0 - {v};"),
        2 => format!("{v} = abs({v} - 0.4);"),
        3 => format!("{v} = faded({v});"),
        4 => format!("hold(&{v}); {v} = held;"),
        5 => format!("{v} *= 1.0 - 0.5 * distance(uv, vec2f(0.5));"),
        6 => format!("if p.y % 3 == 1 {{ {v} = vec4f(vec3f(dot({v}.rgb, vec3f(0.3))), {v}.a); }}"),
        _ => {
            let other = pattern(rng);
            format!("{v} = {};", combine(rng, v, &other))
        }
    }
}
