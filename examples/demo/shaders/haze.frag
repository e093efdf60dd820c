// Sunlight scattered by the air, with the shafts that shadows cut into it.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "shadow.glsl"

layout(binding = 4) uniform sampler2D depths;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 light;

const int STEPS = 6;
const float DENSITY = 0.0035; // for each metre
const float FORWARD = 0.6;   // of Henyey and Greenstein's phase function

void main()
{
    vec3 ray = world_position(uv, max(texture(depths, uv).r, 1e-3)) - frame.eye;
    float reach = min(length(ray), 16);
    ray = normalize(ray);
    float offset = dither(gl_FragCoord.xy);
    float lit = 0;
    for (int i = 0; i < STEPS; i++)
        lit += sunlight_at(find_cascade(frame.eye + ray * reach * (i + offset) / STEPS, vec3(0)));
    float phase = (1 - FORWARD * FORWARD) / (4 * PI) /
                  pow(1 + FORWARD * FORWARD - 2 * FORWARD * dot(ray, frame.sun), 1.5);
    float scattered = 1 - exp(-DENSITY * reach);
    light = scattered * vec4(SUN_COLOR * phase * lit / STEPS + vec3(0.1, 0.14, 0.22), 1);
}
