// The example's five effects as one shader. It does not round between them.

struct Look {
    exposure: f32,
    darkness: f32,
    grain: f32,
}

@group(0) @binding(0) var src: texture_2d<f32>;
@group(0) @binding(1) var table: texture_3d<f32>;
@group(0) @binding(2) var linear: sampler;
@group(0) @binding(3) var<uniform> look: Look;

@fragment
fn grade(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let exposed = saturate(textureLoad(src, vec2i(position.xy), 0).rgb * look.exposure);
    let mapped = mix(exposed, smoothstep(vec3f(0.0), vec3f(1.0), exposed), 0.3);
    let side = vec3f(textureDimensions(table));
    let graded = textureSampleLevel(table, linear, (mapped * (side - 1.0) + 0.5) / side, 0.0).rgb;
    let shade = 1.0 - look.darkness * smoothstep(0.3, 0.8, distance(uv, vec2f(0.5)));
    var bits = u32(position.x) * 747796405u + u32(position.y) * 2891336453u;
    bits = (bits ^ (bits >> 16u)) * 2246822519u;
    let noise = f32((bits ^ (bits >> 13u)) & 0xffffu) / 65535.0 - 0.5;
    return vec4f(graded * shade + noise * look.grain, 1.0);
}
