// Small effects whose results are exact in 8 bits, fused or not.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var other: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var<uniform> paint: vec4f;
@group(0) @binding(4) var<uniform> seed: u32;
@group(0) @binding(5) var z: texture_2d<f32>;

@fragment
fn fill() -> @location(0) vec4f {
    return paint;
}

@fragment
fn noise(@builtin(position) at: vec4f) -> @location(0) vec4f {
    var bits = u32(at.x) * 747796405u + u32(at.y) * 2891336453u + seed * 277803737u;
    bits = (bits ^ (bits >> 16u)) * 2246822519u;
    return unpack4x8unorm(bits ^ (bits >> 13u));
}

// Red becomes green, green blue, and blue red.
@fragment
fn rotate(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(src, vec2u(at.xy), 0).brga;
}

@fragment
fn lighten(@location(0) uv: vec2f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(src));
    return max(textureLoad(src, vec2u(uv * size), 0), textureSampleLevel(other, linear, uv, 0.0));
}

// Moves the picture one pixel left.
@fragment
fn shift(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(src, min(vec2u(at.xy) + vec2u(1u, 0u), textureDimensions(src) - 1u), 0);
}

// Like `rotate`, in the even columns only.
@fragment
fn stripes(@builtin(position) at: vec4f) -> @location(0) vec4f {
    if u32(at.x) % 2u == 1u {
        discard;
    }
    return textureLoad(src, vec2u(at.xy), 0).brga;
}

struct Two {
    @location(0) first: vec4f,
    @location(1) second: vec4f,
}

@fragment
fn fork(@builtin(position) at: vec4f) -> Two {
    let texel = textureLoad(src, vec2u(at.xy), 0);
    return Two(texel.brga, texel.gbra);
}

@fragment
fn show_depth(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return vec4f(step(0.4, textureLoad(z, vec2u(at.xy), 0).r), 0.0, 0.0, 1.0);
}
