#version 450
// Loads and stores through one image, which ES has no plain way to do for this format.

layout(binding = 0, rgba8) restrict uniform image2D image;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID);
    imageStore(image, at, imageLoad(image, at).brga);
    imageStore(image, at, imageLoad(image, at).brga);
}
