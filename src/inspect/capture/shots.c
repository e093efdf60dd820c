/* Saving contents: choosing the pass to hook, reading back, and storing what arrives. */
#include "inspect/capture/capture.h"

#include "base/format.h"
#include "inspect/capture/picture.h"
#include "inspect/words.h"

enum {
    THUMBNAIL_SIDE = 256,
    MOST_THUMBNAILS = 256,
    MOST_THUMBNAIL_MIB = 1024 /* of readback memory */
};

typedef struct bytes {
    const void *data;
    size_t size;
} bytes;

static bool write_bytes(FILE *out, const void *data)
{
    const bytes *block = data;
    fwrite(block->data, 1, block->size, out);
    return block->data != NULL;
}

static void save_beside(const fgi_shot *shot, const char *ending, bytes block)
{
    const fg_capture_desc *desc = &shot->capture->desc;
    char path[FILENAME_MAX + 32];
    snprintf(path, sizeof path, "%s.%u.%s", desc->path ? desc->path : desc->report, shot->number,
             ending);
    fgi_write_file(path, write_bytes, &block, fgi_first_error(shot->capture));
}

static void add_picture(const fgi_shot *shot, const char *thumbnail, const char *note)
{
    fgi_document *document = &shot->capture->document;
    fgi_add(document, document->root, "pictures",
            json_pack("{sO sO si si ss ss ss*}", "resource",
                      fgi_resource_name(document, shot->resource), "after",
                      fgi_pass_name(document, shot->after), "mip", (int)shot->region.mip, "layer",
                      (int)shot->region.layer, "aspect",
                      fgi_bit_word(fgi_aspect_words, shot->region.aspect), "note", note,
                      "thumbnail", thumbnail));
}

static void store_texture(const fgi_shot *shot, const fg_readback *readback)
{
    const fg_allocator *allocator = shot->capture->allocator;
    fgi_texels texels = fgi_survey_texels(readback, shot->region.aspect);
    char note[128];
    int length = snprintf(note, sizeof note, "Values %.4g to %.4g", texels.low, texels.high);
    if (texels.broken)
        snprintf(note + length, sizeof note - (size_t)length, "; %llu texels are NaN or infinite",
                 (unsigned long long)texels.broken);
    size_t size;
    unsigned char *png = fgi_make_png(&texels, THUMBNAIL_SIDE, allocator, &size);
    char *text = png ? fgi_base64(png, size, allocator) : NULL;
    shot->capture->document.failed |= !text;
    add_picture(shot, text, note);
    fg_free(allocator, text);
    fg_free(allocator, png);
    if (shot->number) {
        png = fgi_make_png(&texels, FG_MAX_EXTENT, allocator, &size);
        save_beside(shot, "png", (bytes){png, size});
        fg_free(allocator, png);
    }
}

static void arrive(const fg_readback *readback, void *user)
{
    const fgi_shot *shot = user;
    shot->capture->in_flight--;
    if (readback->result) {
        fgi_make_error(fgi_first_error(shot->capture), readback->result,
                       "The captured frame did not finish, so its contents are missing.");
        return;
    }
    if (shot->number)
        save_beside(shot, "bin", (bytes){readback->data, readback->size});
    if (readback->format)
        store_texture(shot, readback);
    else
        add_picture(shot, NULL, "A buffer, saved beside the capture");
}

/* A built frame may be run again, and only its first run is captured. */
static void take(fg_context *context, fgi_shot *shot)
{
    fg_region source = shot->region;
    if (shot->taken)
        return;
    if (shot->resolved.id) {
        source = (fg_region){.resource = shot->resolved};
        fg_copy(context, &source, &shot->region);
    }
    shot->taken = true;
    shot->capture->in_flight++;
    fg_read_back(context, &source, arrive, shot);
}

static void run_hook(fg_context *context, void *user)
{
    fgi_shot *shot = user;
    if (shot->before)
        take(context, shot);
    if (shot->hook)
        shot->hook(context, shot->hook_user);
    if (!shot->before)
        take(context, shot);
}

