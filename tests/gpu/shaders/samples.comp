#version 450
// Copies one sample of each texel in the first row.
layout(local_size_x = 16) in;
layout(binding = 0) uniform sampler2DMS source;
layout(binding = 1) writeonly buffer Target { float target[]; };
void main()
{
    uint x = gl_GlobalInvocationID.x;
    target[x] = texelFetch(source, ivec2(x, 0), int(x % 4)).r;
}
