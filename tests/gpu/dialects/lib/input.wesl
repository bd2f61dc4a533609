@group(0) @binding(0) var src: texture_2d<f32>;

override swaps: bool;

fn texel(at: vec4f) -> vec4f {
    let color = textureLoad(src, vec2u(at.xy), 0);
    return select(color, color.bgra, swaps);
}
