#version 450
layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Constants { float factor; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;
void main()
{
    result = factor * texture(source, uv);
}
