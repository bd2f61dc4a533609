@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var glow: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var<uniform> strength: f32;

@fragment
fn add_glow(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = textureSample(src, linear, uv).rgb + textureSample(glow, linear, uv).rgb * strength;
    return vec4f(color, 1.0);
}
