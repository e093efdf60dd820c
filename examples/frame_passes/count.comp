// Counts the threads that run.
#version 450

layout(local_size_x = 64) in;
layout(binding = 0) buffer Counter {
    uint count;
};

void main()
{
    atomicAdd(count, 1);
}
