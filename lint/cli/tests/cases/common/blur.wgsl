@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;

@fragment
fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
    let step = vec2f(1.5, 0.0) / vec2f(textureDimensions(src));
    let left = textureSample(src, linear, uv - step);
    return (left + textureSample(src, linear, uv + step)) / 2.0;
}
