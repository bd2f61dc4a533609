import engine::color::tint;

@fragment
fn broken() -> @location(0) vec4f {
    return tint(strength);
}