static void install(fgi_shot *shot, uint32_t pass, const fg_declaration *frame)
{
    fg_graph *graph = shot->capture->graph;
    fg_shape shape = frame->resources[shot->resource].shape;
    fg_usage usage = frame->passes[pass].kind == FG_TRANSFER ? FG_COPY : FG_SAMPLED;
    fg_pass_details details = fg_pass_at(graph, pass);
    shot->region.resource = fg_resource_at(graph, shot->resource).handle;
    shot->region.layers = 1;
    shot->hook = shot->before ? details.on_before : details.on_after;
    shot->hook_user = shot->before ? details.on_before_user : details.on_after_user;
    (shot->before ? fg_on_before : fg_on_after)(details.handle, run_hook, shot);
    if (shape.samples > 1) {
        fg_resource_desc desc = {(fg_format)shape.format, shape.width, shape.height, .depth = 0};
        /* Any kind of pass may read it, and a hook may write whatever its pass declared. */
        shot->resolved = fg_create_persistent(graph, "resolved for a capture", &desc);
        fg_reads(details.handle, shot->resolved, usage);
    }
}

typedef struct planner {
    fgi_capture *capture;
    const fg_plan *plan;
    uint32_t *rank; /* of each pass: 1 + its place in the order; 0 if it is culled */
} planner;

static bool use_holds(const fg_declared_use *use, const fg_shape *shape, const fg_region *region)
{
    const fg_range *range = &use->range;
    uint32_t mips = range->mips ? range->mips : shape->mips;
    uint32_t layers = range->layers ? range->layers : FG_MAX_LAYERS;
    if (use->usage == FG_NO_USAGE || (range->aspects && !(range->aspects & region->aspect)))
        return false;
    return region->mip - range->mip < (fgi_is_target(use->usage) ? 1 : mips) &&
           (shape->type == FG_TEXTURE_3D || region->layer - range->layer < layers);
}

/* A hook reaches only what its pass declared. So the contents after some pass are read after the
   last to write them by then, or else ahead of the next to use them. */
static uint32_t find_host(const planner *self, fgi_shot *shot)
{
    fg_declaration frame = fg_get_declaration(self->capture->graph);
    const fg_declared_resource *resource = &frame.resources[shot->resource];
    uint32_t limit = shot->after == FG_NONE ? FG_NONE - 1 : self->rank[shot->after];
    uint32_t last = 0;
    uint32_t next = FG_NONE;
    for (const fg_declared_use *use = frame.uses; use < frame.uses + frame.use_count; use++) {
        uint32_t rank = self->rank[use->pass];
        if (use->resource != shot->resource || !rank ||
            !use_holds(use, &resource->shape, &shot->region))
            continue;
        if (use->pass == shot->after || (rank <= limit && use->load != FG_READ_ONLY))
            last = FGI_MAX(last, rank);
        else if (resource->origin != FG_TRANSIENT)
            next = FGI_MIN(next, rank);
    }
    shot->before = !last;
    return last || next != FG_NONE ? self->plan->order[(last ? last : next) - 1] : FG_NONE;
}

/* Returns why the shot cannot be taken, or NULL. */
static const char *add_shot(const planner *self, fgi_shot shot)
{
    fgi_capture *capture = self->capture;
    fg_declaration frame = fg_get_declaration(capture->graph);
    const fg_shape *shape = &frame.resources[shot.resource].shape;
    uint32_t aspects = fgi_aspects_of(shape);
    if (!shot.region.aspect)
        shot.region.aspect = (fg_aspect)(aspects & -aspects);
    if (shot.region.mip >= shape->mips || shot.region.layer >= shape->layers ||
        shot.region.aspect & ~aspects || shot.region.aspect & (shot.region.aspect - 1))
        return "it has no such mip, layer or aspect";
    if (shape->samples > 1 && aspects != FG_COLOR_ASPECT)
        return "multisampled depth cannot be read back; resolve it, and name that texture";
    if (shot.after != FG_NONE && !self->rank[shot.after])
        return "that pass is culled";
    uint32_t host = find_host(self, &shot);
    if (host == FG_NONE || (shot.before && !shot.number))
        return "no pass that runs has written it by then";
    shot.capture = capture;
    shot.after = shot.after == FG_NONE ? host : shot.after;
    capture->shots[capture->shot_count] = shot;
    install(&capture->shots[capture->shot_count++], host, &frame);
    return NULL;
}

