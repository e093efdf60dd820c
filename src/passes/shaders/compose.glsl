// Exposure, a tone curve, and the encoding of the target.
#include "common.glsl"

layout(binding = 0) uniform sampler2D colors;
layout(push_constant) uniform Constants {
    vec4 area;
    float scale, levels;
    int curve; // an fg_tone_curve, or -1
    uint encodes, target_is_srgb;
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

vec3 aces(vec3 color)
{
    const mat3 to_aces = mat3(0.59719, 0.07600, 0.02840, 0.35458, 0.90834, 0.13383,
                              0.04823, 0.01566, 0.83777);
    const mat3 from_aces = mat3(1.60475, -0.10208, -0.00327, -0.53108, 1.10813, -0.07276,
                                -0.07367, -0.00605, 1.07602);
    vec3 c = to_aces * color;
    c = (c * (c + 0.0245786) - 0.000090537) / (c * (0.983729 * c + 0.432951) + 0.238081);
    return clamp(from_aces * c, 0.0, 1.0);
}

vec3 neutral(vec3 color)
{
    const float START = 0.76, ROOM = 1.0 - START;
    float least = min(min(color.r, color.g), min(color.b, 0.08));
    color -= least - 6.25 * least * least;
    float peak = max(color.r, max(color.g, color.b));
    if (peak < START)
        return color;
    float lowered = 1.0 - ROOM * ROOM / (peak + ROOM - START);
    return mix(vec3(lowered), color * lowered / peak, 1.0 / (0.15 * (peak - lowered) + 1.0));
}

vec3 encode(vec3 c)
{
    return mix(1.055 * pow(c, vec3(1.0 / 2.4)) - 0.055, 12.92 * c, lessThan(c, vec3(0.0031308)));
}

vec3 decode(vec3 c)
{
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThan(c, vec3(0.04045)));
}

void compose(float exposure)
{
    result = finite_light(sample_area(colors, area, uv * area.zw));
    vec3 color = min(result.rgb * scale * exposure, HALF_MAX);
    if (curve == 0)
        color = aces(color);
    else if (curve == 1)
        color = neutral(color);
    else if (curve == 2)
        color /= 1.0 + color;
    if (encodes != 0u) {
        // We round, as a GPU's own rounding may be biased. The noise stays inside one step, so that
        // black and white stay as they are.
        float noise = fract(dot(floor(gl_FragCoord.xy), vec2(0.75487767, 0.56984029)));
        color = floor(encode(min(color, 1.0)) * levels + mix(0.02, 0.98, noise)) / levels;
        color = clamp(color, 0.0, 1.0);
        if (target_is_srgb != 0u)
            color = decode(color);
    }
    result.rgb = color;
}
