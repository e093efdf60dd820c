/*
 * Rewrites a graph file's passes. A pass keeps all its uses, and most need nothing else. Where one
 * command cannot carry an input to an output, a helper pass just before it reads that input in the
 * declared way, and hands on a hash in a transient of its own.
 */
#include "script.h"

#include <stdlib.h>

enum {
    DIGEST_BYTES = 1024,
    HELPER_SIDE = 8,    /* of a helper's target, where it is free to choose */
    UNBOUND_SIDE = 128, /* of the viewport of a pass with no targets */
    HELPER_FLAGS = FG_PASS_PINNED | FG_PASS_ASYNC
};

typedef FGI_ARRAY(fg_file_use) use_list;

typedef struct writer {
    script *script;
    const fg_graph_file *source;
    fg_file_pass pass;           /* the one being rewritten */
    use_list uses;               /* its uses, made explicit */
    use_list performed, skipped; /* what it ends up with */
    bool *written;               /* by resource of the source: it holds something by now */
    fg_error *error;
} writer;

static void append(use_list *list, fg_file_use use)
{
    must_reserve(&list->items, &list->capacity, list->count + 1, sizeof use);
    list->items[list->count++] = use;
}

static uint32_t add_resource(script *self, fg_file_resource resource)
{
    uint32_t index = self->resource_count++;
    must_reserve(&self->file.resources, &self->capacities[0], index + 1, sizeof resource);
    must_reserve(&self->headed, &self->capacities[1], index + 1, sizeof *self->headed);
    self->file.resources[index] = resource;
    return index;
}

static uint32_t add_scratch(script *self, const char *name, fg_resource_desc desc)
{
    return add_resource(
        self, (fg_file_resource){
                  .name = name, .desc.resource = desc, .origin = FG_TRANSIENT, .twin = FG_NONE});
}

static uint32_t add_digest(script *self, const char *name)
{
    return add_scratch(self, name, (fg_resource_desc){.type = FG_BUFFER, .size = DIGEST_BYTES});
}

static void add_pass(script *self, fg_file_pass pass, role part)
{
    uint32_t index = self->pass_count++;
    must_reserve(&self->file.passes, &self->capacities[2], index + 1, sizeof pass);
    must_reserve(&self->roles, &self->capacities[3], index + 1, sizeof part);
    pass.first_use = self->use_count;
    pass.use_count = pass.first_link = pass.link_count = 0;
    self->file.passes[index] = pass;
    self->roles[index] = part;
}

/* To the latest pass. */
static void add_use(script *self, fg_file_use use, bool performed)
{
    must_reserve(&self->file.uses, &self->capacities[4], self->use_count + 1, sizeof use);
    self->file.uses[self->use_count++] = use;
    self->file.passes[self->pass_count - 1].use_count++;
    self->roles[self->pass_count - 1].performed += performed;
}

static void add_link(script *self, fg_declared_link link)
{
    must_reserve(&self->file.links, &self->capacities[5], self->file.link_count + 1, sizeof link);
    self->file.links[self->file.link_count++] = link;
}

static void add_helper(script *self, const char *name, fg_pass_kind kind, uint32_t flags)
{
    flags &= kind == FG_RENDER ? ~(uint32_t)FG_PASS_ASYNC : ~0U;
    add_pass(self, (fg_file_pass){.name = name, .kind = kind, .flags = flags}, (role){kind, 0});
}

/* ---- Uses ---- */

static fg_resource_type view_of(const fg_resource_desc *desc, const fg_use *use)
{
    bool whole = use->layers == desc->layers;
    if (use->view && (use->view != FG_TEXTURE_CUBE || use->usage == FG_SAMPLED))
        return use->view;
    if (desc->type == FG_TEXTURE_3D ||
        (desc->type == FG_TEXTURE_CUBE && whole && use->usage == FG_SAMPLED))
        return desc->type;
    return use->layers == 1 ? FG_TEXTURE_2D : FG_TEXTURE_ARRAY;
}

