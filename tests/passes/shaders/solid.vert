#version 450
layout(push_constant) uniform Constants { mat4 world_to_clip; vec4 color; };
layout(location = 0) in vec3 position;
invariant gl_Position;
void main()
{
    gl_Position = world_to_clip * vec4(position, 1);
}
