// Places and lights the scene's meshes.

struct Camera {
    view_projection: mat4x4f,
    eye: vec3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) centre_and_turn: vec4f,
    @location(3) size_and_glow: vec4f,
    @location(4) color: vec4f,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
    @location(3) glow: f32,
}

const SKY = vec3f(0.13, 0.16, 0.26);
const SUN = vec3f(-0.48, 0.64, 0.6);

@vertex
fn place(vertex: Vertex) -> Surface {
    let angle = vertex.centre_and_turn.w;
    let turn = mat3x3f(cos(angle), 0.0, -sin(angle), 0.0, 1.0, 0.0, sin(angle), 0.0, cos(angle));
    let position = vertex.centre_and_turn.xyz + turn * (vertex.position * vertex.size_and_glow.xyz);
    let clip = camera.view_projection * vec4f(position, 1.0);
    return Surface(clip, position, turn * vertex.normal, vertex.color, vertex.size_and_glow.w);
}

// The floor is tiled.
fn albedo(surface: Surface) -> vec3f {
    let tile = floor(surface.position.xz / 1.5);
    let is_dark = surface.position.y < 0.001 && fract((tile.x + tile.y) * 0.5) > 0.25;
    return surface.color.rgb * select(1.0, 0.72, is_dark);
}

fn light(color: vec3f, position: vec3f, normal: vec3f, glow: f32, sunlit: f32) -> vec3f {
    let to_eye = camera.eye - position;
    let diffuse = max(dot(normal, SUN), 0.0) * vec3f(0.72, 0.6, 0.48);
    let highlight = pow(max(dot(normal, normalize(SUN + normalize(to_eye))), 0.0), 70.0) * 0.6;
    let ambient = mix(vec3f(0.2, 0.17, 0.16), vec3f(0.26, 0.3, 0.42), normal.y * 0.5 + 0.5);
    let lit = mix(color * (ambient + diffuse * sunlit) + highlight * sunlit, color, glow);
    return mix(lit, SKY, smoothstep(12.0, 36.0, length(to_eye)));
}

@fragment
fn lit(surface: Surface) -> @location(0) vec4f {
    let color = light(albedo(surface), surface.position, normalize(surface.normal), surface.glow, 1.0);
    return vec4f(color, surface.color.a);
}
