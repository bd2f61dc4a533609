@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var<uniform> exposure: f32;

// Reinhard's curve, scaled so that white stays white.
@fragment
fn tonemap(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSample(src, linear, uv).rgb * exposure;
    return vec4f(color * (1.0 + color / (exposure * exposure)) / (1.0 + color), 1.0);
}
