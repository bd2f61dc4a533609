// Five effects. Each reads only the texel under its fragment, which is what lets them be fused.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var table: texture_3d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var<uniform> amount: f32;

fn under(position: vec4f) -> vec3f {
    return textureLoad(src, vec2i(position.xy), 0).rgb;
}

@fragment
fn exposure(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(under(position) * amount, 1.0);
}

// A gentle S-curve.
@fragment
fn tonemap(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let color = saturate(under(position));
    return vec4f(mix(color, smoothstep(vec3f(0.0), vec3f(1.0), color), 0.3), 1.0);
}

@fragment
fn lut(@builtin(position) position: vec4f) -> @location(0) vec4f {
    // Black and white lie at the centres of the outer texels.
    let side = vec3f(textureDimensions(table));
    return textureSampleLevel(table, linear, (under(position) * (side - 1.0) + 0.5) / side, 0.0);
}

@fragment
fn vignette(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(under(position) * (1.0 - amount * smoothstep(0.3, 0.8, distance(uv, vec2f(0.5)))), 1.0);
}

@fragment
fn grain(@builtin(position) position: vec4f) -> @location(0) vec4f {
    var bits = u32(position.x) * 747796405u + u32(position.y) * 2891336453u;
    bits = (bits ^ (bits >> 16u)) * 2246822519u;
    let noise = f32((bits ^ (bits >> 13u)) & 0xffffu) / 65535.0 - 0.5;
    return vec4f(under(position) + noise * amount, 1.0);
}
