@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var edge: texture_2d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var<uniform> paint: vec4f;

// As a share of the target's height.
const WIDTH = 0.0057;

// White just outside the mask.
@fragment
fn find_edge(@location(0) uv: vec2f) -> @location(0) vec4f {
    let size = vec2f(textureDimensions(src));
    var near = 0.0;
    for (var tap = 0; tap < 8; tap++) {
        let angle = radians(45.0) * f32(tap);
        let offset = vec2f(cos(angle), sin(angle)) * WIDTH * size.y / size;
        near = max(near, textureSample(src, linear, uv + offset).r);
    }
    return vec4f(saturate(near - textureSample(src, linear, uv).r));
}

@fragment
fn composite(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    return mix(textureLoad(src, pixel, 0), paint, textureLoad(edge, pixel, 0).r);
}
