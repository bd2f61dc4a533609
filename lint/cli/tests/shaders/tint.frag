#version 450

layout(set = 0, binding = 0) uniform texture2D layer0;
layout(set = 0, binding = 1) uniform sampler linear;
layout(set = 0, binding = 2) uniform Look { vec4 tint; };

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
#ifdef SHIFTED
    color = textureOffset(sampler2D(layer0, linear), uv, ivec2(1, 0));
#else
    color = texture(sampler2D(layer0, linear), uv) * tint;
#endif
}
