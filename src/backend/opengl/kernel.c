/* Compute shaders for the pixel transfers that a context has no call for. */
#include "backend/opengl/backend.h"

enum {
    GROUP_SIZE = 64
};

/* A thread writes one word. Both kernels take their numbers in `given`. */
static const char common[] =
    "precision highp float;\n"
    "precision highp int;\n"
    "layout(local_size_x = 64) in;\n"
    "layout(location = 0) uniform uvec4 given[3];\n"
    "layout(std430, binding = 0) writeonly buffer Target { uint target[]; };\n"
    "uint word_at(uint index);\n"
    "void main() {\n"
    "    uint index = gl_GlobalInvocationID.x;\n"
    "    if (index < given[0].x)\n"
    "        target[index] = word_at(index);\n"
    "}\n";

/* The cases are those of fgi_gl_unpacking. */
static const char unpack[] =
    "layout(std430, binding = 1) readonly buffer Source { uint source[]; };\n"
    "uint byte_at(uint i) { return source[i / 4u] >> i % 4u * 8u & 255u; }\n"
    "uint word_at(uint i) {\n"
    "    switch (given[0].y) {\n"
    "    case 1u: return source[i] & 0xff00ff00u | byte_at(4u * i) << 16 | byte_at(4u * i + 2u);\n"
    "    case 2u: return source[i] << 8 | byte_at(4u * i + 2u);\n"
    "    case 3u: return byte_at(i);\n"
    "    case 4u: return i % 2u == 0u ? source[i / 2u] : 0u;\n"
    "    default: return i % 2u == 1u ? byte_at(i / 2u) : 0u;\n"
    "    }\n"
    "}\n";

/* The numbers are those of fg_number_kind. Unorm is scaled in two steps, which is exact at 24 bits.
   The small floats are the high bits of a half, without its sign. */
static const char encode_floats[] =
    "layout(binding = 0) uniform highp sampler2DArray source;\n"
    "uint encode(float value, uint bits, uint channel) {\n"
    "    uint number = given[0].y;\n"
    "    if (number == 3u && bits == 32u)\n"
    "        return floatBitsToUint(value);\n"
    "    if (number == 3u)\n"
    "        return packHalf2x16(vec2(value, 0.0)) >> 15u - min(bits, 15u);\n"
    "    if (number == 2u)\n"
    "        return uint(int(round(value * float((1u << bits - 1u) - 1u))));\n"
    "    if (number == 1u && channel < 3u)\n"
    "        value = value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1.0 / 2.4) - 0.055;\n"
    "    float scaled = value * float(1u << bits), whole = floor(scaled);\n"
    "    return uint(int(whole) + int(round(scaled - whole - value)));\n"
    "}\n";
static const char encode_uints[] =
    "layout(binding = 0) uniform highp usampler2DArray source;\n"
    "uint encode(uint value, uint bits, uint channel) { return value; }\n";
static const char encode_ints[] =
    "layout(binding = 0) uniform highp isampler2DArray source;\n"
    "uint encode(int value, uint bits, uint channel) { return uint(value); }\n";

static const char pack[] =
    "uint byte_at(uint index) {\n"
    "    uint size = given[0].z, width = given[1].x, first_row = given[1].y, layer = given[1].z;\n"
    "    uint texel = min(index / size, given[1].w - 1u);\n"
    "    ivec3 at = ivec3(texel % width, first_row + texel / width, layer);\n"
    "    uint words[5] = uint[](0u, 0u, 0u, 0u, 0u), shift = 0u;\n"
    "    for (uint i = 0u; i < 4u && given[2][i] != 0u; i++) {\n"
    "        uint bits = given[2][i], channel = given[0].w != 0u && i % 2u == 0u ? 2u - i : i;\n"
    "        uint code = encode(texelFetch(source, at, 0)[channel], bits, channel);\n"
    "        words[shift / 32u] |= (code & 0xffffffffu >> 32u - bits) << shift % 32u;\n"
    "        shift += bits;\n"
    "    }\n"
    "    return words[index % size / 4u] >> index % size % 4u * 8u & 255u;\n"
    "}\n"
    "uint word_at(uint index) {\n"
    "    uint word = 0u;\n"
    "    for (uint i = 0u; i < 4u; i++)\n"
    "        word |= byte_at(4u * index + i) << 8u * i;\n"
    "    return word;\n"
    "}\n";

typedef struct arguments {
    uint32_t words, kind, texel_size, swaps;
    uint32_t width, first_row, layer, texels;
    uint32_t bits[4]; /* of each channel, from the lowest */
} arguments;

