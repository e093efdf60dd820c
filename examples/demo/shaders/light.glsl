// Physically based shading: Lambert and GGX, under the sun, the lamps and the environment.
#include "environment.glsl"
#include "shadow.glsl"

vec3 highlight(Surface surface, vec3 to_eye, vec3 to_light)
{
    vec3 halfway = normalize(to_eye + to_light);
    float lit = max(dot(surface.normal, to_light), 0);
    float facing = max(dot(surface.normal, to_eye), 1e-3);
    float aligned = max(dot(surface.normal, halfway), 0);
    float width = surface.roughness * surface.roughness + 0.01; // lights have a size
    float peak = width / (aligned * aligned * (width * width - 1) + 1);
    float visible = 0.5 / mix(2 * lit * facing, lit + facing, width);
    float grazing = pow(clamp(1 - dot(to_eye, halfway), 1e-4, 1), 5);
    return mix(head_on_reflectance(surface), vec3(1), grazing) * peak * peak * visible * lit / PI;
}

// Glass scales the diffuse light by its `opacity`, but mirrors in full.
vec3 shade(Surface surface, float opacity)
{
    vec3 to_eye = normalize(frame.eye - surface.position);
    vec3 diffuse = surface.color * (1 - surface.metalness) * opacity;

    vec3 light = diffuse * surface.occlusion * environment_toward(surface.normal, ROUGHEST_MIP + 1);
    light += reflectance(surface, to_eye) * mirrored_light(surface, to_eye);
    light += SUN_COLOR * soft_sunlight(surface.position, surface.normal) *
             (diffuse / PI * max(dot(surface.normal, frame.sun), 0) +
              highlight(surface, to_eye, frame.sun));
    for (int i = 0; i < MAX_LAMPS; i++) {
        vec3 to_lamp = frame.lamps[i].position.xyz - surface.position;
        float square = dot(to_lamp, to_lamp) + 0.05;
        light += frame.lamps[i].color.rgb * diffuse * surface.occlusion *
                 max(dot(surface.normal, to_lamp), 0) / (square * sqrt(square));
    }
    return min(light, 60);
}
