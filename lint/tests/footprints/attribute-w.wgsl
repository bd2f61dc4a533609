// expect: src=arbitrary?
// The attribute also gives w, which bends uv.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vs(@location(0) corner: vec4f) -> Varyings {
    return Varyings(corner, corner.xy * vec2f(0.5, -0.5) + 0.5);
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureSample(src, samp, in.uv);
}