static fg_result compile(fgi_gl_session *session, fgi_gl_kernel kernel)
{
    static const char *const bodies[FGI_GL_KERNEL_COUNT][2] = {
        [FGI_GL_PACK_FLOATS] = {encode_floats, pack},
        [FGI_GL_PACK_UINTS] = {encode_uints, pack},
        [FGI_GL_PACK_INTS] = {encode_ints, pack},
        [FGI_GL_UNPACK] = {unpack, ""}};
    const fgi_gl *gl = session->gl;
    const char *strings[] = {gl->es ? "#version 310 es\n" : "#version 430\n", common,
                             bodies[kernel][0], bodies[kernel][1]};
    char log[1024] = "";
    GLuint program = gl->CreateProgram();
    if (fgi_gl_attach_shader(gl, program, GL_COMPUTE_SHADER, strings, 4, log, sizeof log) &&
        fgi_gl_link(gl, program, log, sizeof log)) {
        session->device->kernels[kernel] = program;
        return FG_OK;
    }
    gl->DeleteProgram(program);
    return fgi_make_error(&session->error, FG_ERROR_DEVICE,
                          "OpenGL refused the shader that makes this transfer: %s", log);
}

static fg_result run(fgi_gl_session *session, fgi_gl_kernel kernel, const arguments *given,
                     GLuint *written)
{
    const fgi_gl *gl = session->gl;
    fg_result result = session->device->kernels[kernel] ? FG_OK : compile(session, kernel);
    if (result != FG_OK)
        return result;
    GLuint words[sizeof *given / sizeof(GLuint)];
    memcpy(words, given, sizeof words);
    *written = fgi_gl_scratch_buffer(session, FGI_GL_OUTPUT, given->words * sizeof(GLuint), NULL);
    gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, *written);
    gl->UseProgram(session->device->kernels[kernel]);
    gl->Uniform4uiv(0, 3, words);
    gl->DispatchCompute((given->words + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1);
    gl->UseProgram(0);
    fgi_gl_issue(session, GL_BUFFER_UPDATE_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT);
    return FG_OK;
}

static void set_bits(arguments *given, const fgi_gl_image *image)
{
    const fg_format_info *info = fgi_gl_info(image->shape);
    fg_format format = image->shape->format;
    uint32_t *bits = given->bits;
    if (image->aspects != FG_COLOR_ASPECT) {
        bits[0] = info->number == FG_UNORM && given->texel_size == 4 ? 24 : 8 * given->texel_size;
    } else if (format == FG_RG11B10_FLOAT) {
        bits[0] = bits[1] = 11;
        bits[2] = 10;
    } else if (format == FG_RGB10A2_UNORM || format == FG_RGB10A2_UINT) {
        bits[0] = bits[1] = bits[2] = 10;
        bits[3] = 2;
    } else {
        for (uint32_t i = 0; i < info->channels; i++)
            bits[i] = 8U * info->bytes / info->channels;
    }
}

fg_result fgi_gl_pack(fgi_gl_session *session, const fgi_gl_image *source, uint32_t texel_size,
                      const fgi_gl_band *band, GLuint *packed)
{
    const fgi_gl *gl = session->gl;
    const fg_format_info *info = fgi_gl_info(source->shape);
    bool stencil = source->aspects == FG_STENCIL_ASPECT;
    arguments given = {.words = (uint32_t)((band->texels * texel_size + 3) / 4),
                       .kind = stencil ? FG_UINT : info->number,
                       .texel_size = texel_size,
                       .swaps = fgi_gl_is_bgra(source->shape),
                       .width = source->shape->width,
                       .first_row = band->row,
                       .layer = band->layer,
                       .texels = (uint32_t)band->texels};
    set_bits(&given, source);
    gl->ActiveTexture(GL_TEXTURE0);
    gl->BindSampler(0, 0);
    gl->BindTexture(GL_TEXTURE_2D_ARRAY, fgi_gl_name(source->handle));
    if (info->aspects == FGI_DEPTH_STENCIL)
        gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_DEPTH_STENCIL_TEXTURE_MODE,
                          stencil ? GL_STENCIL_INDEX : GL_DEPTH_COMPONENT);
    return run(session,
               given.kind == FG_UINT   ? FGI_GL_PACK_UINTS
               : given.kind == FG_SINT ? FGI_GL_PACK_INTS
                                       : FGI_GL_PACK_FLOATS,
               &given, packed);
}

fg_result fgi_gl_unpack(fgi_gl_session *session, fgi_gl_unpacking how, uint64_t texels,
                        GLuint *unpacked)
{
    arguments given = {.words = (uint32_t)texels * (how >= FGI_GL_DEPTH_TO_FIRST_WORD ? 2 : 1),
                       .kind = how};
    session->gl->BindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, session->scratch[FGI_GL_INPUT]);
    return run(session, FGI_GL_UNPACK, &given, unpacked);
}
