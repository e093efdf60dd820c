#include "pictures.h"

float speckles(int x, int y, int channel)
{
    return (float)((x * x * 7 + y * 131 + x * y * 29 + channel * 61) % 251) / 250;
}

fg_resource new_texture(fg_graph *graph, fg_format format, int width, int height)
{
    return fg_create_persistent(
        graph, "picture", &(fg_resource_desc){.format = format, .width = width, .height = height});
}

fg_resource new_picture(fg_graph *graph, int width, int height, pattern *values)
{
    fg_resource texture = new_texture(graph, FG_RGBA32_FLOAT, width, height);
    repaint(graph, texture, values);
    return texture;
}

fg_resource new_buffer(fg_graph *graph, const void *data, size_t size)
{
    fg_resource buffer = fg_create_persistent(graph, "buffer", &(fg_resource_desc){.size = size});
    put_bytes(graph, (fg_region){buffer}, data, size);
    return buffer;
}

typedef struct shipment {
    fg_region region;
    const void *sent;
    void *received;
    size_t size;
} shipment;

static void unpack(const fg_readback *readback, void *user)
{
    shipment *bytes = user;
    if (readback->size == bytes->size)
        bytes->sent = memcpy(bytes->received, readback->data, bytes->size);
}

static void ship(fg_context *context, void *user)
{
    shipment *bytes = user;
    if (bytes->received)
        fg_read_back(context, &bytes->region, unpack, bytes);
    else
        fg_upload(context, &bytes->region, bytes->sent, bytes->size);
}

static void run_shipment(fg_graph *graph, shipment bytes)
{
    fg_begin(graph, NULL);
    fg_pass pass = fg_execute(fg_add_pass(graph, "ship", FG_TRANSFER), ship, &bytes);
    (bytes.received ? fg_reads : fg_writes)(pass, bytes.region.resource, FG_COPY);
    end_frame(graph);
    assert_int_equal(fg_finish(graph), FG_OK);
    assert_non_null(bytes.sent);
}

void put_bytes(fg_graph *graph, fg_region target, const void *data, size_t size)
{
    run_shipment(graph, (shipment){target, .sent = data, .size = size});
}

void get_bytes(fg_graph *graph, fg_region source, void *data, size_t size)
{
    run_shipment(graph, (shipment){source, .received = data, .size = size});
}

static union {
    float floats[MAX_SIDE * MAX_SIDE * 4];
    uint8_t codes[MAX_SIDE * MAX_SIDE * 4];
} packed;

void repaint(fg_graph *graph, fg_resource texture, pattern *values)
{
    fg_resource_desc desc = fg_describe(graph, texture);
    int width = (int)desc.width, count = 4 * width * (int)desc.height;
    for (int i = 0; i < count; i++)
        packed.floats[i] = values(i / 4 % width, i / 4 / width, i % 4);
    put_bytes(graph, (fg_region){texture, .layers = 1}, packed.floats, count * sizeof(float));
}

const picture *look_at(fg_graph *graph, fg_region region)
{
    static picture recent[4];
    static size_t next;
    picture *seen = &recent[next++ % COUNT(recent)];
    fg_resource_desc desc = fg_describe(graph, region.resource);
    const fg_format_info *format = fg_describe_format(desc.format);
    memset(seen, 0, sizeof *seen);
    seen->width = (int)(desc.width >> region.mip);
    seen->height = (int)(desc.height >> region.mip);
    region.layers = 1;
    get_bytes(graph, region, &packed, (size_t)seen->width * seen->height * format->bytes);
    for (int y = 0, i = 0; y < seen->height; y++)
        for (int x = 0; x < seen->width; x++)
            for (int c = 0; c < format->channels; c++, i++)
                seen->texels[y][x][c] = format->bytes == format->channels
                                            ? (float)packed.codes[i] / 255
                                            : packed.floats[i];
    return seen;
}

const picture *look(fg_graph *graph, fg_resource texture)
{
    return look_at(graph, (fg_region){texture});
}

void end_frame(fg_graph *graph)
{
    if (fg_submit(graph) != FG_OK)
        fail_msg("%s", fg_last_error(graph)->message);
}

void run_pass(fg_pass pass)
{
    fg_begin(pass.graph, NULL);
    fg_add_frame_pass(pass);
    end_frame(pass.graph);
}

void run_cameras(fg_graph *graph)
{
    fg_begin(graph, NULL);
    fg_add_cameras(graph);
    end_frame(graph);
}

void assert_frame_fails(fg_graph *graph, fg_result code, const char *words)
{
    fg_result result = fg_submit(graph);
    const char *message = result ? fg_last_error(graph)->message : "no error";
    if (result != code || !strstr(message, words))
        fail_msg("expected code %d and <%s>, got %d: %s", code, words, result, message);
}

void assert_pass_fails(fg_pass pass, fg_result code, const char *words)
{
    fg_begin(pass.graph, NULL);
    fg_add_frame_pass(pass);
    assert_frame_fails(pass.graph, code, words);
}

bool is_near(double value, double expected, double tolerance)
{
    if (fabs(value - expected) <= tolerance)
        return true;
    print_error("%g is not within %g of %g\n", value, tolerance, expected);
    return false;
}

bool matches(const picture *seen, pattern *expected, float tolerance)
{
    for (int i = 0; i < 4 * seen->width * seen->height; i++) {
        int x = i / 4 % seen->width, y = i / 4 / seen->width, channel = i % 4;
        if (!is_near(seen->texels[y][x][channel], expected(x, y, channel), tolerance)) {
            print_error("in channel %d of texel %d, %d\n", channel, x, y);
            return false;
        }
    }
    return seen->width > 0;
}

fg_camera half_camera(fg_graph *graph, fg_resource color, int half)
{
    return fg_create_camera(
        graph,
        &(fg_camera_desc){.renders.colors = {{color}}, .rect = {0.5F * (float)half, 0, 0.5F, 1}},
        NULL);
}
