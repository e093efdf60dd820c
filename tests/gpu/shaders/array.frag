#version 450
layout(push_constant) uniform Constants { vec4 color; vec4 where; };
layout(binding = 0) uniform sampler2DArray source;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
void main()
{
    result = texture(source, vec3(uv, where.z)) + color;
}
