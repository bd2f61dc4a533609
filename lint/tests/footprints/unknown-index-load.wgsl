// expect: src=arbitrary?
// Every element is in place, but an index past the end may give zero.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var taps = array(p, p);
    return textureLoad(src, taps[u.count], 0);
}
