// Stores the opaque surfaces. What they emit starts the picture.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"
#include "material.glsl"

layout(location = 0) out vec4 light;
layout(location = 1) out vec4 color_and_metalness;
layout(location = 2) out vec4 normal_and_roughness;
layout(location = 3) out float occlusion;

void main()
{
    float alpha;
    vec3 emission;
    Surface surface = read_material(alpha, emission);
    if (alpha < draw.cutoff)
        discard;
    light = vec4(emission, 1);
    color_and_metalness = vec4(surface.color, surface.metalness);
    normal_and_roughness = vec4(surface.normal, surface.roughness);
    occlusion = surface.occlusion;
}
