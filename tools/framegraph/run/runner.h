/* Runs graph files on a device with stand-in passes, to check their results or to measure them. */
#ifndef RUNNER_H
#define RUNNER_H

#include <framegraph/inspect.h>

/* One graph and its programs, for any number of files in turn. */
typedef struct runner runner;

typedef struct run_desc {
    fg_options options;
    double scale;    /* of each texture's sides */
    uint32_t frames; /* at least 1 */
} run_desc;

typedef struct run_cost {
    double frame_ms;       /* by the clock, with frames in flight and no timestamps */
    double gpu_ms;         /* from a frame's first timestamp to its last: the best of the frames */
    uint64_t heap_bytes;   /* that the transients take */
    uint64_t device_bytes; /* the same with the imports and the staging memory */
    fg_plan_stats plan;
} run_cost;

/* NULL on failure. The device must outlive the runner. */
runner *create_runner(fg_device *device, fg_error *error);
void destroy_runner(runner *self);

/* Runs the file as `desc` says, again with poison, and then plainly. FG_ERROR_CHECK if an imported
   or persistent resource differs after the first frame or the last. */
fg_result check_file(runner *self, const fg_graph_file *file, const run_desc *desc,
                     fg_error *error);

/* Runs the file on a graph of its own, as a graph holds on to memory for a while. */
fg_result measure_file(fg_device *device, const fg_graph_file *file, const run_desc *desc,
                       run_cost *cost, fg_error *error);

#endif
