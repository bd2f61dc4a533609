// expect: src=not-pixel
// The counter changes between its comparison and the branch.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var sum = vec4f();
    for (var n = 0; n < u.count; n++) {
        var i = clamp(u.count - n - 1, 0, 5);
        let first = i < 1;
        i += 1;
        if first {
            sum += textureLoad(src, p + i, 0);
        }
    }
    return sum;
}
