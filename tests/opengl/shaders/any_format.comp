#version 450
// Stores to an image whose format it does not name.

layout(binding = 3) writeonly uniform image2D target;

void main()
{
    imageStore(target, ivec2(gl_GlobalInvocationID), vec4(1.0, 0.0, 0.0, 1.0));
}
