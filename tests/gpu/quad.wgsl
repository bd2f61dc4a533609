struct Quad {
    // Left, top, right and bottom, from 0 to 1.
    area: vec4f,
    paint: vec4f,
    z: f32,
}

@group(0) @binding(0) var<uniform> quad: Quad;

@vertex
fn corner(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    let corners = array(vec2f(0, 0), vec2f(1, 0), vec2f(0, 1), vec2f(0, 1), vec2f(1, 0), vec2f(1, 1));
    // A slight slant gives multisampling an edge to work on.
    let at = mix(quad.area.xy, quad.area.zw, corners[index]);
    return vec4f(at.x * 2.0 - 1.0 + (at.y - 0.5) * 0.02, 1.0 - at.y * 2.0, quad.z, 1.0);
}

@fragment
fn paint() -> @location(0) vec4f {
    return quad.paint;
}
