#version 450
layout(set = 1, binding = 0) uniform sampler2D stray;
layout(location = 0) out vec4 result;
void main()
{
    result = texelFetch(stray, ivec2(0), 0);
}
