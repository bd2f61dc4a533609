// expect: mesh src=pixel
// A read at the fragment's position needs nothing of the vertices.

struct Params { amount: f32, count: i32, scale: vec2f }

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(2) var<uniform> u: Params;

struct Varyings {
    @builtin(position) pos: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vs(@location(0) corner: vec4f) -> Varyings {
    return Varyings(corner * u.amount, corner.zw);
}

@fragment
fn fs(in: Varyings) -> @location(0) vec4f {
    return textureLoad(src, vec2i(in.pos.xy), 0);
}
