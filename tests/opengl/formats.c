/* Transfers of every format, which take other paths on each kind of context. */
#include "opengl/support.h"

enum {
    WIDTH = 5, /* so that rows are not whole words */
    HEIGHT = 3,
    MAX_BYTES = 16 * WIDTH * WIDTH * 6
};

static uint8_t given[2][MAX_BYTES], got[2][MAX_BYTES];

/* Bytes that no path may change: finite floats with no denormals, depth below 1, no -128. */
static void make_texels(uint8_t *bytes, size_t size, fg_format format, uint32_t seed)
{
    const fg_format_info *info = fg_describe_format(format);
    for (size_t i = 0; i < size; i++) {
        seed = seed * 1664525 + 1013904223;
        bytes[i] = (uint8_t)(seed >> 24);
        if (info->number == FG_FLOAT && (i % 2 || format == FG_RG11B10_FLOAT))
            bytes[i] = (bytes[i] & 0x1b) | 0x20;
        if (format == FG_RG11B10_FLOAT)
            bytes[i] = (uint8_t[]){bytes[i] | 0x40, bytes[i], bytes[i] | 4, bytes[i]}[i % 4];
        if (info->number == FG_SNORM && bytes[i] == 0x80)
            bytes[i]++;
        if (format == FG_DEPTH24_PLUS && i % 4 == 3)
            bytes[i] = 0;
    }
}

/* OpenGL moves 24-bit depth as floats, which may cost a step in each of up to four moves. */
static bool came_back(const uint8_t *before, const uint8_t *after, size_t size, fg_format format)
{
    if (format != FG_DEPTH24_PLUS)
        return memcmp(before, after, size) == 0;
    for (size_t i = 0; i < size; i += 4) {
        uint32_t depths[2];
        memcpy(&depths[0], before + i, 4);
        memcpy(&depths[1], after + i, 4);
        if (llabs((long long)depths[0] - depths[1]) > 4)
            return false;
    }
    return true;
}

/* False if the context refused the frame as it was built. */
static bool try_frame(fg_graph *graph)
{
    if (fg_build(graph) == FG_ERROR_UNSUPPORTED)
        return false;
    run_frame(graph);
    return true;
}

static bool round_trip(fg_graph *graph, const fg_resource_desc *desc, fg_region part, size_t texels)
{
    bool both = fg_describe_format(desc->format)->aspects == (FG_DEPTH_ASPECT | FG_STENCIL_ASPECT);
    fg_format depth = desc->format == FG_DEPTH24_PLUS_STENCIL8 ? FG_DEPTH24_PLUS : FG_DEPTH32_FLOAT;
    const fg_format forms[] = {both ? depth : desc->format, FG_STENCIL8};
    transfer uploads[2], readbacks[2];
    fg_begin(graph, NULL);
    part.resource = fg_create_transient(graph, "texture", desc);
    for (int i = 0; i <= both; i++) {
        const fg_format_info *info = fg_describe_format(forms[i]);
        part.aspect = info->aspects;
        uploads[i] = (transfer){part, given[i], texels * info->bytes};
        readbacks[i] = (transfer){part, got[i], texels * info->bytes};
        make_texels(given[i], uploads[i].size, forms[i], desc->format);
        add_upload(graph, &uploads[i]);
    }
    for (int i = 0; i <= both; i++)
        add_readback(graph, &readbacks[i]);
    if (!try_frame(graph))
        return false;
    for (int i = 0; i <= both; i++)
        if (!came_back(given[i], got[i], uploads[i].size, forms[i]))
            fail_msg("%s of type %d came back changed", fg_describe_format(desc->format)->name,
                     desc->type);
    return true;
}

/* ES 3.1 with no extension lacks 16-bit normalised formats and plain stencil, and cannot read those
   that it cannot render to. */
static bool may_be_refused(fg_format format)
{
    const fg_format_info *info = fg_describe_format(format);
    if (format == FG_STENCIL8)
        return !has_extension(is_es() ? "GL_OES_texture_stencil8" : "GL_ARB_texture_stencil8");
    return is_es() && !has_extension("GL_OES_copy_image") && info->aspects == FG_COLOR_ASPECT &&
           (info->number == FG_SNORM || info->number == FG_FLOAT ||
            (info->number == FG_UNORM && info->bytes == 2 * info->channels));
}

static void every_format_comes_back_as_it_was_uploaded(void **state)
{
    for (fg_format format = FG_NO_FORMAT + 1; format < FG_FORMAT_COUNT; format++) {
        fg_resource_desc array = {format, 2 * WIDTH, 2 * HEIGHT, .layers = 4, .mips = 2};
        if (!round_trip(*state, &array, (fg_region){.mip = 1, .layer = 1, .layers = 2},
                        (size_t)2 * WIDTH * HEIGHT) &&
            !may_be_refused(format))
            fail_msg("%s", fg_last_error(*state)->message);
    }
}

static void every_kind_of_texture_comes_back(void **state)
{
    static const fg_format formats[] = {FG_R8_UNORM, FG_RGBA8_SRGB, FG_BGRA8_SRGB, FG_RG16_SINT,
                                        FG_DEPTH24_PLUS_STENCIL8};
    for (size_t i = 0; i < COUNT(formats); i++) {
        fg_resource_desc flat = {formats[i], WIDTH, HEIGHT};
        fg_resource_desc cube = {formats[i], WIDTH, WIDTH, .type = FG_TEXTURE_CUBE};
        fg_resource_desc volume = {formats[i], WIDTH, HEIGHT, .depth = 3};
        assert_true(round_trip(*state, &flat, (fg_region){0}, (size_t)WIDTH * HEIGHT));
        assert_true(round_trip(*state, &cube, (fg_region){.layer = 2}, (size_t)4 * WIDTH * WIDTH));
        if (formats[i] != FG_DEPTH24_PLUS_STENCIL8)
            assert_true(round_trip(*state, &volume, (fg_region){0}, (size_t)3 * WIDTH * HEIGHT));
    }
}

