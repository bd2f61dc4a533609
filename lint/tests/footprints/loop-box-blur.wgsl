// expect: src=neighborhood:7!
// A 15 by 15 box is too long to unroll, and still has a radius.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

@fragment
fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
    let texel = 1.0 / vec2f(textureDimensions(src));
    var sum = vec4f();
    for (var y = -7.0; y <= 7.0; y += 1.0) {
        for (var x = -7; x <= 7; x++) {
            sum += textureSample(src, samp, uv + vec2f(f32(x), y) * texel);
        }
    }
    return sum / 225.0;
}
