#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(push_constant) uniform Constants { vec4 color; };
layout(binding = 0, rgba8) uniform image2D image;
void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    imageStore(image, texel, imageLoad(image, texel) + color);
}
