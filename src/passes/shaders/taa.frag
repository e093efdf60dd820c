#version 450
#extension GL_GOOGLE_include_directive : require
// Blends a frame into its history, which is reprojected, and then limited to the colours that the
// texel's neighbours have now.
#include "common.glsl"

layout(binding = 0) uniform sampler2D colors;
layout(binding = 1) uniform sampler2D depths;
layout(binding = 2) uniform sampler2D motions;
layout(binding = 3) uniform sampler2D history;
layout(push_constant) uniform Constants {
    mat4 reproject;
    vec4 color_area, depth_area, motion_area;
    float blend, far_depth;
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

vec4 to_ycocg(vec4 c)
{
    return vec4(0.25 * (c.r + c.b) + 0.5 * c.g, 0.5 * (c.r - c.b), 0.5 * c.g - 0.25 * (c.r + c.b), c.a);
}

vec4 from_ycocg(vec4 c)
{
    return vec4(c.x + c.y - c.z, c.x + c.z, c.x - c.y - c.z, c.a);
}

// The motion of the nearest neighbour, so that an edge moves with what is in front.
vec2 motion()
{
    ivec2 texel = ivec2(uv * depth_area.zw);
    vec3 nearest = vec3(texel, fetch_area(depths, depth_area, texel).r);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            float depth = fetch_area(depths, depth_area, texel + ivec2(x, y)).r;
            if (abs(depth - far_depth) > abs(nearest.z - far_depth))
                nearest = vec3(texel + ivec2(x, y), depth);
        }
    }
    vec2 now = (nearest.xy + 0.5) / depth_area.zw;
    if (motion_area.z > 0.0)
        return fetch_area(motions, motion_area, ivec2(now * motion_area.zw)).xy;
    vec4 then = reproject * vec4(now * 2.0 - 1.0, nearest.z, 1.0);
    return then.w > 0.0 ? now - (then.xy / then.w * 0.5 + 0.5) : vec2(2.0);
}

// Catmull-Rom from five filtered samples. Bilinear alone would blur a little more each frame.
vec4 sample_history(vec2 at)
{
    vec2 size = color_area.zw, center = floor(at * size - 0.5) + 0.5, f = at * size - center;
    vec2 before = f * (f * (1.0 - 0.5 * f) - 0.5), after = f * f * (0.5 * f - 0.5);
    vec2 inner = 1.0 - before - after;
    vec2 middle = (center + f * (0.5 + f * (2.0 - 1.5 * f)) / inner) / size;
    vec2 low = (center - 1.0) / size, high = (center + 2.0) / size;
    vec4 sum = inner.x * inner.y * textureLod(history, middle, 0.0) +
               before.x * inner.y * textureLod(history, vec2(low.x, middle.y), 0.0) +
               after.x * inner.y * textureLod(history, vec2(high.x, middle.y), 0.0) +
               inner.x * before.y * textureLod(history, vec2(middle.x, low.y), 0.0) +
               inner.x * after.y * textureLod(history, vec2(middle.x, high.y), 0.0);
    return sum / (inner.x + inner.y - inner.x * inner.y);
}

void main()
{
    ivec2 texel = ivec2(uv * color_area.zw);
    vec4 now, mean = vec4(0.0), squares = vec4(0.0), least = vec4(HALF_MAX), most = -least;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec4 c = to_ycocg(finite_light(fetch_area(colors, color_area, texel + ivec2(x, y))));
            if (x == 0 && y == 0)
                now = c;
            mean += c / 9.0;
            squares += c * c / 9.0;
            least = min(least, c);
            most = max(most, c);
        }
    }
    vec4 spread = 1.5 * sqrt(max(squares - mean * mean, 0.0));
    vec2 at = uv - motion();
    vec4 then = to_ycocg(sample_history(clamp(at, 0.0, 1.0)));
    then = clamp(clamp(then, mean - spread, mean + spread), least, most);

    // Weights against luma keep a bright sample from outshining the rest of its edge.
    float share = at == clamp(at, 0.0, 1.0) ? blend : 1.0;
    vec2 weights = vec2(share / (1.0 + now.x), (1.0 - share) / (1.0 + then.x));
    result = finite_light(from_ycocg((now * weights.x + then * weights.y) / (weights.x + weights.y)));
}
