#version 450
#extension GL_GOOGLE_include_directive : require
// Halves an image with five overlapping boxes (Jimenez, 2014).
#include "common.glsl"

layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Constants { vec4 area; float is_first, threshold; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

vec3 tap(float x, float y)
{
    return finite_light(sample_area(source, area, uv * area.zw + vec2(x, y))).rgb;
}

// A weighted box, with its weight. In the first level bright boxes count for less, so that a
// single sparkling texel does not flicker through the whole pyramid.
vec4 box(float weight, vec3 a, vec3 b, vec3 c, vec3 d)
{
    vec3 mean = 0.25 * (a + b + c + d);
    return vec4(mean, 1.0) * weight / (1.0 + is_first * luminance(mean));
}

// What is above the threshold, with a soft knee around it.
vec3 bright_part(vec3 color)
{
    float peak = max(color.r, max(color.g, color.b));
    float knee = clamp(peak - 0.5 * threshold, 0.0, threshold);
    return color * max(0.5 * knee * knee / threshold, peak - threshold) / max(peak, 1e-6);
}

void main()
{
    vec3 center = tap(0, 0), left = tap(-2, 0), right = tap(2, 0), up = tap(0, -2), down = tap(0, 2);
    vec4 sum = box(0.5, tap(-1, -1), tap(1, -1), tap(-1, 1), tap(1, 1)) +
               box(0.125, center, left, up, tap(-2, -2)) +
               box(0.125, center, right, up, tap(2, -2)) +
               box(0.125, center, left, down, tap(-2, 2)) +
               box(0.125, center, right, down, tap(2, 2));
    vec3 color = sum.rgb / sum.a;
    result = vec4(is_first * threshold > 0.0 ? bright_part(color) : color, 1.0);
}
