#version 450
layout(local_size_x = 4, local_size_y = 4) in;
layout(binding = 0, rgba32f) uniform writeonly image2D target;
layout(binding = 1, std140) uniform Slopes { vec2 slopes; };
void main()
{
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(texel, imageSize(target))))
        imageStore(target, texel, vec4(vec2(texel) * slopes, 0, 1));
}
