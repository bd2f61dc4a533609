// Places the scene's meshes, and shades them in several ways. A pass needs fields only for what its
// entry point uses.

struct Camera {
    view_projection: mat4x4f,
    eye: vec3f,
}

@group(0) @binding(0) var<uniform> camera: Camera;
@group(0) @binding(1) var<uniform> paint: vec4f;
@group(0) @binding(2) var<uniform> sun: Camera;
@group(0) @binding(3) var shadow_map: texture_depth_2d;
@group(0) @binding(4) var nearer: sampler_comparison;

// How far each surface is pushed outwards.
override swell: f32 = 0.0;
override has_shadows: bool = true;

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
    let local = vertex.position * vertex.size_and_glow.xyz + vertex.normal * swell;
    let position = vertex.centre_and_turn.xyz + turn * local;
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

@fragment
fn painted() -> @location(0) vec4f {
    return paint;
}

@fragment
fn depth_only() {}

struct GBuffer {
    @location(0) albedo: vec4f,
    @location(1) normal: vec4f,
    @location(2) emission: vec4f,
}

@fragment
fn gbuffer(surface: Surface) -> GBuffer {
    let color = albedo(surface);
    let normal = normalize(surface.normal) * 0.5 + 0.5;
    return GBuffer(vec4f(color, 1.0), vec4f(normal, 1.0), vec4f(color * surface.glow, 1.0));
}

fn sunlit(position: vec3f, normal: vec3f) -> f32 {
    // Looking up a little off the surface keeps it from shadowing itself.
    let at = (sun.view_projection * vec4f(position + normal * 0.04, 1.0)).xyz;
    var sum = 0.0;
    for (var tap = 0; tap < 4; tap++) {
        let uv = at.xy * vec2f(0.5, -0.5) + 0.5 + (vec2f(vec2i(tap % 2, tap / 2)) - 0.5) / 1024.0;
        sum += textureSampleCompareLevel(shadow_map, nearer, uv, at.z - 0.001);
    }
    return select(1.0, sum / 4.0, has_shadows && all(abs(at.xy) < vec2f(1.0)));
}

fn light_with_shadows(surface: Surface) -> vec4f {
    let normal = normalize(surface.normal);
    let sunlit = sunlit(surface.position, normal);
    return vec4f(light(albedo(surface), surface.position, normal, surface.glow, sunlit), 1.0);
}

@fragment
fn shadowed(surface: Surface) -> @location(0) vec4f {
    return light_with_shadows(surface);
}

struct ColorAndNormal {
    @location(0) color: vec4f,
    @location(1) normal: vec4f,
}

@fragment
fn shadowed_with_normals(surface: Surface) -> ColorAndNormal {
    return ColorAndNormal(light_with_shadows(surface), vec4f(normalize(surface.normal) * 0.5 + 0.5, 1.0));
}
