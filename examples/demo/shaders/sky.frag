// All that is far away: an evening sky, clouds, mountains, and the lake that mirrors them.
#version 450
#extension GL_GOOGLE_include_directive : require
#include "frame.glsl"

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 light;

// Integers, so that every GPU draws the same clouds.
float hash(ivec2 cell)
{
    uint bits = uint(cell.x) * 0x9e3779b1u + uint(cell.y) * 0x85ebca77u;
    bits = (bits ^ (bits >> 15)) * 0x2c1b3c6du;
    return float((bits ^ (bits >> 13)) * 0x297a2d39u >> 8) / 16777216;
}

float noise(vec2 point)
{
    ivec2 cell = ivec2(floor(point));
    vec2 part = smoothstep(0, 1, fract(point));
    return mix(mix(hash(cell), hash(cell + ivec2(1, 0)), part.x),
               mix(hash(cell + ivec2(0, 1)), hash(cell + 1), part.x), part.y);
}

float fractal(vec2 point)
{
    float sum = 0;
    for (float weight = 0.5; weight > 0.02; weight /= 2) {
        sum += weight * noise(point);
        point = mat2(1.7, 1.2, -1.2, 1.7) * point + 7;
    }
    return sum;
}

vec3 clear_sky(vec3 ray)
{
    float sunward = 0.5 + 0.5 * dot(ray, frame.sun);
    vec3 horizon = mix(vec3(0.42, 0.33, 0.42), vec3(1.5, 0.46, 0.1), pow(sunward, 7));
    vec3 above = mix(vec3(0.05, 0.13, 0.36), vec3(0.08, 0.19, 0.42), sunward * sunward);
    vec3 glow = SUN_COLOR * (0.02 * pow(sunward, 60) + 0.15 * pow(sunward, 900));
    return mix(above, horizon, exp(-7.5 * ray.y)) + glow;
}

vec3 sky(vec3 ray)
{
    float sunward = 0.5 + 0.5 * dot(ray, frame.sun);
    vec3 color = clear_sky(ray) + 12 * SUN_COLOR * smoothstep(0.99992, 0.99995, sunward);

    float cloud = fractal(ray.xz / (ray.y + 0.12) * vec2(0.9, 1.6) + 3);
    vec3 edge = mix(vec3(0.75, 0.48, 0.45), vec3(2.2, 1.1, 0.5), pow(sunward, 8));
    vec3 cloud_color = mix(edge, vec3(0.24, 0.19, 0.27), smoothstep(0.52, 0.8, cloud));
    color = mix(color, cloud_color, 0.85 * smoothstep(0.42, 0.64, cloud) * smoothstep(0, 0.15, ray.y));

    vec3 mist = clear_sky(vec3(ray.x, 0.04, ray.z));
    for (int range = 0; range < 3; range++) {
        float ridge = fractal(ray.xz * (5 - range) + 11 * range);
        float height = ridge * ridge * (0.24 - 0.05 * range) - 0.008 * range;
        float clear = (0.55 + 0.19 * range) * mix(0.9, 1, smoothstep(0, 0.03, ray.y));
        if (ray.y < height)
            color = mix(mist, vec3(0.035, 0.05, 0.1), clear);
    }
    return color;
}

void main()
{
    vec3 ray = normalize(world_position(uv, 1e-3) - frame.eye);
    float mirrored = 1;
    if (ray.y < 0) {
        vec2 water = ray.xz * (frame.eye.y + 0.4) / (0.002 - ray.y);
        vec2 ripple = vec2(noise(water * 1.3), noise(water.yx * 2.1 + 9)) - 0.5;
        ray = reflect(ray, normalize(vec3(ripple * min(-0.5 * ray.y, 0.06), 1).xzy));
        mirrored = 0.05 + 0.85 * pow(1 - abs(ray.y), 4);
    }
    light = vec4(mix(vec3(0.01, 0.04, 0.06), sky(vec3(ray.x, abs(ray.y), ray.z)), mirrored), 1);
}
