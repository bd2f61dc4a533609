@group(0) @binding(0) var scene: texture_2d<f32>;

fn tint(color: vec4f) -> vec4f {
    return color.bgra;
}