/* Fills in the defaults of a use. */
static fg_file_use made_explicit(const script *self, fg_file_use entry)
{
    const fg_resource_desc *desc = desc_of(self, &entry);
    fg_use *use = &entry.use;
    bool target = fgi_is_target(use->usage);
    bool buffer = desc->type == FG_BUFFER;
    uint32_t layers = target && desc->type == FG_TEXTURE_3D ? fgi_mip_extent(desc->depth, use->mip)
                                                            : desc->layers;
    if (!use->mips)
        use->mips = target || buffer ? 1 : desc->mips - use->mip;
    if (!use->layers)
        use->layers = buffer ? 1 : layers - use->layer;
    if (!use->aspects)
        use->aspects = aspects_of(desc);
    if (use->usage == FG_SAMPLED && use->aspects == FGI_DEPTH_STENCIL)
        use->aspects = FG_DEPTH_ASPECT;
    if (is_bound(use->usage) && !buffer)
        use->view = view_of(desc, use);
    entry.whole = false;
    return entry;
}

/* A use of `resource` with the range of `like`, or all of it. A write discards. */
static fg_file_use new_use(const script *self, uint32_t resource, fg_usage usage, bool writes,
                           const fg_use *like)
{
    fg_use use = like ? *like : (fg_use){0};
    use.usage = usage;
    use.load = writes ? FG_DISCARD : FG_KEEP;
    return made_explicit(self, (fg_file_use){use, resource, FG_NO_SLOT, writes, false});
}

/* Adds reads to the latest pass, a compute pass, of all that `range` covers. */
static void read_in_shader(script *self, uint32_t resource, const fg_use *range)
{
    fg_use part = *range;
    bool buffer = self->file.resources[resource].desc.resource.type == FG_BUFFER;
    for (uint32_t aspect = FG_COLOR_ASPECT; aspect <= FG_STENCIL_ASPECT; aspect <<= 1) {
        part.aspects = aspect;
        if (range->aspects & aspect)
            add_use(self, new_use(self, resource, buffer ? FG_STORAGE : FG_SAMPLED, false, &part),
                    true);
    }
}

/* A binding finds its use by range, so uses of one range must agree on their view. */
static void list_use(writer *w, fg_file_use entry)
{
    for (const fg_file_use *old = w->uses.items; old < w->uses.items + w->uses.count; old++)
        if (old->resource == entry.resource && old->use.usage == entry.use.usage &&
            old->use.layer == entry.use.layer && old->use.layers == entry.use.layers)
            entry.use.view = old->use.view;
    append(&w->uses, entry);
}

/* A shader reaches one mip of a storage texture through each binding. */
static void list_uses(writer *w)
{
    w->uses.count = w->performed.count = w->skipped.count = 0;
    for (uint32_t i = 0; i < w->pass.use_count; i++) {
        fg_file_use entry = made_explicit(w->script, w->source->uses[w->pass.first_use + i]);
        uint32_t pieces = entry.use.usage == FG_STORAGE ? entry.use.mips : 1;
        entry.use.mips /= pieces;
        for (; pieces; pieces--, entry.use.mip++)
            list_use(w, entry);
    }
}

/* ---- Copy passes ---- */

static bool can_copy(const script *self, const fg_file_use *target, const fg_file_use *source)
{
    const fg_resource_desc *to = desc_of(self, target);
    const fg_resource_desc *from = desc_of(self, source);
    const fg_use *a = &target->use;
    const fg_use *b = &source->use;
    if (to->type == FG_BUFFER)
        return to->size == from->size &&
               self->headed[source->resource] >= self->headed[target->resource];
    return to->format == from->format && to->samples == from->samples && a->mips == b->mips &&
           a->layers == b->layers && a->aspects == b->aspects &&
           (to->type == FG_TEXTURE_3D) == (from->type == FG_TEXTURE_3D) &&
           fgi_mip_extent(to->width, a->mip) == fgi_mip_extent(from->width, b->mip) &&
           fgi_mip_extent(to->height, a->mip) == fgi_mip_extent(from->height, b->mip) &&
           fgi_mip_extent(to->depth, a->mip) == fgi_mip_extent(from->depth, b->mip);
}

