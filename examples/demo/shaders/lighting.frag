// Lights the G-buffer.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "surface.glsl"
#include "gbuffer.glsl"
#include "light.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 light;

void main()
{
    light = vec4(shade(read_gbuffer(uv), 1), 0);
}
