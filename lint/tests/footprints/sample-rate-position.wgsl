// expect: src=not-pixel?
// One input at sample rate moves the position too.

@group(0) @binding(0) var src: texture_2d<f32>;

@fragment
fn fs(
    @builtin(position) pos: vec4f,
    @location(0) @interpolate(perspective, sample) uv: vec2f,
) -> @location(0) vec4f {
    return textureLoad(src, vec2i(floor(pos.xy - 0.5)), 0) * uv.x;
}
