// expect: src=not-pixel
// The moved coordinate reaches the read only by way of `continue`.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var at = p;
    var sum = vec4f();
    for (var i = 0; i < u.count; i++) {
        sum += textureLoad(src, at, 0);
        at = p + 1;
        if u.amount > 0.0 {
            continue;
        }
        at = p;
    }
    return sum;
}
