struct Look {
    darkness: f32,
    grain: f32,
}

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var<uniform> look: Look;

fn noise(pixel: vec2u) -> f32 {
    var bits = pixel.x * 747796405u + pixel.y * 2891336453u;
    bits = (bits ^ (bits >> 16u)) * 2246822519u;
    return f32((bits ^ (bits >> 13u)) & 0xffffu) / 65535.0 - 0.5;
}

@fragment
fn vignette(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let shade = 1.0 - look.darkness * smoothstep(0.25, 0.75, distance(uv, vec2f(0.5)));
    let color = textureSample(src, linear, uv).rgb * shade + noise(vec2u(position.xy)) * look.grain;
    return vec4f(color, 1.0);
}
