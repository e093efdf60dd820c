#version 450
// Whether a cube shadow map lights a point, given from the light.
layout(binding = 0) uniform samplerCubeShadow map;
layout(push_constant) uniform Constants { vec4 point; vec2 cube_depth; };
layout(location = 0) out vec4 result;
void main()
{
    vec3 size = abs(point.xyz);
    float depth = cube_depth.x + cube_depth.y / max(size.x, max(size.y, size.z));
    result = vec4(texture(map, vec4(point.xyz, depth)));
}
