// expect: src=pixel
// Position and uv come from one attribute, whatever the buffer holds.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vs(@location(0) corner: vec2f) -> Varyings {
    return Varyings(vec4f(corner, 0.0, 1.0), corner * vec2f(0.5, -0.5) + 0.5);
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureSample(src, samp, in.uv);
}
