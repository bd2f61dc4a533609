@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var<uniform> threshold: f32;

@fragment
fn bright(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let color = textureLoad(src, vec2i(position.xy), 0).rgb;
    let luma = dot(color, vec3f(0.2126, 0.7152, 0.0722));
    return vec4f(color * saturate((luma - threshold) / (1.0 - threshold) * 1.5), 1.0);
}
