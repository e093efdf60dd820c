#version 450
#extension GL_GOOGLE_include_directive : require
// Copies an area into a viewport of the same size.
#include "common.glsl"

layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Constants { vec4 area; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main()
{
    result = fetch_area(source, area, ivec2(uv * area.zw));
}
