#version 450
#extension GL_GOOGLE_include_directive : require
#include "compose.glsl"

void main()
{
    compose(1.0);
}
