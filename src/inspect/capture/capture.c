/*
 * The stages of a capture. The frame is described before any hook of ours is added, and reports are
 * made by planning that description again, so both show the frame as the program declared it.
 */
#include "inspect/capture/capture.h"

#include "inspect/report/report.h"
#include "inspect/words.h"

#include <stdlib.h>

/* Strings are kept byte for byte, as paths and names need not be UTF-8. */
static const char *keep(fgi_capture *capture, const char *text)
{
    if (!text)
        return NULL;
    json_t *copy = json_string_nocheck(text);
    fgi_push(&capture->request, copy);
    return capture->request ? json_string_value(copy) : NULL;
}

static fg_result check_request(const fg_capture_desc *desc, fg_error *error)
{
    if (!desc || (!desc->path && !desc->report))
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "A capture needs a `path`, a `report`, or both.");
    if (desc->path && desc->report && !strcmp(desc->path, desc->report))
        return fgi_make_error(error, FG_ERROR_ARGUMENT,
                              "%s: a capture and its report need different paths", desc->path);
    if (desc->snapshot_count > FG_MAX_PICTURES)
        return fgi_make_error(error, FG_ERROR_LIMIT, "A capture takes at most %d snapshots.",
                              FG_MAX_PICTURES);
    for (uint32_t i = 0; i < desc->snapshot_count; i++)
        if (!desc->snapshots || !desc->snapshots[i].resource)
            return fgi_make_error(error, FG_ERROR_ARGUMENT, "Snapshot %u names no resource.", i);
    return desc->report ? fgi_check_report_path(desc->report, error) : FG_OK;
}

fgi_capture *fgi_create_capture(fg_graph *graph, const fg_capture_desc *desc, fg_error *error)
{
    if (check_request(desc, error))
        return NULL;
    const fg_allocator *allocator = fgi_allocator_of(graph);
    fgi_capture *capture = fg_allocate(allocator, 1, sizeof *capture);
    fg_snapshot *snapshots =
        capture ? fg_allocate(allocator, desc->snapshot_count, sizeof *snapshots) : NULL;
    if (!snapshots) {
        fg_free(allocator, capture);
        fgi_no_memory(error);
        return NULL;
    }
    *capture = (fgi_capture){graph, allocator, json_array(), .desc = *desc};
    capture->desc.path = keep(capture, desc->path);
    capture->desc.report = keep(capture, desc->report);
    capture->desc.title = keep(capture, desc->title);
    capture->desc.snapshots = snapshots;
    for (uint32_t i = 0; i < desc->snapshot_count; i++) {
        snapshots[i] = desc->snapshots[i];
        snapshots[i].resource = keep(capture, desc->snapshots[i].resource);
        snapshots[i].after = keep(capture, desc->snapshots[i].after);
    }
    if (capture->request)
        return capture;
    fgi_free_capture(capture);
    fgi_no_memory(error);
    return NULL;
}

void fgi_free_capture(fgi_capture *capture)
{
    if (!capture)
        return;
    for (uint32_t i = 0; i < capture->shot_count; i++)
        fg_destroy_resource(capture->graph, capture->shots[i].resolved);
    fgi_end_document(&capture->document);
    json_decref(capture->request);
    fg_free(capture->allocator, (void *)capture->desc.snapshots);
    fg_free(capture->allocator, capture->shots);
    fg_free(capture->allocator, capture);
}

/* The captured frame, planned on a stand-in for its device. */
typedef struct replay {
    fg_graph_file *file;
    fg_device *device;
    fg_graph *graph;
    fg_file_frame *frame;
} replay;

