@group(0) @binding(0) var src: texture_2d<f32>;

@fragment
fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(src, vec2i(at.xy), 0) * 0.5;
}
