// expect: src=neighborhood:1!
// A helper moves the coordinate through a pointer.

@group(0) @binding(0) var src: texture_2d<f32>;

fn nudge(p: ptr<function, vec2i>) {
    (*p).x += 1;
}

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    var p = vec2i(pos.xy);
    nudge(&p);
    return textureLoad(src, p, 0);
}
