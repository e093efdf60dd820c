struct Surface {
    vec3 position, normal;
    vec3 color;
    float roughness, metalness, occlusion;
};
