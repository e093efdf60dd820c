// A triangle that is far brighter than white, and turns with the instance number.
#version 450

layout(location = 0) out vec3 light;

void main()
{
    float angle = 0.02 * gl_InstanceIndex + radians(120) * gl_VertexIndex;
    light = vec3(0.5);
    light[gl_VertexIndex] = 12;
    gl_Position = vec4(0.5 * sin(angle), -0.5 * cos(angle), 0, 1);
}
