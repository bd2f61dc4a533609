// The example's lighting, done while the meshes are drawn. It follows the scene's shader.

struct View {
    clip_to_world: mat4x4f,
    eye: vec3f,
    lamps: array<vec3f, 7>,
}

@group(0) @binding(5) var<uniform> view: View;

fn sky(ray: vec3f) -> vec3f {
    return mix(vec3f(0.3, 0.2, 0.26), vec3f(0.07, 0.09, 0.2), smoothstep(-0.08, 0.2, normalize(ray).y));
}

@fragment
fn forward(surface: Surface) -> @location(0) vec4f {
    let facing = normalize(surface.normal);
    var sum = vec3f(0.16, 0.18, 0.28) * (0.75 + 0.25 * facing.y);
    for (var lamp = 0; lamp < 7; lamp++) {
        let to_lamp = view.lamps[lamp] - surface.position;
        let wrapped = max(dot(facing, normalize(to_lamp)) * 0.85 + 0.15, 0.0);
        sum += vec3f(1.0, 0.74, 0.45) * wrapped * 4.5 / (4.0 + dot(to_lamp, to_lamp));
    }
    let ray = surface.position - view.eye;
    return vec4f(mix(albedo(surface) * (sum + surface.glow), sky(ray), smoothstep(12.0, 36.0, length(ray))), 1.0);
}

@fragment
fn background(@location(0) uv: vec2f) -> @location(0) vec4f {
    let world = view.clip_to_world * vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 1.0, 1.0);
    return vec4f(sky(world.xyz / world.w - view.eye), 1.0);
}
