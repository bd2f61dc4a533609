// expect: src=arbitrary?
// The size is that of level 1.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    return textureSample(src, samp, pos.xy / vec2f(textureDimensions(src, 1)));
}
