// expect: src=neighborhood:2!
// `break` leaves the switch, not the loop.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var at = p;
    for (var i = 0; i < 2; i++) {
        switch u.count {
            case 0: { break; }
            default: {}
        }
        at.x += 1;
    }
    return textureLoad(src, at, 0);
}
