struct Camera {
    view_projection: mat4x4f,
    eye: vec3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

struct Corner {
    @builtin(position) clip: vec4f,
    @location(0) offset: vec2f,
    @location(1) heat: f32,
}

// A quad that faces the eye.
@vertex
fn place(@builtin(vertex_index) index: u32, @location(0) spark: vec4f) -> Corner {
    let offset = vec2f(vec2u(index % 2u, index / 2u)) * 2.0 - 1.0;
    let ahead = normalize(spark.xyz - camera.eye);
    let right = normalize(cross(ahead, vec3f(0.0, 1.0, 0.0)));
    let position = spark.xyz + (right * offset.x + cross(right, ahead) * offset.y) * 0.06;
    return Corner(camera.view_projection * vec4f(position, 1.0), offset, spark.w);
}

@fragment
fn burn(corner: Corner) -> @location(0) vec4f {
    let color = mix(vec3f(0.7, 0.15, 0.02), vec3f(1.0, 0.75, 0.35), corner.heat);
    return vec4f(color * (1.0 - smoothstep(0.2, 1.0, length(corner.offset))), 0.0);
}
