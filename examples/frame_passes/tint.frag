// Multiplies the picture by a colour.
#version 450

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Settings {
    vec4 tint;
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    color = tint * texture(picture, uv);
}
