/* What a capture adds to a graph file: its device, options, timings and pictures. */
#include "inspect/file/reader.h"

#include "inspect/words.h"

static void read_device(fgi_reader *reader, json_t *object)
{
    static const char *const keys[] = {
        "name",           "granularity", "max_heap_size", "max_colors", "compute_queue",
        "transfer_queue", "memoryless",  "pools",         "layouts",    NULL};
    fg_caps *caps = &reader->file->caps;
    fgi_enter(reader, "device", SIZE_MAX);
    fgi_check_keys(reader, object, keys, 0);
    reader->file->device_name = fgi_read_text(reader, object, "name");
    caps->granularity = fgi_read_power_of_two(reader, object, "granularity");
    caps->max_heap_size = fgi_read_size(reader, object, "max_heap_size", 0, FGI_MAX_EXACT);
    caps->max_colors = fgi_read_count(reader, object, "max_colors", 0, FG_MAX_COLORS);
    caps->compute_queue = fgi_read_flag(reader, object, "compute_queue", false);
    caps->transfer_queue = fgi_read_flag(reader, object, "transfer_queue", false);
    caps->memoryless = fgi_read_flag(reader, object, "memoryless", false);
    caps->pools = fgi_read_flag(reader, object, "pools", false);
    caps->layouts = fgi_read_flag(reader, object, "layouts", false);
}

static void read_options(fgi_reader *reader, json_t *object)
{
    static const char *const keys[] = {"schedule",       "budget",  "switches", "switches_from",
                                       "switches_moved", "shuffle", "poison",   NULL};
    fg_options *options = &reader->file->options;
    fgi_enter(reader, "options", SIZE_MAX);
    fgi_check_keys(reader, object, keys, 0);
    options->schedule = (fg_schedule)fgi_read_word(reader, object, "schedule", fgi_schedule_words);
    options->budget = fgi_read_size(reader, object, "budget", 0, FGI_MAX_EXACT);
    options->switches = fgi_read_bits(reader, object, "switches", fgi_switch_words);
    options->switches_from = fgi_read_count(reader, object, "switches_from", 0, UINT32_MAX);
    options->switches_moved = fgi_read_bits(reader, object, "switches_moved", fgi_switch_words);
    options->shuffle = fgi_read_count(reader, object, "shuffle", 0, UINT32_MAX);
    options->poison = fgi_read_flag(reader, object, "poison", false);
}

static void read_timing(fgi_reader *reader, json_t *object, fg_pass_timing *timing)
{
    static const char *const keys[] = {"pass", "queue", "cpu_ms", "gpu_start_ms", "gpu_ms", NULL};
    fgi_check_keys(reader, object, keys, 1);
    timing->pass = fgi_to_index(reader, json_object_get(object, "pass"), "pass", reader->passes);
    if (reader->error.code)
        return;
    timing->name = reader->file->passes[timing->pass].name;
    timing->tag = reader->file->passes[timing->pass].tag;
    timing->queue = fgi_read_word(reader, object, "queue", fgi_queue_words);
    timing->cpu_ms = fgi_read_real(reader, object, "cpu_ms");
    timing->gpu_start_ms = fgi_read_real(reader, object, "gpu_start_ms");
    timing->gpu_ms = fgi_read_real(reader, object, "gpu_ms");
}

static void read_picture(fgi_reader *reader, json_t *object, fg_picture *picture)
{
    static const char *const keys[] = {"resource", "after",     "mip",  "layer",
                                       "aspect",   "thumbnail", "note", NULL};
    fgi_check_keys(reader, object, keys, 2);
    picture->resource =
        fgi_to_index(reader, json_object_get(object, "resource"), "resource", reader->resources);
    picture->pass = fgi_to_index(reader, json_object_get(object, "after"), "after", reader->passes);
    picture->mip = fgi_read_count(reader, object, "mip", 0, 15);
    picture->layer = fgi_read_count(reader, object, "layer", 0, FG_MAX_LAYERS - 1);
    picture->aspect = (fg_aspect)(1U << fgi_read_word(reader, object, "aspect", fgi_aspect_words));
    picture->thumbnail = fgi_read_text(reader, object, "thumbnail");
    picture->note = fgi_read_text(reader, object, "note");
}

void fgi_read_capture(fgi_reader *reader, const json_t *root)
{
    fg_graph_file *file = reader->file;
    const json_t *timings = fgi_read_list(reader, root, "timings", FG_MAX_PASSES);
    const json_t *pictures = fgi_read_list(reader, root, "pictures", FG_MAX_PICTURES);
    file->timing_count = (uint32_t)json_array_size(timings);
    file->picture_count = (uint32_t)json_array_size(pictures);
    file->timings = fgi_read_room(reader, file->timing_count, sizeof *file->timings);
    file->pictures = fgi_read_room(reader, file->picture_count, sizeof *file->pictures);
    if (json_object_get(root, "device"))
        read_device(reader, json_object_get(root, "device"));
    if (json_object_get(root, "options"))
        read_options(reader, json_object_get(root, "options"));
    for (uint32_t i = 0; i < file->timing_count && !reader->error.code; i++) {
        fgi_enter(reader, "timing", i);
        read_timing(reader, json_array_get(timings, i), &file->timings[i]);
    }
    for (uint32_t i = 0; i < file->picture_count && !reader->error.code; i++) {
        fgi_enter(reader, "picture", i);
        read_picture(reader, json_array_get(pictures, i), &file->pictures[i]);
    }
}
