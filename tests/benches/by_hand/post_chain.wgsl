// The example's six effects as two shaders. They clamp where a target did, but do not round.

struct Look {
    threshold: f32,
    strength: f32,
    exposure: f32,
    darkness: f32,
    grain: f32,
}

@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var scene: texture_2d<f32>;
@group(0) @binding(2) var blurred: texture_2d<f32>;

const WEIGHTS = array(1.0, 4.0, 6.0, 4.0, 1.0);

@fragment
fn start_glow(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let last = vec2i(textureDimensions(scene)) - 1;
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 5; tap++) {
        let at = clamp(vec2i(position.xy) + (tap - 2) * vec2i(4, 0), vec2i(0), last);
        let color = textureLoad(scene, at, 0).rgb;
        let luma = dot(color, vec3f(0.2126, 0.7152, 0.0722));
        sum += color * saturate((luma - look.threshold) / (1.0 - look.threshold) * 1.5) * WEIGHTS[tap];
    }
    return vec4f(sum / 16.0, 1.0);
}

fn noise(pixel: vec2u) -> f32 {
    var bits = pixel.x * 747796405u + pixel.y * 2891336453u;
    bits = (bits ^ (bits >> 16u)) * 2246822519u;
    return f32((bits ^ (bits >> 13u)) & 0xffffu) / 65535.0 - 0.5;
}

@fragment
fn finish(@builtin(position) position: vec4f, @location(0) uv: vec2f) -> @location(0) vec4f {
    let pixel = vec2i(position.xy);
    let last = vec2i(textureDimensions(blurred)) - 1;
    var sum = vec3f(0.0);
    for (var tap = 0; tap < 5; tap++) {
        let at = clamp(pixel + (tap - 2) * vec2i(0, 4), vec2i(0), last);
        sum += textureLoad(blurred, at, 0).rgb * WEIGHTS[tap];
    }
    let color = saturate(textureLoad(scene, pixel, 0).rgb + sum / 16.0 * look.strength) * look.exposure;
    let mapped = saturate(color * (1.0 + color / (look.exposure * look.exposure)) / (1.0 + color));
    let shade = 1.0 - look.darkness * smoothstep(0.25, 0.75, distance(uv, vec2f(0.5)));
    return vec4f(mapped * shade + noise(vec2u(pixel)) * look.grain, 1.0);
}
