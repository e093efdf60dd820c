#version 450
// A triangle over the viewport, or with a size of 0 over nothing.
layout(push_constant) uniform Constants { vec4 size; };
void main()
{
    gl_Position = vec4((vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1) * size.x, 0, 1);
}
