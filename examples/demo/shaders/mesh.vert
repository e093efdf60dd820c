// Meshes are in world space already.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "draw.glsl"

layout(location = 0) in vec3 vertex_position;
layout(location = 1) in vec3 vertex_normal;
layout(location = 2) in vec2 vertex_uv;

layout(location = 0) out vec2 uv;
layout(location = 1) out vec3 position;
layout(location = 2) out vec3 normal;

void main()
{
    uv = vertex_uv;
    position = vertex_position;
    normal = vertex_normal;
    gl_Position = draw.world_to_clip * vec4(position, 1);
}