/* By its name in the capture, so that "blur#2" finds the second of two. */
static uint32_t find_name(const fgi_document *document, uint32_t count, const char *wanted,
                          json_t *(*name_of)(const fgi_document *document, uint32_t index))
{
    for (uint32_t i = 0; i < count; i++) {
        const char *name = json_string_value(name_of(document, i));
        if (name && !strcmp(name, wanted))
            return i;
    }
    return FG_NONE;
}

static void add_snapshot(const planner *self, const fg_snapshot *wanted, uint32_t number)
{
    const fgi_document *document = &self->capture->document;
    fg_declaration frame = fg_get_declaration(self->capture->graph);
    fgi_shot shot = {
        .resource = find_name(document, frame.resource_count, wanted->resource, fgi_resource_name),
        .after = wanted->after ? find_name(document, frame.pass_count, wanted->after, fgi_pass_name)
                               : FG_NONE,
        .region = {.mip = wanted->mip, .layer = wanted->layer, .aspect = wanted->aspect},
        .number = number};
    const char *fault = "the frame has no resource of that name";
    if (wanted->after && shot.after == FG_NONE)
        fault = "the frame has no pass of that name";
    else if (shot.resource != FG_NONE)
        fault = add_shot(self, shot);
    if (fault)
        fgi_make_error(fgi_first_error(self->capture), FG_ERROR_ARGUMENT,
                       "Cannot capture \"%s\" after \"%s\": %s.", wanted->resource,
                       wanted->after ? wanted->after : "its last write", fault);
}

/* From the last texture back, as the end of a frame is what a large one can least do without. */
static void add_thumbnails(const planner *self)
{
    fgi_capture *capture = self->capture;
    uint64_t room = (uint64_t)MOST_THUMBNAIL_MIB << 20;
    uint32_t tries = FGI_MIN(MOST_THUMBNAILS, FG_MAX_PICTURES - capture->desc.snapshot_count);
    for (uint32_t i = (uint32_t)json_array_size(capture->document.resources); tries && i--;) {
        fg_declared_resource resource = fg_get_declaration(capture->graph).resources[i];
        const fg_shape *shape = &resource.shape;
        if (shape->type == FG_BUFFER || resource.origin == FG_IMPORTED ||
            resource.origin == FG_VACANT)
            continue;
        uint64_t size = (uint64_t)shape->width * shape->height * shape->depth *
                        fg_describe_format((fg_format)shape->format)->bytes;
        tries--;
        if (size <= room && !add_shot(self, (fgi_shot){.resource = i, .after = FG_NONE}))
            room -= size;
    }
}

void fgi_add_shots(fgi_capture *capture, const fg_plan *plan)
{
    uint32_t pass_count = fg_get_declaration(capture->graph).pass_count;
    planner self = {capture, plan, fg_allocate(capture->allocator, pass_count, sizeof(uint32_t))};
    capture->shots = fg_allocate(capture->allocator, capture->desc.snapshot_count + MOST_THUMBNAILS,
                                 sizeof *capture->shots);
    if (self.rank && capture->shots) {
        for (uint32_t i = 0; i < plan->stats.passes; i++)
            self.rank[plan->order[i]] = i + 1;
        for (uint32_t i = 0; i < capture->desc.snapshot_count; i++)
            add_snapshot(&self, &capture->desc.snapshots[i], i + 1);
        if (capture->desc.thumbnails)
            add_thumbnails(&self);
    } else {
        fgi_no_memory(fgi_first_error(capture));
    }
    fg_free(capture->allocator, self.rank);
}
