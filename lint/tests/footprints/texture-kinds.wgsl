// expect: layers=arbitrary? cube=arbitrary? volume=arbitrary? line=arbitrary? many=arbitrary? msaa=pixel shadow=pixel image=pixel
// Only a plain 2D texture can line up with the target.

enable wgpu_binding_array;

@group(1) @binding(0) var layers: texture_2d_array<f32>;
@group(1) @binding(1) var cube: texture_cube<f32>;
@group(1) @binding(2) var volume: texture_3d<f32>;
@group(1) @binding(3) var line: texture_1d<f32>;
@group(1) @binding(4) var many: binding_array<texture_2d<f32>, 2>;
@group(1) @binding(5) var msaa: texture_multisampled_2d<f32>;
@group(1) @binding(6) var shadow: texture_depth_2d;
@group(1) @binding(7) var compare: sampler_comparison;
@group(1) @binding(8) var image: texture_storage_2d<r32float, read>;
@group(0) @binding(1) var samp: sampler;

@fragment
fn fs(@builtin(position) pos: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    return textureLoad(layers, p, 0, 0)
        + textureSample(cube, samp, vec3f(uv, 1.0))
        + textureLoad(volume, vec3i(p, 0), 0)
        + textureLoad(line, p.x, 0)
        + textureLoad(many[1], p, 0)
        + textureLoad(msaa, p, 3)
        + textureSampleCompare(shadow, compare, uv, 0.5)
        + textureLoad(image, p);
}
