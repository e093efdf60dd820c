/* framegraph run: opens a device, and checks or measures each file on it. */
#include "command.h"
#include "runner.h"

#ifdef WITH_OPENGL
#include <framegraph/opengl_egl.h>
#endif
#ifdef WITH_VULKAN
#include <framegraph/vulkan.h>
#endif

#include <stdatomic.h>
#include <stdlib.h>

enum {
    VULKAN,
    OPENGL,
    CHECKED_FRAMES = 3,
    MEASURED_FRAMES = 10,
    MOST_FRAMES = 1000000,
    MOST_SCALE = 16,
    SHOWN_MESSAGES = 10,
    VALIDATED_PASSES = 4000 /* the Khronos layer takes minutes over frames much larger */
};

static const char *const device_words[] = {"vulkan", "opengl", NULL};

typedef struct job {
    uint32_t api;
    int check, plain, validate, no_validate;
    run_desc desc;
    uint32_t queues; /* that `device` plans for */
    bool validating; /* it was asked to */
    fg_device *opened, *device;
    runner *runner;
    atomic_uint messages; /* of the validation layer, since the last file */
} job;

static void hear(const char *message, void *user)
{
    job *self = user;
    if (atomic_fetch_add(&self->messages, 1) < SHOWN_MESSAGES)
        complain(STATUS_FAILED, "validation: %s", message);
}

static uint32_t queues_of(const fg_caps *caps)
{
    return caps->transfer_queue ? 3 : caps->compute_queue ? 2 : 1;
}

static fg_device *open_api(job *self, bool validate, fg_error *error)
{
#ifdef WITH_OPENGL
    if (self->api == OPENGL)
        return fg_gl_open(&(fg_gl_open_desc){.validation = validate ? hear : NULL, .user = self},
                          error);
#endif
#ifdef WITH_VULKAN
    if (self->api == VULKAN) {
        fg_vk_open_desc desc = {.queues = self->queues > 1 ? FG_VK_EVERY_QUEUE : FG_VK_ONE_QUEUE,
                                .validation = validate ? hear : NULL,
                                .user = self,
                                .settings.debug_utils = validate};
        fg_device *device = fg_vk_open(&desc, error);
        if (!device || queues_of(&fg_describe_device(device)->caps) >= self->queues)
            return device;
        fg_destroy_device(device);
        desc.queues = FG_VK_SHARED_QUEUE;
        return fg_vk_open(&desc, error);
    }
#endif
    snprintf(error->message, sizeof error->message, "this build has no such back end");
    return NULL;
}

static void keep_open(void *backend)
{
    (void)backend;
}

/* Returns STATUS_FAILED if the validation layer has spoken since the last call. */
static int take_messages(job *self, const char *during)
{
    unsigned count = atomic_exchange(&self->messages, 0);
    return count ? complain(STATUS_FAILED, "%s: validation messages: %u", during, count)
                 : STATUS_DONE;
}

static int close_device(job *self)
{
    destroy_runner(self->runner);
    fg_destroy_device(self->device);
    fg_destroy_device(self->opened);
    self->runner = NULL;
    self->device = self->opened = NULL;
    return take_messages(self, "closing the device");
}

/* `device` is the opened one, but for the queues that it admits to. */
static int open_device(job *self, uint32_t queues, bool validate)
{
    fg_error error = {.message = "memory ran out"};
    if (self->api == OPENGL)
        queues = 1;
    if (self->runner && self->queues == queues && self->validating == validate)
        return STATUS_DONE;
    int status = close_device(self);
    self->queues = queues;
    self->validating = validate;
    self->opened = open_api(self, validate, &error);
    if (!self->opened && validate && !self->validate &&
        (self->opened = open_api(self, false, &(fg_error){0})))
        complain(STATUS_DONE, "checking contents without validation: %s", error.message);
    if (self->opened) {
        fg_device_desc desc = *fg_describe_device(self->opened);
        desc.backend.destroy = keep_open;
        desc.caps.transfer_queue = queues > FG_TRANSFER_QUEUE;
        self->device = fg_create_device(&desc);
    }
    self->runner = self->device ? create_runner(self->device, &error) : NULL;
    if (!self->runner)
        return complain(STATUS_FAILED, "cannot open %s: %s", device_words[self->api],
                        error.message);
    printf("%s on ", device_words[self->api]);
    print_text(stdout, fg_device_name(self->device));
    printf(", planned for %u %s\n", queues, queues > 1 ? "queues" : "queue");
    return status;
}

static fg_result print_cost(job *self, const fg_graph_file *file, const char *title,
                            fg_options options, fg_error *error)
{
    run_desc desc = {options, self->desc.scale, self->desc.frames};
    run_cost cost;
    if (measure_file(self->device, file, &desc, &cost, error))
        return error->code;
    printf("  %-8s%9.3f%10.3f%15.1f%12.1f%8u%17u\n", title, cost.gpu_ms, cost.frame_ms,
           mebibytes(cost.heap_bytes), mebibytes(cost.device_bytes), cost.plan.passes,
           cost.plan.barrier_batches);
    return FG_OK;
}

