@group(0) @binding(0) var lens: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var<uniform> size: vec2u;

// In pixels.
fn radius() -> f32 {
    return 0.38 * f32(min(size.x, size.y));
}

// The magnified view in a black tube, with the world dimmed around it.
@fragment
fn eyepiece(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = (position.xy - vec2f(size) / 2.0) / radius();
    let view = textureSample(lens, linear, at * 0.5 + 0.5).rgb;
    let shade = 1.0 - smoothstep(0.85, 1.0, length(at));
    return vec4f(view * shade, mix(1.0, 0.45, smoothstep(1.06, 1.07, length(at))));
}

@fragment
fn reticle(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let at = abs(position.xy - vec2f(size) / 2.0);
    let along = max(at.x, at.y) / radius();
    let is_tick = fract(along * 8.0 + 0.5) * radius() / 8.0 < 2.0;
    let width = select(select(1.0, radius() * 0.025, is_tick), radius() * 0.008 + 1.0, along > 0.6);
    let hair = saturate(width + 0.5 - min(at.x, at.y)) * f32(along > 0.04 && along < 1.0);
    let spot = saturate(radius() * 0.01 + 1.0 - length(at));
    return vec4f(spot, 0.0, 0.0, max(hair, spot));
}
