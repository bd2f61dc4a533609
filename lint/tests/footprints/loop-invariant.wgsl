// expect: src=pixel
// The loop's length is unknown, and the coordinate leaves and comes back in each round.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var at = p;
    var sum = vec4f();
    while sum.a < u.amount {
        at += 2;
        sum.r += f32(at.x);
        at -= 2;
        sum += textureLoad(src, at, 0);
    }
    return sum;
}