/* A shader makes such transfers in several bands. */
static void a_large_depth_texture_comes_back(void **state)
{
    enum {
        LARGE = 777
    };
    static uint8_t bytes[2][4 * LARGE * LARGE];
    fg_graph *graph = *state;
    make_texels(bytes[0], sizeof *bytes, FG_DEPTH24_PLUS, 1);
    fg_begin(graph, NULL);
    fg_region all = {
        fg_create_transient(graph, "large", &(fg_resource_desc){FG_DEPTH24_PLUS, LARGE, LARGE})};
    transfer upload = {all, bytes[0], sizeof *bytes}, readback = {all, bytes[1], sizeof *bytes};
    add_upload(graph, &upload);
    add_readback(graph, &readback);
    run_frame(graph);
    assert_true(came_back(bytes[0], bytes[1], sizeof *bytes, FG_DEPTH24_PLUS));
}

static void copy_second_from_first(fg_context *context, void *user)
{
    const transfer *sides = user;
    fg_copy(context, &sides[1].region, &sides[0].region);
}

static void a_copy_into_another_format_keeps_the_bytes(void **state)
{
    static const fg_format formats[] = {FG_RGBA8_UNORM, FG_RGBA8_SRGB, FG_BGRA8_UNORM, FG_R32_UINT};
    fg_graph *graph = *state;
    make_texels(given[0], sizeof(uint32_t[TEXELS]), FG_RGBA8_UNORM, 1);
    for (size_t pair = 0; pair < COUNT(formats) * COUNT(formats); pair++) {
        fg_begin(graph, NULL);
        transfer sides[2] = {{.bytes = given[0]}, {.bytes = got[0]}};
        for (int i = 0; i < 2; i++) {
            fg_format format = formats[i ? pair % COUNT(formats) : pair / COUNT(formats)];
            sides[i].region.resource =
                fg_create_transient(graph, "side", &(fg_resource_desc){format, SIDE, SIDE});
            sides[i].size = sizeof(uint32_t[TEXELS]);
        }
        add_upload(graph, &sides[0]);
        fg_pass copy =
            fg_execute(fg_add_pass(graph, "copy", FG_TRANSFER), copy_second_from_first, sides);
        fg_reads(copy, sides[0].region.resource, FG_COPY);
        fg_writes(copy, sides[1].region.resource, FG_COPY);
        add_readback(graph, &sides[1]);
        run_frame(graph);
        assert_memory_equal(given[0], got[0], sides[0].size);
    }
}

static void show_magnitudes(fg_context *context, void *user)
{
    fg_gl_bind(context, 0, *(fg_resource *)user);
    draw_with("layout(binding = 0) uniform highp sampler2D source;\n"
              "void main() { color = abs(texelFetch(source, ivec2(gl_FragCoord.xy), 0)); }");
}

static void what_cannot_be_rendered_to_is_cleared_all_the_same(void **state)
{
    static const fg_format formats[] = {FG_RGB9E5_FLOAT, FG_RG8_SNORM, FG_RGBA16_FLOAT,
                                        FG_RG11B10_FLOAT};
    fg_graph *graph = *state;
    for (size_t i = 0; i < COUNT(formats); i++) {
        fg_begin(graph, NULL);
        fg_resource cleared =
            fg_create_transient(graph, "cleared", &(fg_resource_desc){formats[i], SIDE, SIDE});
        fg_resource shown = fg_create_transient(graph, "shown", &color_desc);
        float green = formats[i] == FG_RG8_SNORM ? -1 : 1;
        fg_writes_with(fg_execute(fg_add_pass(graph, "clear", FG_TRANSFER), do_nothing, NULL),
                       &(fg_use){cleared, FG_COPY, FG_CLEAR, .clear = {{0, green, 0, 1}}});
        fg_pass show = fg_execute(fg_add_pass(graph, "show", FG_RENDER), show_magnitudes, &cleared);
        fg_reads(show, cleared, FG_SAMPLED);
        fg_writes(show, shown, FG_COLOR);
        expect_rows(graph, shown, GREEN, GREEN);
    }
}

static void a_buffer_of_any_size_is_filled(void **state)
{
    static uint8_t bytes[20002];
    fg_graph *graph = *state;
    for (size_t size = 2; size <= sizeof bytes; size += sizeof bytes / 2 - 1) {
        fg_begin(graph, NULL);
        transfer readback = {
            {fg_create_transient(graph, "buffer", &(fg_resource_desc){.size = size})}, bytes, size};
        fg_writes_with(
            fg_execute(fg_add_pass(graph, "fill", FG_TRANSFER), do_nothing, NULL),
            &(fg_use){readback.region.resource, FG_COPY, FG_CLEAR, .clear.uints = {0x03020100}});
        add_readback(graph, &readback);
        run_frame(graph);
        for (size_t i = 0; i < size; i++)
            assert_int_equal(bytes[i], i % 4);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(every_format_comes_back_as_it_was_uploaded),
        GL_TEST(every_kind_of_texture_comes_back),
        GL_TEST(a_large_depth_texture_comes_back),
        GL_TEST(a_copy_into_another_format_keeps_the_bytes),
        GL_TEST(what_cannot_be_rendered_to_is_cleared_all_the_same),
        GL_TEST(a_buffer_of_any_size_is_filled),
    };
    return GL_RUN_TESTS(tests);
}
