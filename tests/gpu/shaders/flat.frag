#version 450
layout(push_constant) uniform Constants { vec4 color; vec4 where; };
layout(location = 0) out vec4 result;
void main()
{
    result = color;
}
