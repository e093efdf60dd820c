/* The device's heaps, textures, buffers and views: making, finding and, in due time, destroying. */
#ifndef FGI_OBJECTS_H
#define FGI_OBJECTS_H

#include "declare/graph.h"

/* An entry of a hash table, at the start of what it stands for. */
typedef struct fgi_link {
    struct fgi_link *next;
    uint64_t hash;
} fgi_link;

typedef FGI_ARRAY(fgi_link *) fgi_table;

typedef struct fgi_view {
    fgi_link link;
    struct fgi_view *sibling;
    struct fgi_object *object;
    fg_range range;
    uint64_t handle;
} fgi_view;

/* A texture or buffer, a heap, or both; or only the views of something that the user owns. */
typedef struct fgi_object {
    fgi_link link; /* among the transients, and later among the garbage */
    fg_object_desc desc;
    const struct fgi_object *placed_in; /* NULL if it has a heap of its own */
    uint64_t offset;
    uint64_t handle;
    void *heap;
    uint64_t heap_size;
    fgi_view *views;
    uint64_t claim;      /* the last plan to take it */
    uint64_t last_frame; /* of garbage: the newest frame that may use it */
    uint32_t references;
    uint32_t equals; /* how many more like it that plan took */
    bool owns_handle, owns_heap;
} fgi_object;

typedef struct fgi_objects {
    fgi_table transients, views;
    fgi_link *garbage, *last_garbage; /* oldest first */
    uint64_t claims;
    fgi_link *spare_objects, *spare_views;
} fgi_objects;

/* Each returns NULL or false, with an error kept, on failure. */
fgi_object *fgi_create_heap(fg_graph *graph, const fg_memory_needs *needs, const char *name);
fgi_object *fgi_create_object(fg_graph *graph, const fg_object_desc *desc, const fgi_object *heap,
                              uint64_t offset, const char *name);
fgi_object *fgi_borrow_object(fg_graph *graph, const fg_shape *shape, uint64_t handle);
/* A reference to an object that the plan `claim` does not hold yet, made if there is none. */
fgi_object *fgi_claim_transient(fg_graph *graph, const fg_object_desc *desc, const fgi_object *heap,
                                uint64_t offset, uint64_t claim, const char *name);
bool fgi_find_view(fg_graph *graph, fgi_object *object, fg_range range, const char *name,
                   uint64_t *view);

void fgi_release_transient(fg_graph *graph, fgi_object *object);
/* Destroys the object once the frames recorded so far have finished. NULL is ignored. */
void fgi_retire(fg_graph *graph, fgi_object *object);
void fgi_destroy_garbage(fg_graph *graph, uint64_t finished);
void fgi_free_spare_objects(fg_graph *graph);

#endif
