#version 450
#extension GL_GOOGLE_include_directive : require
// Moves the exposure towards the one that suits the middle eight tenths of the histogram.
#include "exposure.glsl"

layout(local_size_x = 1) in;
layout(binding = 0, std430) readonly buffer Histogram { uint bins[BINS]; };
layout(binding = 1, std430) buffer Exposure { float stops; uint adapted; };
layout(push_constant) uniform Constants { float key_stop, limit, rate; };

void main()
{
    float total = 0.0;
    for (int i = 0; i < BINS; i++)
        total += float(bins[i]);
    if (total == 0.0)
        return;
    float below = 0.0, sum = 0.0;
    for (int i = 0; i < BINS; i++) {
        vec2 span = clamp(vec2(below, below + float(bins[i])) / total, 0.1, 0.9);
        sum += (span.y - span.x) * (LOWEST_STOP + float(i) * STOPS_PER_BIN);
        below += float(bins[i]);
    }
    float wanted = clamp(key_stop - sum / 0.8, -limit, limit);
    stops = adapted != 0u ? mix(stops, wanted, rate) : wanted;
    adapted = 1u;
}
