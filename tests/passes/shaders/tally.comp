#version 450
// Each thread adds `amount` to one word.
layout(local_size_x = 4, local_size_y = 2) in;
layout(binding = 3, std430) buffer Tally { uint words[]; };
layout(push_constant) uniform Constants { uint word, amount; };
void main()
{
    atomicAdd(words[word], amount);
}
