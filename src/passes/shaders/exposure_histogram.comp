#version 450
#extension GL_GOOGLE_include_directive : require
// Counts luminances. Each is shared between two bins, so the mean does not move in steps.
#include "common.glsl"
#include "exposure.glsl"

layout(local_size_x = 16, local_size_y = BINS / 16) in;
layout(binding = 0) uniform sampler2D colors;
layout(binding = 1, std430) buffer Histogram { uint bins[BINS]; };
layout(push_constant) uniform Constants { vec4 area; uvec2 samples; };

const uint WEIGHT = 64u;
shared uint counts[BINS];

void main()
{
    counts[gl_LocalInvocationIndex] = 0u;
    memoryBarrierShared();
    barrier();
    vec2 position = (vec2(gl_GlobalInvocationID.xy) + 0.5) / vec2(samples) * area.zw;
    float light = luminance(finite_light(sample_area(colors, area, position)).rgb);
    // Pure black is where nothing was drawn.
    if (all(lessThan(gl_GlobalInvocationID.xy, samples)) && light > 0.0) {
        float place = clamp((log2(light) - LOWEST_STOP) / STOPS_PER_BIN, 0.0, float(BINS) - 1.001);
        uint upper = uint(round(fract(place) * float(WEIGHT)));
        atomicAdd(counts[int(place)], WEIGHT - upper);
        atomicAdd(counts[int(place) + 1], upper);
    }
    memoryBarrierShared();
    barrier();
    if (counts[gl_LocalInvocationIndex] != 0u)
        atomicAdd(bins[gl_LocalInvocationIndex], counts[gl_LocalInvocationIndex]);
}
