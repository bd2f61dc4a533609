@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var depth: texture_depth_2d;

@fragment
fn without_depth(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(src, vec2i(at.xy), 0) + 0.1;
}
