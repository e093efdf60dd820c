// Lets the sun through the holes of a material.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "surface.glsl"
#include "material.glsl"

void main()
{
    if (draw.color.a * texture(color_map, uv).a < draw.cutoff)
        discard;
}
