// expect: src=not-pixel
// The coordinate moves only on an iteration far past those that are unrolled.

@group(0) @binding(0) var src: texture_2d<f32>;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var at = p;
    for (var i = 0; i < 100000; i++) {
        if i == 77777 {
            at.x += 1;
        }
    }
    return textureLoad(src, at, 0);
}
