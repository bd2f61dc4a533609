// expect: src=pixel
// A helper moves one member through a pointer, and the other is the coordinate.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

struct Taps { centre: vec2f, side: vec2f }

fn nudge(at: ptr<function, vec2f>) {
    *at += 0.1;
}

@fragment
fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
    var taps = Taps(uv, uv);
    nudge(&taps.side);
    return textureSample(src, samp, taps.centre) * taps.side.x;
}
