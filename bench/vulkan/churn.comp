#version 450
#extension GL_EXT_buffer_reference : require
// Arithmetic on a grid of 256 by 256 values.
layout(local_size_x = 8, local_size_y = 8) in;
layout(buffer_reference) buffer Grid { vec4 values[]; };
layout(push_constant) uniform Constants { Grid source; Grid target; uint rounds; };
void main()
{
    uint index = gl_GlobalInvocationID.y * 256 + gl_GlobalInvocationID.x;
    vec4 value = source.values[index];
    for (uint i = 0; i < rounds; i++)
        value = fract(value * 1.7 + value.yzwx + 0.1);
    target.values[index] = value;
}
