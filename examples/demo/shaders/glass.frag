// Lights a transparent surface as it is drawn, with premultiplied alpha.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "surface.glsl"
#include "light.glsl"
#include "material.glsl"

layout(location = 0) out vec4 light;

void main()
{
    float alpha;
    vec3 emission;
    Surface surface = read_material(alpha, emission);
    float mirrored = reflectance(surface, normalize(frame.eye - position)).g;
    light = vec4(shade(surface, alpha) + emission, mix(alpha, 1, mirrored));
}
