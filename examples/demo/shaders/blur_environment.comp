// Makes one mip of the environment, by averaging the captured cube over a lobe.
#version 450

layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform samplerCube captured;
layout(binding = 1, rgba16f) uniform writeonly imageCube blurred;
layout(push_constant) uniform Lobe {
    float roughness; // above 1 for diffuse light
};

const float PI = 3.14159265;

vec3 direction_of(ivec3 texel, int size)
{
    vec2 p = 2 * (vec2(texel.xy) + 0.5) / size - 1;
    float side = texel.z % 2 == 0 ? 1 : -1;
    return normalize(texel.z < 2   ? vec3(side, -p.y, -side * p.x)
                     : texel.z < 4 ? vec3(p.x, side, side * p.y)
                                   : vec3(side * p.x, -p.y, side));
}

void main()
{
    ivec3 texel = ivec3(gl_GlobalInvocationID);
    int size = imageSize(blurred).x;
    if (texel.x >= size || texel.y >= size)
        return;
    vec3 normal = direction_of(texel, size);
    vec3 across = normalize(cross(normal, abs(normal.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    mat3 basis = mat3(across, cross(normal, across), normal);

    // GGX at its widest is a cosine lobe. Samples come from the mip whose texels fill their gaps.
    float width = min(roughness * roughness, 1);
    int samples = 1 + int(128 * roughness);
    float mip = log2(max(2 * width * textureSize(captured, 0).x * inversesqrt(samples), 1));
    vec4 sum = vec4(0);
    for (int i = 0; i < samples; i++) {
        float part = (i + 0.5) / samples;
        float cosine = sqrt((1 - part) / (1 + (width * width - 1) * part));
        float sine = sqrt(max(1 - cosine * cosine, 0));
        vec3 ray = basis * vec3(sine * cos(2.39996 * i), sine * sin(2.39996 * i), cosine);
        float weight = 1;
        if (roughness <= 1) {
            ray = reflect(-normal, ray);
            weight = max(dot(ray, normal), 0);
        }
        sum += weight * vec4(min(textureLod(captured, ray, mip).rgb, 10), 1); // not the sun's disc
    }
    imageStore(blurred, texel, sum / sum.a);
}
