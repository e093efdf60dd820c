/* Choosing a report by its file's ending, and gathering what it shows. */
#include "inspect/report/report.h"

#include "inspect/words.h"

static fgi_writer *writer_for(const char *path)
{
    static const char *const endings[] = {".html", ".dot", ".json", NULL};
    static fgi_writer *const writers[] = {fgi_write_html, fgi_write_dot, fgi_write_trace};
    const char *ending = path ? strrchr(path, '.') : NULL;
    uint32_t kind = ending ? fgi_find_word(endings, ending) : FG_NONE;
    return kind == FG_NONE ? NULL : writers[kind];
}

fg_result fgi_check_report_path(const char *path, fg_error *error)
{
    if (writer_for(path))
        return FG_OK;
    return fgi_make_error(
        error, FG_ERROR_ARGUMENT,
        "%s: a report's name must end in .html, .dot, or .json for a Perfetto trace",
        path ? path : "(no path)");
}

const char *fgi_group_of(const fgi_report *report, uint32_t pass)
{
    if (report->file && pass < report->file->pass_count)
        return report->file->passes[pass].group;
    return fg_pass_at(report->graph, pass).group;
}

/* In JSON a "<" can only be inside a string, where it may be escaped. */
static int write_escaped(const char *text, size_t size, void *out)
{
    for (const char *bracket; (bracket = memchr(text, '<', size)); text = bracket + 1) {
        fwrite(text, 1, (size_t)(bracket - text), out);
        fputs("\\u003c", out);
        size -= (size_t)(bracket - text) + 1;
    }
    fwrite(text, 1, size, out);
    return 0;
}

bool fgi_emit(FILE *out, const char *before, json_t *value)
{
    fputs(before, out);
    int failed = json_dump_callback(value, write_escaped, out,
                                    JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12));
    json_decref(value);
    return !failed;
}

static void take_timings(fgi_report *report, const fg_pass_timing *timings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (timings[i].pass < report->frame.pass_count) {
            report->timings[timings[i].pass] = &timings[i];
            report->gpu_times |= timings[i].gpu_ms > 0;
        }
    }
}

static const char *title_of(const fg_report_desc *desc, const fg_graph_file *file)
{
    if (desc->title)
        return desc->title;
    return file && *file->name ? file->name : "Frame";
}

fg_result fg_write_report(fg_graph *graph, const fg_report_desc *desc, fg_error *error)
{
    const fg_graph_file *file = desc ? fgi_file_of(desc->frame) : NULL;
    if (fgi_check_report_path(desc ? desc->path : NULL, error) || !desc)
        return FG_ERROR_ARGUMENT;
    if (!fg_get_plan(graph))
        return fgi_make_error(error, FG_ERROR_CALL_ORDER,
                              "%s: there is no plan to report. Call fg_build first.", desc->path);
    fgi_report report = {.graph = graph,
                         .frame = fg_get_declaration(graph),
                         .plan = fg_get_plan(graph),
                         .explainer = fg_create_explainer(graph, NULL),
                         .title = title_of(desc, file),
                         .source = desc->frame,
                         .device = file && file->device_name
                                       ? file->device_name
                                       : fg_device_name(fg_graph_device(graph)),
                         .file = file};
    report.timings = fg_allocate(fgi_allocator_of(graph), report.frame.pass_count, sizeof(void *));
    fg_result result;
    if (report.explainer && report.timings) {
        report.explainer->brief = true;
        if (file)
            take_timings(&report, file->timings, file->timing_count);
        take_timings(&report, desc->timings, desc->timing_count);
        result = fgi_write_file(desc->path, writer_for(desc->path), &report, error);
    } else {
        result = fgi_no_memory(error);
    }
    fg_free(fgi_allocator_of(graph), (void *)report.timings);
    fg_destroy_explainer(report.explainer);
    return result;
}
