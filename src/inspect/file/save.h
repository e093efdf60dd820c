/* A live frame as the JSON of a graph file. A capture keeps it, and adds results as they come. */
#ifndef FGI_SAVE_H
#define FGI_SAVE_H

#include "inspect/common.h"
#include "inspect/json.h"

typedef struct fgi_document {
    json_t *root;
    json_t *resources; /* each one's object in `root`, by its index in the frame; null if vacant */
    bool failed;       /* memory ran out, so something is missing */
} fgi_document;

/* Describes what has been declared. The document must be ended, even if it failed. */
fgi_document fgi_describe_frame(fg_graph *graph, const char *title);
void fgi_end_document(fgi_document *document);

/* Adds what the device needs for each transient of the built frame. */
void fgi_add_memory_needs(fgi_document *document, fg_graph *graph);

/* Gives `value` to an object of the document, or to one of its lists, which is made if need be. */
void fgi_set(fgi_document *document, json_t *object, const char *key, json_t *value);
void fgi_add(fgi_document *document, json_t *owner, const char *list, json_t *value);

/* The names in the file, which are unique. The document owns them. */
json_t *fgi_pass_name(const fgi_document *document, uint32_t pass);
json_t *fgi_resource_name(const fgi_document *document, uint32_t resource);

fg_result fgi_save_document(const fgi_document *document, const char *path, fg_error *error);

#endif
