#version 450
layout(push_constant) uniform Constants { mat4 world_to_clip; vec4 color; };
layout(location = 0) out vec4 result;
void main()
{
    result = color;
}
