// Averages each texel with its two neighbours along one axis.
#version 450

layout(binding = 0) uniform sampler2D source;
layout(push_constant) uniform Axis {
    vec2 axis;
};
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
    vec2 step = axis / textureSize(source, 0);
    color = (texture(source, uv - step) + texture(source, uv) + texture(source, uv + step)) / 3;
}