/* Whether each read can be copied to the write in the same place. */
static bool pairs_up(const writer *w, uint32_t reads)
{
    const fg_file_use *uses = w->uses.items;
    if (reads * 2 != w->uses.count)
        return false;
    for (uint32_t i = 0; i < reads; i++)
        if (!can_copy(w->script, &uses[reads + i], &uses[i]) ||
            is_overwritten(w->uses.items, w->uses.count, &uses[i]))
            return false;
    return true;
}

/* An async pass cannot clear textures, and only plain colour can be uploaded on every device. */
static bool can_fill(const writer *w)
{
    for (uint32_t i = 0; i < w->uses.count && w->pass.flags & FG_PASS_ASYNC; i++)
        if (w->uses.items[i].use.aspects != FG_COLOR_ASPECT ||
            desc_of(w->script, &w->uses.items[i])->samples > 1)
            return false;
    return true;
}

static uint32_t add_twin(script *self, const fg_file_use *use)
{
    uint32_t twin =
        add_scratch(self, self->file.resources[use->resource].name, *desc_of(self, use));
    self->headed[twin] = self->headed[use->resource];
    return twin;
}

/* Copies each source to a twin, and hashes the twins into the buffer that this returns. */
static uint32_t digest_sources(writer *w, uint32_t reads)
{
    script *self = w->script;
    uint32_t flags = w->pass.flags & HELPER_FLAGS;
    uint32_t keep = reads == w->uses.count ? FG_PASS_KEEP : 0;
    use_list twins = {0};
    for (const fg_file_use *read = w->uses.items; read < w->uses.items + reads; read++) {
        if (is_overwritten(w->uses.items, w->uses.count, read) && !w->written[read->resource])
            continue; /* it is this pass that gives it contents */
        append(&twins, new_use(self, add_twin(self, read), FG_COPY, true, &read->use));
        add_helper(self, w->pass.name, FG_TRANSFER, flags | keep);
        add_use(self, *read, true);
        add_use(self, twins.items[twins.count - 1], true);
    }
    uint32_t digest = add_digest(self, w->pass.name);
    add_helper(self, w->pass.name, FG_COMPUTE, flags);
    for (uint32_t i = 0; i < twins.count; i++)
        read_in_shader(self, twins.items[i].resource, &twins.items[i].use);
    add_use(self, new_use(self, digest, FG_STORAGE, true, NULL), true);
    free(twins.items);
    return digest;
}

/* Fills a twin of the target from the digest, and returns the read of it. */
static fg_file_use prepare_target(writer *w, const fg_file_use *write, uint32_t digest)
{
    script *self = w->script;
    uint32_t twin = add_twin(self, write);
    fg_resource_type type = desc_of(self, write)->type;
    fg_usage usage = write->use.aspects == FG_COLOR_ASPECT ? FG_COLOR : FG_DEPTH;
    fg_use part = write->use;
    part.mips = 1;
    part.layers = type == FG_TEXTURE_3D ? 0 : part.layers;
    for (; part.mip < write->use.mip + write->use.mips; part.mip++) {
        add_helper(self, w->pass.name, type == FG_BUFFER ? FG_COMPUTE : FG_RENDER,
                   w->pass.flags & HELPER_FLAGS);
        add_use(self, new_use(self, digest, FG_STORAGE, false, NULL), true);
        add_use(self, new_use(self, twin, type == FG_BUFFER ? FG_STORAGE : usage, true, &part),
                true);
    }
    return new_use(self, twin, FG_COPY, false, &write->use);
}

