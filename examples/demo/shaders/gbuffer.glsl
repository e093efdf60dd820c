// The surface that gbuffer.frag left at this fragment.
layout(binding = 4) uniform sampler2D depths;
layout(binding = 5) uniform sampler2D colors;
layout(binding = 6) uniform sampler2D normals;
layout(binding = 7) uniform sampler2D occlusions;

Surface read_gbuffer(vec2 uv)
{
    ivec2 texel = ivec2(gl_FragCoord.xy);
    vec4 color = texelFetch(colors, texel, 0);
    vec4 normal = texelFetch(normals, texel, 0);
    return Surface(world_position(uv, texelFetch(depths, texel, 0).r), normalize(normal.xyz),
                   color.rgb, normal.w, color.a, texelFetch(occlusions, texel, 0).r);
}
