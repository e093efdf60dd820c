#version 450
#extension GL_GOOGLE_include_directive : require
// Ground-truth ambient occlusion (Jimenez and others, 2016): in a few slices through each texel,
// finds the horizon on both sides and integrates the cosine-weighted sky between them.
#include "common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D depths;
layout(binding = 1, r32ui) uniform writeonly uimage2D noisy; // visibility and distance, as halves
layout(push_constant) uniform Constants {
    mat4 clip_to_view;
    vec4 area;
    float radius, focal_length, far_depth;
};

const int SLICES = 3, STEPS = 4;
const float PI = 3.14159265;

// In view space, with the reciprocal of clip-space w.
vec4 unproject(vec2 position, float depth)
{
    vec4 point = clip_to_view * vec4(position / area.zw * 2.0 - 1.0, depth, 1.0);
    float w = max(point.w, 1e-12); // the far plane may be at infinity
    return vec4(point.xyz / w, w);
}

vec3 point_at(ivec2 texel)
{
    texel = clamp(texel, ivec2(0), ivec2(area.zw) - 1);
    return unproject(vec2(texel) + 0.5, fetch_area(depths, area, texel).r).xyz;
}

// Towards whichever neighbour continues the surface best, so that edges do not bend the normal.
vec3 tangent_at(ivec2 texel, ivec2 axis, float depth, vec3 point)
{
    vec2 errors;
    for (int i = 0; i < 2; i++) {
        ivec2 stride = axis * (2 * i - 1), next = texel + stride;
        bool inside = all(greaterThanEqual(next, ivec2(0))) && all(lessThan(next, ivec2(area.zw)));
        float continued =
            2.0 * fetch_area(depths, area, next).r - fetch_area(depths, area, next + stride).r;
        errors[i] = inside ? abs(continued - depth) : 2.0;
    }
    return point_at(errors.x < errors.y ? texel - axis : texel + axis) - point;
}

// The cosine of the highest horizon along `reach`, from the direction of the viewer.
float horizon(vec2 center, vec2 reach, float noise, vec3 point, vec3 normal, vec3 view, float open)
{
    float highest = open;
    for (int i = 0; i < STEPS; i++) {
        float along = (float(i) + noise) / float(STEPS);
        vec2 offset = reach * along * along + 1.2 * normalize(reach);
        vec3 ray = point_at(ivec2(floor(center + offset))) - point;
        float gap = max(length(ray), 1e-9);
        // What is far away fades out, and so does the texel's own plane.
        float weight = clamp(2.5 - 2.5 * gap / radius, 0.0, 1.0) *
                       smoothstep(0.03, 0.12, dot(ray, normal) / gap);
        highest = max(highest, mix(open, dot(ray, view) / gap, weight));
    }
    return clamp(highest, -1.0, 1.0);
}

vec2 visibility(ivec2 texel, float depth, vec2 noise)
{
    vec2 center = vec2(texel) + 0.5;
    vec4 point = unproject(center, depth);
    vec3 view = unproject(center, 1.0 - far_depth).xyz - unproject(center, 0.5).xyz;
    view = normalize(view);
    vec3 normal = cross(tangent_at(texel, ivec2(1, 0), depth, point.xyz),
                        tangent_at(texel, ivec2(0, 1), depth, point.xyz));
    normal = dot(normal, normal) > 0.0 ? normalize(faceforward(normal, -view, normal)) : view;
    float reach = clamp(radius * focal_length * point.w, 1.0, 0.5 * max(area.z, area.w));

    float seen = 0.0, unoccluded = 0.0;
    for (int slice = 0; slice < SLICES; slice++) {
        float turn = (float(slice) + noise.x) * PI / float(SLICES);
        vec2 direction = vec2(cos(turn), sin(turn));
        vec3 across = unproject(center + reach * direction, depth).xyz - point.xyz;
        across = normalize(across - view * dot(across, view));
        vec2 in_slice = vec2(dot(normal, across), max(dot(normal, view), 1e-4));
        float tilt = atan(in_slice.x, in_slice.y), weight = length(in_slice);
        for (float side = -1.0; side <= 1.0; side += 2.0) {
            float angle = side * acos(horizon(center, side * reach * direction, noise.y, point.xyz,
                                              normal, view, -side * sin(tilt)));
            seen += weight * 0.25 * (cos(tilt) + 2.0 * angle * sin(tilt) - cos(2.0 * angle - tilt));
        }
        unoccluded += weight * (cos(tilt) + tilt * sin(tilt));
    }
    return vec2(clamp(seen / unoccluded, 0.0, 1.0), min(abs(point.z), HALF_MAX));
}

void main()
{
    ivec2 id = ivec2(gl_GlobalInvocationID.xy), size = imageSize(noisy);
    if (any(greaterThanEqual(id, size)))
        return;
    ivec2 texel = ivec2((vec2(id) + 0.5) / vec2(size) * area.zw);
    float depth = fetch_area(depths, area, texel).r;
    // Each 4 x 4 block has sixteen turns and offsets, which the blur then averages.
    int cell = (id.x & 3) + 4 * (id.y & 3);
    vec2 noise = (vec2(cell * 5 & 15, (4 * (id.x & 3) + (id.y & 3)) * 7 & 15) + 0.5) / 16.0;
    vec2 value = depth == far_depth ? vec2(1.0, HALF_MAX) : visibility(texel, depth, noise);
    imageStore(noisy, id, uvec4(packHalf2x16(value)));
}
