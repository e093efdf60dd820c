#version 450
#extension GL_GOOGLE_include_directive : require
#include "compose.glsl"

layout(binding = 1, std140) uniform Exposure { float stops; };

void main()
{
    compose(exp2(stops));
}
