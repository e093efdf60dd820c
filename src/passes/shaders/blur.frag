#version 450
#extension GL_GOOGLE_include_directive : require
// A Gaussian along one axis, out to three sigmas.
#include "common.glsl"

layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Constants { vec4 area; vec2 axis; float sigma; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main()
{
    vec2 center = floor(uv * area.zw) + 0.5;
    vec4 sum = sample_area(source, area, center);
    float total = 1.0;
    // One filtered sample, placed between two texels, stands for both.
    for (float i = 1.0; i <= 3.0 * sigma; i += 2.0) {
        vec2 distances = vec2(i, i + 1.0);
        vec2 weights = exp(-0.5 * distances * distances / (sigma * sigma));
        float weight = weights.x + weights.y;
        vec2 offset = axis * (i + weights.y / weight);
        sum += weight * (sample_area(source, area, center + offset) +
                         sample_area(source, area, center - offset));
        total += 2.0 * weight;
    }
    result = sum / total;
}
