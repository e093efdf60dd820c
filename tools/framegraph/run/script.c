/* Writes the script of a graph file, pass by pass. */
#include "writer.h"

#include <stdlib.h>

enum {
    UNBOUND_SIDE = 128 /* of the viewport of a pass with no targets */
};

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
    /* Loops take the ends of these, even while they are empty. */
    must_reserve(&w.uses.items, &w.uses.capacity, 1, sizeof(fg_file_use));
    must_reserve(&self->file.resources, &self->capacity.resources, 1, sizeof(fg_file_resource));
    must_reserve(&self->file.passes, &self->capacity.passes, 1, sizeof(fg_file_pass));
    must_reserve(&self->file.uses, &self->capacity.uses, 1, sizeof(fg_file_use));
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
