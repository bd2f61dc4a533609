// expect: src=neighborhood:1?
// A centroid need not be the pixel's centre.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var samp: sampler;

@fragment
fn fs(@location(0) @interpolate(perspective, centroid) uv: vec2f) -> @location(0) vec4f {
    return textureSample(src, samp, uv);
}
