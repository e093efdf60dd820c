/*
 * A pass keeps all its uses, and most need nothing else. Where one command cannot carry an input to
 * an output, a helper pass just before it reads that input in the declared way, and hands on a hash
 * in a transient of its own.
 */
#include "writer.h"

#include <stdlib.h>

enum {
    HELPER_SIDE = 8, /* of a helper's target, where it is free to choose */
    HELPER_FLAGS = FG_PASS_PINNED | FG_PASS_ASYNC
};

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
void rewrite_copies(writer *w)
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

void rewrite_shading(writer *w, fg_pass_kind kind)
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
