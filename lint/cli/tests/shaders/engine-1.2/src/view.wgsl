#define_import_path engine::view

@group(0) @binding(0) var depth0: texture_2d<f32>;
@group(0) @binding(1) var<uniform> lights: array<vec4f, #{LIGHTS}>;

fn depth_at(at: vec2i) -> f32 {
    return textureLoad(depth0, at, 0).r;
}