static fg_result print_costs(job *self, const session *loaded, fg_error *error)
{
    print_text(stdout, loaded->path);
    puts("\n  run        GPU ms  frame ms  transient MiB  device MiB  passes  barrier batches");
    if (print_cost(self, loaded->file, "planned", loaded->file->options, error))
        return error->code;
    fg_options plain = {.switches = FG_PLAIN_RUN};
    return self->plain ? print_cost(self, loaded->file, "plain", plain, error) : FG_OK;
}

static void print_agreement(const session *loaded)
{
    uint32_t outputs = 0;
    for (uint32_t i = 0; i < loaded->file->resource_count; i++)
        outputs += loaded->file->resources[i].origin != FG_TRANSIENT;
    print_text(stdout, loaded->path);
    if (outputs)
        printf(": equal to the plain run in %u %s\n", outputs, outputs > 1 ? "outputs" : "output");
    else
        puts(": ran, but has no imported or persistent resource to compare");
}

static bool wants_validation(const job *self, const session *loaded)
{
    if (self->validate || !self->check || self->no_validate)
        return self->validate;
    if (self->api == OPENGL || loaded->file->pass_count <= VALIDATED_PASSES)
        return true;
    return complain(STATUS_DONE,
                    "%s: checking contents without validation, which is very slow beyond %d "
                    "passes; --validate insists on it",
                    loaded->path, VALIDATED_PASSES);
}

static int run_file(job *self, const char *path)
{
    session loaded = {.path = path};
    fg_error error;
    int status = load_session(&loaded);
    if (!status)
        status = open_device(self, queues_of(&loaded.file->caps), wants_validation(self, &loaded));
    if (!status) {
        self->desc.options = loaded.file->options;
        if (self->check ? check_file(self->runner, loaded.file, &self->desc, &error)
                        : print_costs(self, &loaded, &error))
            status = complain(STATUS_FAILED, "%s: %s", path, error.message);
        status |= take_messages(self, path);
        if (!status && self->check)
            print_agreement(&loaded);
    }
    close_session(&loaded);
    return fflush(stdout) ? STATUS_FAILED : status;
}

static bool parse_scale(const char *text, double *scale)
{
    char *end = NULL;
    *scale = text ? strtod(text, &end) : 1;
    if (!text || (!*end && *scale > 0 && *scale <= MOST_SCALE))
        return true;
    return !complain(STATUS_USAGE, "--scale is \"%s\", but must be a number above 0, up to %d",
                     text, MOST_SCALE);
}

int command_run(int argc, const char **argv)
{
    job self = {0};
    char *device = NULL;
    char *scale = NULL;
    char *frames = NULL;
    const struct poptOption options[] = {
        {"device", 0, POPT_ARG_STRING, (void *)&device, 0, "vulkan (the default) or opengl", "D"},
        {"check", 0, POPT_ARG_NONE, &self.check, 0,
         "compare every imported and persistent resource with a plain run", NULL},
        {"scale", 0, POPT_ARG_STRING, (void *)&scale, 0,
         "multiply the sides of textures by F, and the sizes of buffers by its square", "F"},
        {"frames", 0, POPT_ARG_STRING, (void *)&frames, 0, "3 with --check, and otherwise 10", "N"},
        {"plain", 0, POPT_ARG_NONE, &self.plain, 0, "measure the plain run too", NULL},
        {"validate", 0, POPT_ARG_NONE, &self.validate, 0,
         "insist on the API's validation, which --check uses where it is installed", NULL},
        {"no-validate", 0, POPT_ARG_NONE, &self.no_validate, 0, "check contents alone", NULL},
        PLANNING_OPTIONS,
        POPT_AUTOHELP POPT_TABLEEND};
    arguments parsed = {"FILE... [OPTION...]", .least = 1, .most = 1, .repeats = true};
    int status = STATUS_USAGE;
    if (parse_arguments(&parsed, argc, argv, options)) {
        uint64_t count = self.check ? CHECKED_FRAMES : MEASURED_FRAMES;
        if (self.validate && self.no_validate)
            complain(STATUS_USAGE, "--validate and --no-validate exclude each other");
        else if (parse_word("--device", device, device_words, &self.api) &&
                 parse_scale(scale, &self.desc.scale) &&
                 parse_number("--frames", frames, 1, MOST_FRAMES, &count))
            status = STATUS_DONE;
        self.desc.frames = (uint32_t)count;
    }
    for (const char *path = parsed.operands[0]; path && status != STATUS_USAGE;
         path = poptGetArg(parsed.context)) {
        int result = run_file(&self, path);
        status = result ? result : status;
    }
    end_arguments(&parsed, options);
    return close_device(&self) && !status ? STATUS_FAILED : status;
}
