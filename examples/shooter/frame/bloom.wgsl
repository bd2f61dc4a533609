@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var glow: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var<uniform> amount: f32;
@group(0) @binding(4) var<uniform> direction: vec2f;

// The mean of four taps, `reach` texels away on each axis.
fn box(uv: vec2f, reach: f32) -> vec3f {
    let step = reach / vec2f(textureDimensions(src));
    let sum = textureSample(src, linear, uv + step)
        + textureSample(src, linear, uv - step)
        + textureSample(src, linear, uv + vec2f(step.x, -step.y))
        + textureSample(src, linear, uv - vec2f(step.x, -step.y));
    return sum.rgb / 4.0;
}

@fragment
fn bright(@location(0) uv: vec2f) -> @location(0) vec4f {
    let color = saturate(box(uv, 1.0));
    return vec4f(color * smoothstep(0.6, 0.95, dot(color, vec3f(0.2126, 0.7152, 0.0722))), 1.0);
}

@fragment
fn shrink(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(box(uv, 1.0), 1.0);
}

// Alpha is the smaller level's share.
@fragment
fn grow(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(box(uv, 0.75), 0.85);
}

// Taps are `direction` pixels apart.
@fragment
fn blur(@location(0) uv: vec2f) -> @location(0) vec4f {
    let step = direction / vec2f(textureDimensions(src));
    var sum = vec4f(0.0);
    for (var tap = -4; tap <= 4; tap++) {
        let weight = exp(f32(tap * tap) / -8.0);
        sum += vec4f(textureSample(src, linear, uv + step * f32(tap)).rgb, 1.0) * weight;
    }
    return sum / sum.a;
}

@fragment
fn add_glow(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(textureSample(src, linear, uv).rgb + textureSample(glow, linear, uv).rgb * amount, 1.0);
}
