// expect: src=neighborhood:1? loaded=pixel
// Shading each sample moves uv off the centre, but not out of the pixel.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(3) var loaded: texture_multisampled_2d<f32>;
@group(0) @binding(1) var samp: sampler;

@fragment
fn fs(
    @builtin(position) pos: vec4f,
    @builtin(sample_index) index: u32,
    @location(0) uv: vec2f,
) -> @location(0) vec4f {
    return textureSample(src, samp, uv) + textureLoad(loaded, vec2i(pos.xy), i32(index));
}
