// expect: src=not-pixel?
// The scaled read runs only when the sizes differ, so it disproves nothing.

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var guide: texture_2d<f32>;

@fragment
fn fs(@builtin(position) pos: vec4f) -> @location(0) vec4f {
    let p = vec2i(pos.xy);
    if all(textureDimensions(src) == textureDimensions(guide)) {
        return textureLoad(src, p, 0);
    }
    return textureLoad(src, p / 2, 0);
}
