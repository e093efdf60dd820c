#version 450
// The vertices' paint where the depth is theirs, and else the texture.

layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 target;
layout(binding = 5) uniform sampler2D other;

void main()
{
    target = abs(gl_FragCoord.z - 0.25) < 0.001 ? color : texture(other, vec2(0.5));
}
