@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var previous: texture_2d<f32>;
// This frame's share of the result.
@group(0) @binding(2) var<uniform> weight: f32;

@fragment
fn accumulate(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let last = vec2i(textureDimensions(src)) - 1;
    let color = textureLoad(src, pixel, 0).rgb;

    // History that is unlike anything nearby shows something that has moved.
    var low = color;
    var high = color;
    for (var tap = 0; tap < 9; tap++) {
        let near = textureLoad(src, clamp(pixel + vec2i(tap % 3, tap / 3) - 1, vec2i(0), last), 0).rgb;
        low = min(low, near);
        high = max(high, near);
    }
    return vec4f(mix(clamp(textureLoad(previous, pixel, 0).rgb, low, high), color, weight), 1.0);
}
