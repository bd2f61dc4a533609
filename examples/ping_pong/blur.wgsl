@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
}

// The raw pass builds its own pipeline, so it cannot use the built-in triangle.
@vertex
fn cover(@builtin(vertex_index) index: u32) -> Corner {
    let uv = vec2f(vec2u(index % 2u, index / 2u)) * 2.0;
    return Corner(vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv);
}

// Each tap falls between four texels.
@fragment
fn blur(corner: Corner) -> @location(0) vec4f {
    let step = 0.5 / vec2f(textureDimensions(src));
    let sum = textureSample(src, linear, corner.uv + step)
        + textureSample(src, linear, corner.uv - step)
        + textureSample(src, linear, corner.uv + vec2f(step.x, -step.y))
        + textureSample(src, linear, corner.uv - vec2f(step.x, -step.y));
    return sum / 4.0;
}