/* Moves the reads to the front, each side in its order, and returns their count. */
static uint32_t sort_reads_first(use_list *uses)
{
    uint32_t reads = 0;
    for (uint32_t i = 0; i < uses->count; i++) {
        fg_file_use use = uses->items[i];
        if (!use.writes) {
            memmove(&uses->items[reads + 1], &uses->items[reads], (i - reads) * sizeof use);
            uses->items[reads++] = use;
        }
    }
    return reads;
}

/* A copy cannot hash, so sources that do not pair up with the targets go through shaders. */
static void rewrite_copies(writer *w)
{
    const fg_file_use *uses = w->uses.items;
    uint32_t reads = sort_reads_first(&w->uses);
    bool direct = reads ? pairs_up(w, reads) : can_fill(w);
    uint32_t digest = direct ? FG_NONE : digest_sources(w, reads);
    for (uint32_t i = reads; i < w->uses.count && !direct; i++)
        append(&w->performed, prepare_target(w, &uses[i], digest));
    for (uint32_t i = 0; i < w->uses.count; i++)
        append(direct || i >= reads ? &w->performed : &w->skipped, uses[i]);
}

/* ---- Render and compute passes ---- */

static fg_resource_desc helper_target(const script *self, const fg_file_use *read)
{
    fg_resource_desc desc = {FG_RGBA8_UNORM, HELPER_SIDE, HELPER_SIDE,  .depth = 1,
                             .layers = 1,    .mips = 1,   .samples = 1, .type = FG_TEXTURE_2D};
    if (read->use.usage == FG_DEPTH) {
        desc.width = fgi_mip_extent(desc_of(self, read)->width, read->use.mip);
        desc.height = fgi_mip_extent(desc_of(self, read)->height, read->use.mip);
        desc.samples = desc_of(self, read)->samples;
        desc.layers = read->use.layers;
        desc.type = desc.layers > 1 ? FG_TEXTURE_ARRAY : FG_TEXTURE_2D;
    }
    return desc;
}

/* Has a helper make the read, and returns the read of what the helper wrote. */
static fg_file_use read_by_helper(writer *w, fg_file_use read, fg_pass_kind kind)
{
    script *self = w->script;
    bool draws = kind == FG_RENDER;
    uint32_t scratch = draws ? add_scratch(self, w->pass.name, helper_target(self, &read))
                             : add_digest(self, w->pass.name);
    read.slot = FG_NO_SLOT;
    add_helper(self, w->pass.name, kind, w->pass.flags & HELPER_FLAGS);
    add_use(self, read, true);
    add_use(self, new_use(self, scratch, draws ? FG_COLOR : FG_STORAGE, true, NULL), true);
    return new_use(self, scratch, draws ? FG_SAMPLED : FG_STORAGE, false, NULL);
}

static void rewrite_shading(writer *w, fg_pass_kind kind)
{
    const fg_file_use *end = w->uses.items + w->uses.count;
    bool outputs = false;
    bool targets = false;
    bool from_fragments = false;
    for (const fg_file_use *use = w->uses.items; use < end; use++) {
        outputs |= use->writes;
        targets |= use->writes && fgi_is_target(use->use.usage);
        from_fragments |= use->writes && use->use.stages != FG_VERTEX_STAGE;
    }
    uint32_t fed = 0; /* a command takes one buffer of each kind */
    for (const fg_file_use *use = w->uses.items; use < end; use++) {
        fg_usage usage = use->use.usage;
        /* Reading it would race with the write, which takes in the old contents itself. */
        if (desc_of(w->script, use)->type == FG_BUFFER &&
            is_overwritten(w->uses.items, w->uses.count, use)) {
            append(&w->skipped, *use);
            continue;
        }
        bool lost = !use->writes && (fed >> usage & 1 || (usage == FG_DEPTH && !targets) ||
                                     (use->use.stages == FG_FRAGMENT_STAGE && !from_fragments));
        fed |= (uint32_t)is_feed(usage) << usage;
        append(lost && outputs ? &w->skipped : &w->performed, *use);
        if (lost && outputs)
            append(&w->performed, read_by_helper(w, *use, kind));
    }
}

/* ---- Any pass ---- */

