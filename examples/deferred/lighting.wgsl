struct View {
    clip_to_world: mat4x4f,
    eye: vec3f,
    lamps: array<vec3f, 7>,
}

@group(0) @binding(0) var albedo: texture_2d<f32>;
@group(0) @binding(1) var normal: texture_2d<f32>;
@group(0) @binding(2) var emission: texture_2d<f32>;
// GL cannot load from a `texture_depth_2d`.
@group(0) @binding(3) var depth: texture_2d<f32>;
@group(0) @binding(4) var<uniform> view: View;

@fragment
fn lighting(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let clip = vec4f(uv * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), textureLoad(depth, pixel, 0).r, 1.0);
    let world = view.clip_to_world * clip;
    let at = world.xyz / world.w;
    let facing = normalize(textureLoad(normal, pixel, 0).xyz * 2.0 - 1.0);

    var light = vec3f(0.16, 0.18, 0.28) * (0.75 + 0.25 * facing.y);
    for (var lamp = 0; lamp < 7; lamp++) {
        let to_lamp = view.lamps[lamp] - at;
        let wrapped = max(dot(facing, normalize(to_lamp)) * 0.85 + 0.15, 0.0);
        light += vec3f(1.0, 0.74, 0.45) * wrapped * 4.5 / (4.0 + dot(to_lamp, to_lamp));
    }
    let lit = textureLoad(albedo, pixel, 0).rgb * light + textureLoad(emission, pixel, 0).rgb;

    // Uncovered pixels lie on the far plane, so the fog gives them the sky.
    let ray = at - view.eye;
    let sky = mix(vec3f(0.3, 0.2, 0.26), vec3f(0.07, 0.09, 0.2), smoothstep(-0.08, 0.2, normalize(ray).y));
    return vec4f(mix(lit, sky, smoothstep(12.0, 36.0, length(ray))), 1.0);
}
