// expect: mesh src=arbitrary?
// Two calls with unknown arguments need not give the same result.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

fn corner(i: u32) -> vec2f {
    return vec2f(f32(i & 1u), f32(i >> 1u)) * 4.0 - 1.0;
}

@vertex
fn vs(@builtin(vertex_index) i: u32) -> Varyings {
    let uv = corner(i + 1u) * vec2f(0.5, -0.5) + 0.5;
    return Varyings(vec4f(corner(i), 0.0, 1.0), uv);
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureSample(src, samp, in.uv);
}
