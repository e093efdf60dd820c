#version 450
// Loads and stores through one image, which ES allows only for a single 32-bit channel.

layout(binding = 0, rgba8) uniform image2D image;

void main()
{
    imageStore(image, ivec2(0), imageLoad(image, ivec2(1)));
}
