@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var dst: texture_storage_2d<rgba8unorm, write>;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32((index << 1u) & 2u) * 2.0 - 1.0, f32(index & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn show(@builtin(position) at: vec4f) -> @location(0) vec4f {
    return textureLoad(src, vec2i(at.xy), 0);
}

@compute @workgroup_size(1)
fn invert(@builtin(global_invocation_id) at: vec3u) {
    textureStore(dst, at.xy, 1.0 - textureLoad(src, at.xy, 0));
}
