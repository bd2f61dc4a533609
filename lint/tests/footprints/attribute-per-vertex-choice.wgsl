// expect: mesh src=arbitrary?
// Some vertices swap the axes of uv.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vs(@location(0) corner: vec2f, @builtin(vertex_index) i: u32) -> Varyings {
    var at = corner;
    if i == 7u {
        at = corner.yx;
    }
    return Varyings(vec4f(corner, 0.0, 1.0), at * vec2f(0.5, -0.5) + 0.5);
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureSample(src, samp, in.uv);
}
