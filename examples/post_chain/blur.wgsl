@group(0) @binding(0) var src: texture_2d<f32>;

fn blur(centre: vec2i, step: vec2i) -> vec4f {
    let last = vec2i(textureDimensions(src)) - 1;
    let weights = array(1.0, 4.0, 6.0, 4.0, 1.0);
    var sum = vec4f(0.0);
    for (var tap = 0; tap < 5; tap++) {
        let at = clamp(centre + (tap - 2) * step, vec2i(0), last);
        sum += textureLoad(src, at, 0) * weights[tap];
    }
    return sum / 16.0;
}

@fragment
fn across(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return blur(vec2i(position.xy), vec2i(4, 0));
}

@fragment
fn down(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return blur(vec2i(position.xy), vec2i(0, 4));
}
