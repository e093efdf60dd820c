// Where a mirrored ray meets something on the screen, that takes the environment's place.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"
#include "surface.glsl"
#include "environment.glsl"
#include "gbuffer.glsl"

layout(binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 light;

const int STEPS = 20;
const float REACH = 9;

// How far a point lies behind what the screen shows there. Depth is the near plane over distance.
float behind(vec4 clip)
{
    float depth = textureLod(depths, 0.5 * clip.xy / clip.w + 0.5, 0).r;
    return clip.w - clip.z / max(depth, 1e-6);
}

// The place on the screen that the ray meets, and how far that can be trusted.
vec3 trace(vec3 from, vec3 ray)
{
    vec4 start = frame.world_to_clip * vec4(from, 1);
    vec4 along = frame.world_to_clip * vec4(ray, 0);
    float reach = min(REACH, 0.9 * start.w / max(-along.w, 1e-3));
    float offset = dither(gl_FragCoord.xy);
    float before = 0, after = 0;
    bool met = false;
    for (int i = 0; i < STEPS && !met; i++) {
        float part = (i + offset) / STEPS;
        before = after;
        after = reach * part * part;
        float gap = behind(start + after * along);
        met = gap > 0 && gap < 0.15 + 1.5 * (after - before);
    }
    for (int i = 0; i < 4; i++) {
        float middle = (before + after) / 2;
        if (behind(start + middle * along) > 0)
            after = middle;
        else
            before = middle;
    }
    vec4 clip = start + after * along;
    vec2 place = 0.5 * clip.xy / clip.w + 0.5;
    vec2 inside = smoothstep(0, 0.04, min(place, 1 - place));
    float faces_ray = step(dot(textureLod(normals, place, 0).xyz, ray), 0.2);
    return vec3(place, met ? inside.x * inside.y * faces_ray : 0);
}

void main()
{
    light = texelFetch(picture, ivec2(gl_FragCoord.xy), 0);
    if (texelFetch(depths, ivec2(gl_FragCoord.xy), 0).r == 0)
        return;
    Surface surface = read_gbuffer(uv);
    float polish = 1 - smoothstep(0.25, 0.45, surface.roughness);
    if (polish == 0)
        return;
    vec3 to_eye = normalize(frame.eye - surface.position);
    vec3 hit = trace(surface.position + 0.02 * surface.normal, reflect(-to_eye, surface.normal));
    vec3 change = min(textureLod(picture, hit.xy, 0).rgb, 12) - mirrored_light(surface, to_eye);
    light.rgb = max(light.rgb + polish * hit.z * reflectance(surface, to_eye) * change, 0);
}
