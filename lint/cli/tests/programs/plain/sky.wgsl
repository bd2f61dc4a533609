@group(0) @binding(0) var<uniform> color: vec4f;

@vertex
fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(vec2f(f32(index / 2u), f32(index & 1u)) * 4.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fs() -> @location(0) vec4f {
    return color;
}
