// expect: src=neighborhood:1!
// The pointer and the private variable are the same memory.

@group(0) @binding(0) var src: texture_2d<f32>;

var<private> at: vec2i;

fn nudge_and_load(to: ptr<private, vec2i>) -> vec4f {
    *to += vec2i(1);
    return textureLoad(src, at, 0);
}

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    at = vec2i(pos.xy);
    return nudge_and_load(&at);
}
