// Depth of field: what lies behind the exhibit blurs.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(binding = 0) uniform sampler2D picture;
layout(binding = 4) uniform sampler2D depths;
layout(push_constant) uniform Lens {
    float sharp_depth;
    float blur; // the radius at infinity, in heights of the picture
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 light;

const int TAPS = 12;

float radius_at(vec2 place)
{
    return blur * max(1 - textureLod(depths, place, 0).r / sharp_depth, 0);
}

void main()
{
    vec2 size = textureSize(picture, 0);
    float radius = radius_at(uv);
    float turn = 2 * PI * dither(gl_FragCoord.xy);
    vec4 sum = vec4(textureLod(picture, uv, 0).rgb, 1);
    for (int i = 0; i < TAPS; i++) {
        vec2 place = uv + radius * size.y / size * spiral(i, TAPS, turn);
        if (radius_at(place) > 0.3 * radius) // sharp things do not bleed into their background
            sum += vec4(textureLod(picture, place, 0).rgb, 1);
    }
    light = sum / sum.a;
}
