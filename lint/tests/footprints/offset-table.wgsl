// expect: src=neighborhood:3
// A uniform picks one of a table's offsets.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

const OFFSETS = array(vec2i(0, 0), vec2i(-3, 1), vec2i(2, 2));

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    return textureLoad(src, p + OFFSETS[u.count], 0);
}
