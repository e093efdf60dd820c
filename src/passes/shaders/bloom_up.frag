#version 450
#extension GL_GOOGLE_include_directive : require
// Doubles an image with a tent filter, for premultiplied blending into the larger level.
#include "common.glsl"

layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Constants { vec4 area; float share, given_up; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main()
{
    vec3 sum = vec3(0.0);
    for (int y = -1; y <= 1; y++)
        for (int x = -1; x <= 1; x++)
            sum += float((2 - abs(x)) * (2 - abs(y))) *
                   textureLod(source, uv + vec2(x, y) / area.zw, 0.0).rgb;
    result = vec4(sum * share / 16.0, given_up);
}