static bool open_replay(replay *self, const fgi_capture *capture, fg_error *error)
{
    char *text = capture->document.failed ? NULL : json_dumps(capture->document.root, JSON_COMPACT);
    fg_error fault;
    fgi_no_memory(&fault);
    if (text)
        self->file =
            fg_parse_graph_file("the capture", text, strlen(text), capture->allocator, &fault);
    free(text);
    self->device = self->file ? fg_create_file_device(self->file) : NULL;
    self->graph = self->device ? fg_create_graph(self->device, &fault) : NULL;
    self->frame = self->graph ? fg_create_file_frame(self->graph, self->file) : NULL;
    if (self->frame) {
        fg_set_options(self->graph, &self->file->options);
        fg_declare_file_frame(self->frame);
        if (!fg_build(self->graph))
            return true;
        fault = *fg_last_error(self->graph);
    } else if (self->graph) {
        fgi_no_memory(&fault);
    }
    if (error)
        *error = fault;
    return false;
}

static void close_replay(replay *self)
{
    fg_destroy_file_frame(self->frame);
    fg_destroy_graph(self->graph);
    fg_destroy_device(self->device);
    fg_free_graph_file(self->file);
}

static void save(fgi_capture *capture)
{
    if (capture->desc.path)
        fgi_save_document(&capture->document, capture->desc.path, fgi_first_error(capture));
}

void fgi_capture_declared(fgi_capture *capture)
{
    capture->document = fgi_describe_frame(capture->graph, capture->desc.title);
    save(capture); /* now, in case the frame does not build, or does not survive its run */
    if (capture->desc.thumbnails || capture->desc.snapshot_count) {
        replay unhooked = {0};
        if (open_replay(&unhooked, capture, fgi_first_error(capture)))
            fgi_add_shots(capture, fg_get_plan(unhooked.graph));
        close_replay(&unhooked);
    }
    fg_options options = fg_get_options(capture->graph);
    capture->turned_timing_on = capture->desc.timings && !options.timing;
    options.timing = true;
    if (capture->turned_timing_on)
        fg_set_options(capture->graph, &options);
}

void fgi_capture_built(fgi_capture *capture)
{
    fgi_add_memory_needs(&capture->document, capture->graph);
    capture->frame = fg_get_stats(capture->graph).frames + 1;
}

/* Where every frame is timed, the newest may be a later one. It serves if its passes match. */
static bool fits_document(const fgi_capture *capture, const fg_timings *timings)
{
    for (uint32_t i = 0; timings->frame > capture->frame && i < timings->count; i++) {
        const char *name =
            json_string_value(fgi_pass_name(&capture->document, timings->passes[i].pass));
        if (!name || strncmp(name, timings->passes[i].name, strlen(timings->passes[i].name)) != 0)
            return false;
    }
    return timings->frame >= capture->frame;
}

static void take_timings(fgi_capture *capture)
{
    fg_timings timings = fg_get_timings(capture->graph);
    if (capture->timed || !capture->desc.timings || !fits_document(capture, &timings))
        return;
    capture->timed = true;
    for (const fg_pass_timing *pass = timings.passes; pass < timings.passes + timings.count; pass++)
        fgi_add(&capture->document, capture->document.root, "timings",
                json_pack("{sO ss sf sf sf}", "pass", fgi_pass_name(&capture->document, pass->pass),
                          "queue", fgi_queue_words[pass->queue], "cpu_ms", FGI_MAX(pass->cpu_ms, 0),
                          "gpu_start_ms", FGI_MAX(pass->gpu_start_ms, 0), "gpu_ms",
                          FGI_MAX(pass->gpu_ms, 0)));
}

bool fgi_capture_is_ready(fgi_capture *capture)
{
    if (capture->turned_timing_on) {
        fg_options options = fg_get_options(capture->graph);
        options.timing = capture->turned_timing_on = false;
        fg_set_options(capture->graph, &options);
    }
    if (!capture->frame)
        return true;
    take_timings(capture);
    return !capture->in_flight && (!capture->desc.timings || capture->timed ||
                                   fg_finished_frame(capture->graph) > capture->frame);
}

void fgi_complete_capture(fgi_capture *capture)
{
    save(capture);
    replay captured = {0};
    if (capture->desc.report && open_replay(&captured, capture, fgi_first_error(capture)))
        fg_write_report(captured.graph,
                        &(fg_report_desc){.path = capture->desc.report, .frame = captured.frame},
                        fgi_first_error(capture));
    close_replay(&captured);
}
