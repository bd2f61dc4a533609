// expect: src=pixel side=neighborhood:1!
// One helper reads two textures, and only one of them in place.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var side: texture_2d<f32>;

fn fetch(t: texture_2d<f32>, p: vec2i) -> vec4f {
    return textureLoad(t, p, 0);
}

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    return fetch(src, p) + fetch(side, p + 1);
}
