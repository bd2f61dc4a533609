// One quad an instance: the map, then two gauges.

struct Hud {
    size: vec2u,
    opacity: f32,
}

@group(0) @binding(0) var map: texture_2d<f32>;
@group(0) @binding(1) var linear: sampler;
@group(0) @binding(2) var<uniform> hud: Hud;

struct Widget {
    @builtin(position) clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat, either) index: u32,
}

@vertex
fn place(@builtin(vertex_index) vertex: u32, @builtin(instance_index) index: u32) -> Widget {
    // Left, top, width and height, in screen heights.
    let rects = array(vec4f(0.03, 0.03, 0.26, 0.26), vec4f(0.03, 0.91, 0.36, 0.025), vec4f(0.03, 0.945, 0.36, 0.025));
    let uv = vec2f(vec2u(vertex % 2u, vertex / 2u));
    let at = (rects[index].xy + rects[index].zw * uv) * f32(hud.size.y) / vec2f(hud.size);
    return Widget(vec4f(at * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), uv, index);
}

@fragment
fn paint(widget: Widget) -> @location(0) vec4f {
    let radius = length(widget.uv * 2.0 - 1.0);
    let ground = textureSample(map, linear, widget.uv).rgb;
    var color = vec4f(mix(ground, vec3f(0.9), smoothstep(0.94, 0.955, radius)), 1.0 - smoothstep(0.985, 1.0, radius));
    if widget.index > 0u {
        let is_health = widget.index == 1u;
        let full = select(vec4f(0.3, 0.7, 0.95, 1.0), vec4f(0.9, 0.3, 0.3, 1.0), is_health);
        color = select(vec4f(0.0, 0.0, 0.0, 0.55), full, widget.uv.x < select(0.45, 0.8, is_health));
    }
    return vec4f(color.rgb, 1.0) * color.a * hud.opacity;
}
