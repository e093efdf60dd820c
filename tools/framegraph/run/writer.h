/* What the files that write a script share. */
#ifndef WRITER_H
#define WRITER_H

#include "script.h"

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

/* Each divides the pass's uses into the performed and the skipped, and adds any helpers. */
void rewrite_copies(writer *w);
void rewrite_shading(writer *w, fg_pass_kind kind);

/* ---- Adding to a script ---- */

void append(use_list *list, fg_file_use use);
uint32_t add_resource(script *self, fg_file_resource resource);
uint32_t add_scratch(script *self, const char *name, fg_resource_desc desc);
uint32_t add_digest(script *self, const char *name);
void add_pass(script *self, fg_file_pass pass, role part);

/* To the latest pass. */
void add_use(script *self, fg_file_use use, bool performed);

void add_link(script *self, fg_declared_link link);
void add_helper(script *self, const char *name, fg_pass_kind kind, uint32_t flags);

/* Fills in the defaults of a use. */
fg_file_use made_explicit(const script *self, fg_file_use entry);

/* A use of `resource` with the range of `like`, or all of it. A write discards. */
fg_file_use new_use(const script *self, uint32_t resource, fg_usage usage, bool writes,
                    const fg_use *like);

/* Adds reads to the latest pass, a compute pass, of all that `range` covers. */
void read_in_shader(script *self, uint32_t resource, const fg_use *range);

#endif
