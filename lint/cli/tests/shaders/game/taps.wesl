fn tap(source: texture_2d<f32>, at: vec2i) -> vec4f {
    return textureLoad(source, at, 0);
}
