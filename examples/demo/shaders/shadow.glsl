layout(binding = 2) uniform sampler2DArrayShadow shadow_map;

// Where a point lies in the finest cascade that holds it: uv, layer and depth. The layer is
// negative if none does. `lift` moves the point, in texels of that cascade.
vec4 find_cascade(vec3 position, vec3 lift)
{
    vec4 found = vec4(0, 0, -1, 0);
    for (int i = MAX_CASCADES - 1; i >= 0; i--) {
        vec3 clip = (frame.world_to_shadow[i] * vec4(position + lift * frame.shadow_texels[i], 1)).xyz;
        if (i < frame.cascades && all(lessThan(abs(vec3(clip.xy, 2 * clip.z - 1)), vec3(0.99))))
            found = vec4(0.5 * clip.xy + 0.5, i, clip.z);
    }
    return found;
}

float sunlight_at(vec4 place)
{
    return place.z < 0 ? 1 : texture(shadow_map, place);
}

float soft_sunlight(vec3 position, vec3 normal)
{
    const int TAPS = 4;
    vec4 place = find_cascade(position, 2.5 * normal);
    float radius = 2.0 / textureSize(shadow_map, 0).x;
    float turn = 2 * PI * dither(gl_FragCoord.xy);
    float sum = 0;
    for (int i = 0; i < TAPS; i++)
        sum += sunlight_at(place + vec4(radius * spiral(i, TAPS, turn), 0, 0));
    return sum / TAPS;
}
