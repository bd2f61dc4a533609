// expect: src=neighborhood:2!
// Each call of the helper moves the next one's read.

@group(0) @binding(0) var src: texture_2d<f32>;

var<private> calls: i32;

fn fetch(p: vec2i) -> vec4f {
    calls += 1;
    return textureLoad(src, p + calls - 1, 0);
}

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    return fetch(p) + fetch(p) + fetch(p);
}
