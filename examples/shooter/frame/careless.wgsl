// The effects that only the careless frame has.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var normals: texture_2d<f32>;
@group(0) @binding(2) var layer: texture_2d<f32>;
@group(0) @binding(3) var linear: sampler;
@group(0) @binding(4) var<uniform> amount: f32;

@fragment
fn luminance(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(dot(textureSample(src, linear, uv).rgb, vec3f(0.2126, 0.7152, 0.0722)));
}

// It once darkened creases too, which took `normals`.
@fragment
fn exposure(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(src, vec2i(position.xy), 0).rgb * amount, 1.0);
}

@fragment
fn fade(@builtin(position) position: vec4f) -> @location(0) vec4f {
    return textureLoad(layer, vec2i(position.xy), 0) * amount;
}