static fg_result refuse(const writer *w, const char *reason)
{
    return fgi_make_error(w->error, FG_ERROR_UNSUPPORTED, "no stand-in can run pass \"%.200s\": %s",
                          w->pass.name, reason);
}

/* How the pass is performed; FG_PLAIN if it does nothing. */
static fg_result choose_kind(const writer *w, fg_pass_kind *kind)
{
    uint32_t usages = 0;
    uint32_t targets = 0;
    bool idle = w->pass.flags & FG_PASS_IDLE;
    for (const fg_file_use *use = w->uses.items; use < w->uses.items + w->uses.count; use++) {
        usages |= 1U << use->use.usage;
        targets += fgi_is_target(use->use.usage) ? 2U - use->writes : 0;
        if (idle && use->writes && w->script->headed[use->resource] && !w->written[use->resource])
            return refuse(w, "it is idle, and so leaves zeros in a buffer that feeds draws");
    }
    *kind = idle ? FG_PLAIN : w->pass.kind;
    if (!idle && w->pass.flags & FG_PASS_FACTORY && targets != 1)
        return refuse(w, "a factory must have just one target to choose, and write it");
    if (idle || w->pass.kind != FG_PLAIN || !usages)
        return FG_OK;
    *kind = usages == 1U << FG_COPY ? FG_TRANSFER : FG_COMPUTE;
    uint32_t dispatched =
        1U << FG_SAMPLED | 1U << FG_STORAGE | 1U << FG_UNIFORM | 1U << FG_INDIRECT;
    if (*kind == FG_COMPUTE && usages & ~dispatched)
        return refuse(w, "a plain pass must either only copy or only dispatch; split it");
    return FG_OK;
}

/* Scales and clips the viewport. A discard promises every texel, so there the viewport goes. */
static void fit_viewport(writer *w, double scale)
{
    fg_rect *rect = &w->pass.viewport;
    double width = 0;
    double height = 0;
    for (const fg_file_use *use = w->uses.items; use < w->uses.items + w->uses.count; use++) {
        if (fgi_is_target(use->use.usage)) {
            width = fgi_mip_extent(desc_of(w->script, use)->width, use->use.mip);
            height = fgi_mip_extent(desc_of(w->script, use)->height, use->use.mip);
            rect->width *= use->use.load != FG_DISCARD;
        }
    }
    double left = FGI_MAX(rect->x * scale, 0);
    double top = FGI_MAX(rect->y * scale, 0);
    double right = FGI_MIN(((double)rect->x + rect->width) * scale, width);
    double bottom = FGI_MIN(((double)rect->y + rect->height) * scale, height);
    if (w->pass.flags & FG_PASS_NO_TARGETS)
        *rect = (fg_rect){0, 0, UNBOUND_SIDE, UNBOUND_SIDE};
    else if (right - left < 1 || bottom - top < 1)
        *rect = (fg_rect){0};
    else
        *rect = (fg_rect){(int32_t)left, (int32_t)top, (uint32_t)(right - left),
                          (uint32_t)(bottom - top)};
}

/* A persistent resource may go to any queue, where the import that it stands for may not. */
static void keep_queue(writer *w)
{
    for (uint32_t i = 0; i < w->uses.count; i++) {
        const fg_file_resource *resource = &w->source->resources[w->uses.items[i].resource];
        if (resource->origin == FG_IMPORTED && !resource->desc.shared)
            w->pass.flags &= ~(uint32_t)FG_PASS_ASYNC;
    }
}

