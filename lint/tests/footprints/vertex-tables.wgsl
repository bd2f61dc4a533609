// expect: src=pixel
// A quad whose positions are in a constant table and whose uvs are in a private one.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

const ORDER = array(0, 1, 2, 2, 1, 3);
const CORNERS = array(vec2f(-1, 1), vec2f(1, 1), vec2f(-1, -1), vec2f(1, -1));
var<private> uvs = array(vec2f(0, 0), vec2f(1, 0), vec2f(0, 1), vec2f(1, 1));

@vertex
fn vs(@builtin(vertex_index) i: u32) -> Varyings {
    return Varyings(vec4f(CORNERS[ORDER[i]], 0.0, 1.0), uvs[ORDER[i]]);
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureSample(src, samp, in.uv);
}
