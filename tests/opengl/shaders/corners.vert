#version 450
// Vertices 3 to 5 cover the viewport at depth 0.25, counter-clockwise with the first row on top.

layout(location = 0) out vec4 paint; // flat only in the fragment shader

void main()
{
    int corner = max(gl_VertexIndex - 3, 0);
    gl_Position = vec4((corner & 2) * 2 - 1, (corner & 1) * 4 - 1, 0.25, 1.0);
    paint = vec4(0.0, 1.0, 0.0, 1.0);
}
