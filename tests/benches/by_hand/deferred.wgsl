// The example's lighting, done while the meshes are drawn. It follows the scene's shader.

struct View {
    clip_to_world: mat4x4f,
    eye: vec3f,
    lamps: array<vec3f, 7>,
    size: vec2f,
}

@group(0) @binding(5) var<uniform> view: View;

fn place_of(uv: vec2f, depth: f32) -> vec3f {
    let world = view.clip_to_world * vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), depth, 1.0);
    return world.xyz / world.w;
}

fn sky(ray: vec3f) -> vec3f {
    return mix(vec3f(0.3, 0.2, 0.26), vec3f(0.07, 0.09, 0.2), smoothstep(-0.08, 0.2, normalize(ray).y));
}

fn shade(color: vec3f, facing: vec3f, glow: f32, at: vec3f) -> vec4f {
    var sum = vec3f(0.16, 0.18, 0.28) * (0.75 + 0.25 * facing.y);
    for (var lamp = 0; lamp < 7; lamp++) {
        let to_lamp = view.lamps[lamp] - at;
        let wrapped = max(dot(facing, normalize(to_lamp)) * 0.85 + 0.15, 0.0);
        sum += vec3f(1.0, 0.74, 0.45) * wrapped * 4.5 / (4.0 + dot(to_lamp, to_lamp));
    }
    let ray = at - view.eye;
    return vec4f(mix(color * (sum + glow), sky(ray), smoothstep(12.0, 36.0, length(ray))), 1.0);
}

// Fused: the two passes' own arithmetic, without the G-buffer.

@fragment
fn fused(surface: Surface) -> @location(0) vec4f {
    let at = place_of(surface.clip.xy / view.size, surface.clip.z);
    return shade(albedo(surface), normalize(surface.normal), surface.glow, at);
}

@fragment
fn fused_background(@location(0) uv: vec2f) -> @location(0) vec4f {
    return shade(vec3f(0.0), normalize(vec3f(-1.0)), 0.0, place_of(uv, 1.0));
}

// Rewritten: it needs no depth to find the place, and knows that the sky takes no light.

@fragment
fn forward(surface: Surface) -> @location(0) vec4f {
    return shade(albedo(surface), normalize(surface.normal), surface.glow, surface.position);
}

@fragment
fn forward_background(@location(0) uv: vec2f) -> @location(0) vec4f {
    return vec4f(sky(place_of(uv, 1.0) - view.eye), 1.0);
}
