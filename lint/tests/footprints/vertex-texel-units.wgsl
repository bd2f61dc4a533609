// expect: src=pixel
// The vertex stage scales uv to texels.

@group(0) @binding(0) var src: texture_2d<f32>;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vs(@builtin(vertex_index) i: u32) -> Varyings {
    let uv = vec2f(f32((i << 1u) & 2u), f32(i & 2u));
    let pos = vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0);
    return Varyings(pos, uv * vec2f(textureDimensions(src)));
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureLoad(src, vec2i(in.uv), 0);
}