static fg_result rewrite_pass(writer *w, double scale)
{
    fg_pass_kind kind = FG_PLAIN;
    list_uses(w);
    if (choose_kind(w, &kind))
        return w->error->code;
    keep_queue(w);
    if (w->pass.kind == FG_RENDER)
        fit_viewport(w, scale);
    if (kind == FG_TRANSFER)
        rewrite_copies(w);
    else if (kind != FG_PLAIN)
        rewrite_shading(w, kind);
    const use_list *skipped = kind == FG_PLAIN ? &w->uses : &w->skipped;
    add_pass(w->script, w->pass, (role){kind, 0});
    for (uint32_t i = 0; i < w->performed.count; i++)
        add_use(w->script, w->performed.items[i], true);
    for (uint32_t i = 0; i < skipped->count; i++)
        add_use(w->script, skipped->items[i], false);
    for (uint32_t i = 0; i < w->uses.count; i++)
        w->written[w->uses.items[i].resource] |= w->uses.items[i].writes;
    return FG_OK;
}

/* Pass p of the source has become those from starts[p] up to starts[p + 1]: its helpers, then it.
   A dependency binds them all. */
static void rewrite_links(script *self, const fg_graph_file *file, const uint32_t *starts)
{
    for (const fg_declared_link *link = file->links; link < file->links + file->link_count;
         link++) {
        uint32_t end = starts[link->pass + 1];
        if (link->kind == FG_LINK_RELEASES) {
            add_link(self, (fg_declared_link){end - 1, link->other, link->kind});
            continue;
        }
        for (uint32_t pass = starts[link->pass]; pass < end; pass++)
            for (uint32_t other = starts[link->other]; other < starts[link->other + 1]; other++)
                add_link(self, (fg_declared_link){pass, other, link->kind});
    }
}

/* The passes before and after the frame. A seed is a copy pass with no source. */
static void add_seeds_and_digests(script *self)
{
    for (uint32_t i = 0; i < self->file.resource_count; i++) {
        const fg_file_resource *resource = &self->file.resources[i];
        if (resource->origin == FG_PERSISTENT && !resource->previous) {
            add_helper(self, resource->name, FG_TRANSFER, 0);
            add_use(self, new_use(self, i, FG_COPY, true, NULL), true);
        }
    }
    self->first_digest = self->pass_count;
    for (uint32_t i = 0; i < self->file.resource_count; i++) {
        fg_file_resource resource = self->file.resources[i];
        uint32_t aspects = aspects_of(&resource.desc.resource);
        if (resource.origin != FG_PERSISTENT ||
            (aspects == FG_COLOR_ASPECT && resource.desc.resource.samples <= 1))
            continue;
        uint32_t digest = add_digest(self, resource.name);
        add_helper(self, resource.name, FG_COMPUTE, 0);
        add_use(self, new_use(self, digest, FG_STORAGE, true, NULL), true);
        read_in_shader(self, i, &(fg_use){.aspects = aspects});
    }
}

fg_result write_script(script *self, const fg_graph_file *file, double scale, fg_error *error)
{
    *self = (script){.file.name = file->name};
    writer w = {self, file, .written = must_allocate(file->resource_count, sizeof(bool)),
                .error = error};
    uint32_t *starts = must_allocate(file->pass_count, sizeof *starts);
    for (uint32_t i = 0; i < file->resource_count; i++) {
        fg_file_resource resource = file->resources[i];
        resource.origin = resource.origin == FG_IMPORTED ? FG_PERSISTENT : resource.origin;
        w.written[add_resource(self, resource)] = resource.origin == FG_PERSISTENT;
    }
    fg_result result = shape_resources(self, file, scale, error);
    for (uint32_t i = 0; i < file->pass_count && !result; i++) {
        w.pass = file->passes[i];
        result = rewrite_pass(&w, scale);
        starts[i + 1] = self->pass_count;
    }
    if (!result) {
        rewrite_links(self, file, starts);
        self->file.pass_count = self->pass_count;
        self->file.resource_count = self->resource_count;
        self->file.use_count = self->use_count;
        add_seeds_and_digests(self);
    }
    void *lists[] = {w.uses.items, w.performed.items, w.skipped.items};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        free(lists[i]);
    free(w.written);
    free(starts);
    return result;
}

void free_script(script *self)
{
    void *arrays[] = {self->file.resources, self->file.passes, self->file.uses,
                      self->file.links,     self->roles,       self->headed};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        free(arrays[i]);
}
