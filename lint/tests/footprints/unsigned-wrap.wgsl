// expect: src=not-pixel
// In the first column the subtraction wraps, and `min` then picks the last column.

@group(0) @binding(0) var src: texture_2d<f32>;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let left = min(vec2u(pos.xy) - 1u, textureDimensions(src) - 1u);
    return textureLoad(src, left + 1u, 0);
}
