// What every lit pass of a view shares. It mirrors `frame_constants` in view.c.
const float PI = 3.14159265;
const int MAX_CASCADES = 2;
const int MAX_LAMPS = 8;
const vec3 SUN_COLOR = vec3(9.5, 6.0, 3.2);

struct Lamp {
    vec4 position, color;
};

layout(binding = 1) uniform Frame {
    mat4 world_to_clip, clip_to_world;
    mat4 world_to_shadow[MAX_CASCADES];
    vec4 shadow_texels;
    vec3 eye;
    float number;
    vec3 sun;
    int cascades;
    Lamp lamps[MAX_LAMPS];
} frame;

vec3 world_position(vec2 uv, float depth)
{
    vec4 position = frame.clip_to_world * vec4(2 * uv - 1, depth, 1);
    return position.xyz / position.w;
}

// From 0 to 1, and different in each frame, so that anti-aliasing averages it away. This is Jorge
// Jimenez's interleaved gradient noise.
float dither(vec2 texel)
{
    texel += 5.588238 * mod(frame.number, 64);
    return fract(52.9829189 * fract(dot(texel, vec2(0.06711056, 0.00583715))));
}

// One of `count` points that fill the unit disc evenly.
vec2 spiral(int index, int count, float turn)
{
    float angle = turn + 2.39996 * index;
    return sqrt((index + 0.5) / count) * vec2(cos(angle), sin(angle));
}
