/* What the three kinds of report share. */
#ifndef FGI_REPORT_H
#define FGI_REPORT_H

#include "inspect/explain/explainer.h"
#include "inspect/json.h"

typedef struct fgi_report {
    fg_graph *graph;
    fg_declaration frame;
    const fg_plan *plan;
    fg_explainer *explainer;
    const char *title, *device;
    const fg_file_frame *source; /* optional, with its file */
    const fg_graph_file *file;
    const fg_pass_timing **timings; /* of each pass, or NULL */
    bool gpu_times;                 /* some pass has one */
} fgi_report;

/* Each is an fgi_writer of an fgi_report. */
bool fgi_write_html(FILE *out, const void *report);
bool fgi_write_dot(FILE *out, const void *report);
bool fgi_write_trace(FILE *out, const void *report);

/* Whether a report can be written to a path with this ending. */
fg_result fgi_check_report_path(const char *path, fg_error *error);

/* The frame pass or camera that listed the pass, or NULL. */
const char *fgi_group_of(const fgi_report *report, uint32_t pass);

/* Writes `before`, then the value, which it frees. The JSON is safe inside an HTML script. */
bool fgi_emit(FILE *out, const char *before, json_t *value);

#endif
