// An area is the part of a texture that one camera has: its corner and size, in texels.

const float HALF_MAX = 65504.0;

// Filters at a position in the area's own texels, and never reads past its edge.
vec4 sample_area(sampler2D image, vec4 area, vec2 position)
{
    vec2 inside = area.xy + clamp(position, vec2(0.5), area.zw - 0.5);
    return textureLod(image, inside / vec2(textureSize(image, 0)), 0.0);
}

vec4 fetch_area(sampler2D image, vec4 area, ivec2 texel)
{
    return texelFetch(image, ivec2(area.xy) + clamp(texel, ivec2(0), ivec2(area.zw) - 1), 0);
}

float luminance(vec3 color)
{
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// One bad texel must not spread through a pyramid or a history.
vec4 finite_light(vec4 color)
{
    return mix(clamp(color, 0.0, HALF_MAX), vec4(0.0), isnan(color));
}
