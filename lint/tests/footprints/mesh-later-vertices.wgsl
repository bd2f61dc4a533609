// expect: mesh src=not-pixel?
// uv is the screen's only for the first three vertices, and the user may draw more.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vs(@builtin(vertex_index) i: u32) -> Varyings {
    let uv = vec2f(f32((i << 1u) & 2u), f32(i & 2u));
    let pos = vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
    return Varyings(pos, uv + f32(i / 3u));
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureSample(src, samp, in.uv);
}
