/* A graph file, rewritten so that stand-in passes can perform it. */
#ifndef SCRIPT_H
#define SCRIPT_H

#include <framegraph/inspect.h>

#include "base/format.h"
#include "basics.h"

/* A buffer that feeds draws starts with a header, so that any pass may fill it with hashes and each
   command in it still draws one triangle over the viewport. These are offsets in bytes. */
enum {
    HEADER_INDICES = 0,
    HEADER_DRAW = 16,
    HEADER_INDEXED_DRAW = 32,
    HEADER_DISPATCH = 52,
    HEADER_END = 64, /* where the vertex data is */
    VERTEX_BYTES = 16
};

/* What the script knows of a pass, beside its declaration. */
typedef struct role {
    fg_pass_kind kind;  /* how it is performed, which for a plain pass follows from its uses */
    uint32_t performed; /* its first uses. The others are declared, and read by a helper pass */
} role;

/*
 * The passes are the frame's, then those that seed the outputs, then those that digest the outputs
 * which cannot be read back. Every range is explicit, and every import has become persistent.
 */
typedef struct script {
    fg_graph_file file; /* the frame alone: its arrays go on with the rest */
    role *roles;        /* by pass */
    bool *headed;       /* by resource: it starts with a header */
    uint32_t first_digest, pass_count, resource_count, use_count;
    struct {
        uint32_t resources, headed, passes, roles, uses, links;
    } capacity;
} script;

/* Fails if the file is wrong, or asks for what no stand-in can do. The script borrows the file's
   names, and needs free_script either way. */
fg_result write_script(script *self, const fg_graph_file *file, double scale, fg_error *error);
void free_script(script *self);

/* Gives the resources the shapes that they have in `file`, at `scale`. */
fg_result shape_resources(script *self, const fg_graph_file *file, double scale, fg_error *error);

static inline fg_resource_desc *desc_of(const script *self, const fg_file_use *use)
{
    return &self->file.resources[use->resource].desc.resource;
}

static inline uint32_t aspects_of(const fg_resource_desc *desc)
{
    return desc->format ? fg_describe_format(desc->format)->aspects : FG_COLOR_ASPECT;
}

static inline bool is_bound(fg_usage usage)
{
    return usage == FG_SAMPLED || usage == FG_STORAGE || usage == FG_UNIFORM;
}

static inline bool is_feed(fg_usage usage)
{
    return usage == FG_VERTEX || usage == FG_INDEX || usage == FG_INDIRECT;
}

static inline bool spans_meet(uint32_t first, uint32_t count, uint32_t other, uint32_t other_count)
{
    return first < other + other_count && other < first + count;
}

/* Whether `write` writes some of what `read` reads. */
static inline bool overwrites(const fg_file_use *write, const fg_file_use *read)
{
    const fg_use *a = &write->use;
    const fg_use *b = &read->use;
    return write->writes && !read->writes && write->resource == read->resource &&
           a->aspects & b->aspects && spans_meet(a->mip, a->mips, b->mip, b->mips) &&
           spans_meet(a->layer, a->layers, b->layer, b->layers);
}

static inline bool is_overwritten(const fg_file_use *uses, uint32_t count, const fg_file_use *read)
{
    for (uint32_t i = 0; i < count; i++)
        if (overwrites(&uses[i], read))
            return true;
    return false;
}

#endif
