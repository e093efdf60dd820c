// The surface of the mesh that is being drawn.
#include "draw.glsl"

layout(location = 0) in vec2 uv;
layout(location = 1) in vec3 position;
layout(location = 2) in vec3 normal;

layout(binding = 4) uniform sampler2D color_map;
layout(binding = 5) uniform sampler2D normal_map;
layout(binding = 6) uniform sampler2D surface_map;
layout(binding = 7) uniform sampler2D occlusion_map;
layout(binding = 8) uniform sampler2D emission_map;

// Tangents come from derivatives, so meshes need none.
vec3 bumped_normal()
{
    vec3 n = normalize(normal);
    vec2 uv_x = dFdx(uv), uv_y = dFdy(uv);
    float turn = sign(uv_x.x * uv_y.y - uv_x.y * uv_y.x);
    vec3 along_u = turn * (uv_y.y * dFdx(position) - uv_x.y * dFdy(position));
    vec3 along_v = turn * (uv_x.x * dFdy(position) - uv_y.x * dFdx(position));
    along_u -= n * dot(n, along_u);
    along_v -= n * dot(n, along_v);
    along_u /= max(length(along_u), 1e-18);
    along_v /= max(length(along_v), 1e-18);
    vec3 bump = mix(vec3(0, 0, 1), 2 * texture(normal_map, uv).xyz - 1, draw.bumpiness);
    n = normalize(bump.x * along_u - bump.y * along_v + max(bump.z, 0.01) * n);
    return gl_FrontFacing ? n : -n;
}

Surface read_material(out float alpha, out vec3 emission)
{
    vec4 color = draw.color * texture(color_map, uv);
    vec2 finish = vec2(draw.roughness, draw.metalness) * texture(surface_map, uv).gb;
    alpha = color.a;
    emission = draw.emission * texture(emission_map, uv).rgb;
    return Surface(position, bumped_normal(), color.rgb, clamp(finish.x, 0.06, 1), finish.y,
                   texture(occlusion_map, uv).r);
}
