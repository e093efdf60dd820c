// Light from all around, as environment.c captured it. Mip i is blurred for a roughness of
// i / ROUGHEST_MIP, and the mip after those for diffuse light.
layout(binding = 3) uniform samplerCube environment;

const float ROUGHEST_MIP = 4;
const vec3 PROBE = vec3(0, 1.5, 0);
const float ARCADE_RADIUS = 8;

vec3 environment_toward(vec3 direction, float mip)
{
    return textureLod(environment, direction * vec3(1, 1, -1), mip).rgb; // cubes are left-handed
}

// The ray is followed to the arcade, so that reflections line up with what stands there.
vec3 mirrored_light(Surface surface, vec3 to_eye)
{
    vec3 ray = reflect(-to_eye, surface.normal);
    vec3 start = surface.position - PROBE;
    float along = dot(start, ray);
    float inside = max(ARCADE_RADIUS * ARCADE_RADIUS - dot(start, start), 1);
    vec3 hit = start + ray * (sqrt(along * along + inside) - along);
    return surface.occlusion * environment_toward(hit, ROUGHEST_MIP * surface.roughness);
}

vec3 head_on_reflectance(Surface surface)
{
    return mix(vec3(0.04), surface.color, surface.metalness);
}

// The share of its surroundings that a surface mirrors: Brian Karis's fit for mobile GPUs.
vec3 reflectance(Surface surface, vec3 to_eye)
{
    vec4 fit = surface.roughness * vec4(-1, -0.0275, -0.572, 0.022) + vec4(1, 0.0425, 1.04, -0.04);
    float facing = max(dot(surface.normal, to_eye), 0);
    float edge = min(fit.x * fit.x, exp2(-9.28 * facing)) * fit.x + fit.y;
    return head_on_reflectance(surface) * (fit.z - 1.04 * edge) + fit.w + 1.04 * edge;
}
