// expect: src=neighborhood:2!
// The loop tests its condition at the end, after the third tap.

@group(0) @binding(0) var src: texture_2d<f32>;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    var i = 0;
    var sum = vec4f();
    loop {
        sum += textureLoad(src, p + i, 0);
        continuing {
            i++;
            break if i == 3;
        }
    }
    return sum;
}
