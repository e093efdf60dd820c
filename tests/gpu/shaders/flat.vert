#version 450
// A triangle over the viewport, at one depth.
layout(push_constant) uniform Constants { vec4 color; vec4 where; };
void main()
{
    gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, where.z, 1);
}
