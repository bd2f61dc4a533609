// expect: src=arbitrary?
// An `f16` holds whole numbers only up to 2,048.

enable f16;

@group(0) @binding(0) var src: texture_2d<f32>;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    return textureLoad(src, vec2i(vec2h(pos.xy)), 0);
}
