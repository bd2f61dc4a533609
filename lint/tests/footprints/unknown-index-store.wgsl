// expect: src=not-pixel?
// A store at a uniform's index may hit the element that is read.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var taps = array(p, p);
    taps[u.count] = p + 1;
    return textureLoad(src, taps[0], 0);
}
