@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var glow: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;

@fragment
fn add_glow(@builtin(position) at: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    return textureLoad(src, vec2i(at.xy), 0) + textureSample(glow, linear, uv);
}

@fragment
fn fade(@location(0) uv: vec2f) -> @location(0) vec4f {
    return textureSample(src, linear, uv) * 0.5;
}

@fragment
fn find_edges(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(textureSample(src, linear, uv).r - textureSample(src, linear, uv, vec2i(1)).r);
}
