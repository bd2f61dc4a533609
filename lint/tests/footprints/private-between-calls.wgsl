// expect: src=neighborhood:1!
// Two calls have the same arguments, but a private variable changes between them.

@group(0) @binding(0) var src: texture_2d<f32>;

var<private> at: vec2i;

fn fetch() -> vec4f {
    return textureLoad(src, at, 0);
}

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    at = vec2i(pos.xy);
    let first = fetch();
    at.y -= 1;
    return first + fetch();
}
