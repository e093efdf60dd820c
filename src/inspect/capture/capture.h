/* One capture, from its request to its files. */
#ifndef FGI_CAPTURE_H
#define FGI_CAPTURE_H

#include "inspect/file/save.h"

/* Contents on their way back from the GPU. It is the user pointer of a hook, and of a readback. */
typedef struct fgi_shot {
    struct fgi_capture *capture;
    uint32_t resource, after; /* as the picture is labelled */
    fg_region region;
    fg_resource resolved; /* where the samples of a multisampled texture go first */
    fg_callback *hook;    /* the one that ours took the place of */
    void *hook_user;
    uint32_t number; /* from 1, of a snapshot that is saved whole; 0 for a thumbnail */
    bool before;     /* ours is an on_before */
    bool taken;
} fgi_shot;

typedef struct fgi_capture {
    fg_graph *graph;
    const fg_allocator *allocator;
    json_t *request; /* owns the strings of `desc` */
    fg_capture_desc desc;
    fgi_document document;
    fgi_shot *shots;
    uint32_t shot_count;
    uint32_t in_flight; /* readbacks */
    uint64_t frame;     /* the number of its recording; 0 until it is built */
    bool turned_timing_on, timed;
    fg_error error; /* the first thing to go wrong */
} fgi_capture;

/* A copy of the request, for fgi_free_capture. NULL if it is wrong or memory ran out. */
fgi_capture *fgi_create_capture(fg_graph *graph, const fg_capture_desc *desc, fg_error *error);
void fgi_free_capture(fgi_capture *capture);

/* The stages of a capture. Each keeps its failure in capture->error. */
void fgi_capture_declared(fgi_capture *capture);
void fgi_capture_built(fgi_capture *capture);
bool fgi_capture_is_ready(fgi_capture *capture);
void fgi_complete_capture(fgi_capture *capture);

/* Where a failure is to be described: nowhere, once there was one. */
static inline fg_error *fgi_first_error(fgi_capture *capture)
{
    return capture->error.code ? NULL : &capture->error;
}

/* Hooks the passes whose results are wanted. `plan` is the frame's plan without those hooks. */
void fgi_add_shots(fgi_capture *capture, const fg_plan *plan);

/* Reads FRAMEGRAPH_CAPTURE's words. `frame` gets which build they ask for, if they say. */
fgi_capture *fgi_parse_capture(fg_graph *graph, const char *words, uint32_t *frame,
                               fg_error *error);

#endif
