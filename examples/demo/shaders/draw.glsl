// What each draw of a mesh is told. It mirrors `draw_constants` in meshes.c.
layout(push_constant) uniform Draw {
    mat4 world_to_clip;
    vec4 color;
    vec3 emission;
    float roughness;
    float metalness;
    float cutoff;
    float bumpiness;
} draw;
