#version 450
layout(location = 1) in vec3 normal;
layout(location = 0) out vec4 result;
void main()
{
    result = vec4(normal, 1);
}
