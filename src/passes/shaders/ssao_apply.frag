#version 450
// Averages one period of the occlusion's noise, without crossing edges in depth.

layout(binding = 0) uniform usampler2D noisy;
layout(push_constant) uniform Constants { float radius, intensity; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main()
{
    ivec2 size = textureSize(noisy, 0), texel = ivec2(uv * vec2(size));
    float own = unpackHalf2x16(texelFetch(noisy, texel, 0).r).y;
    float tolerance = 0.5 * radius + 0.02 * own;
    vec2 sum = vec2(0.0);
    for (int y = -2; y <= 2; y++) {
        for (int x = -2; x <= 2; x++) {
            ivec2 at = clamp(texel + ivec2(x, y), ivec2(0), size - 1);
            vec2 other = unpackHalf2x16(texelFetch(noisy, at, 0).r);
            float weight = (abs(x) == 2 ? 0.5 : 1.0) * (abs(y) == 2 ? 0.5 : 1.0) *
                           clamp(2.0 - 2.0 * abs(other.y - own) / tolerance, 0.0, 1.0);
            sum += weight * vec2(other.x, 1.0);
        }
    }
    result = vec4(vec3(pow(max(sum.x / sum.y, 1e-6), intensity)), 1.0);
}
