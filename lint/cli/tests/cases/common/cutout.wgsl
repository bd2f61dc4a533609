@fragment
fn fs(@location(0) uv: vec2f) -> @location(0) vec4f {
    if uv.x > 0.5 {
        discard;
    }
    return vec4f(1.0);
}
