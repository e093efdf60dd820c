/* Frame passes and cameras, which share one table and one kind of list. */
#ifndef FGI_FRAME_PASS_H
#define FGI_FRAME_PASS_H

#include "declare/graph.h"

typedef struct fgi_recipe_link {
    uint64_t other; /* a handle's id */
    fg_link_kind kind;
} fgi_recipe_link;

/* What a frame pass declared, in the very form that a frame holds, so that adding it is a copy. */
typedef struct fgi_recipe {
    fg_declared_pass key;
    bool in_use;      /* it was added to a frame, so a repeated declaration would pile up */
    uint64_t checked; /* 1 + the graph's destructions when all its handles were seen to last */
    fgi_pass pass;
    fgi_uses uses;
    FGI_ARRAY(fgi_recipe_link) links;
    FGI_ARRAY(fg_resource) resources; /* one for each use */
    fgi_extras extras;
} fgi_recipe;

typedef struct fgi_pass_list {
    uint64_t *items;
    uint32_t count, capacity;
    uint32_t cursor; /* the next to be added to the frame; edits move it, so that none is skipped */
} fgi_pass_list;

typedef struct fgi_camera {
    fg_camera_desc desc;
    uint64_t birth;
    fg_pass scene;
} fgi_camera;

typedef struct fgi_frame_pass {
    uint64_t id;
    /* The last frame that held it, and where. `first_use` is FG_NONE if that copy is spent. */
    uint64_t frame_id;
    uint32_t index, first_use, use_count, group;
    bool enabled, execute_enabled;
    bool has_callbacks; /* that run when it is added */
    bool adding;        /* it is on the path from the root that is being added */
    bool drafted;       /* its frame_update declared something, so `draft` counts for this frame */
    bool has_lists;     /* of before or after passes, that are not empty */
    fgi_recipe recipe;  /* up to its `checked`, all that an unchanged leaf needs is in 64 bytes */
    fgi_pass_list lists[FG_REPLACING_PASSES + 1];
    fg_frame_pass_desc desc;
    struct fgi_frame_pass *owner; /* the camera whose own pass it is */
    fgi_recipe *draft;
    fgi_arena arena;    /* for fg_pass_memory */
    fgi_camera *camera; /* set if it is a camera, and then only its lists and name count */
} fgi_frame_pass;

/* frame_pass.c */
fgi_frame_pass *fgi_create_frame_pass(fg_graph *graph, const fg_frame_pass_desc *desc);
void fgi_destroy_frame_pass(fg_graph *graph, fgi_frame_pass *pass);
void fgi_destroy_frame_passes(fg_graph *graph);
/* The frame pass of a handle; else NULL, with an error kept. */
fgi_frame_pass *fgi_need_frame_pass(fg_pass handle, const char *call);
void fgi_list_insert(fg_graph *graph, fgi_frame_pass *parent, fg_list list, size_t index,
                     fg_pass pass);
void fgi_list_remove(fg_graph *graph, fgi_frame_pass *parent, fg_list list, fg_pass pass);
fg_pass fgi_list_at(fg_graph *graph, fgi_frame_pass *parent, fg_list list, size_t index);

/* recipe.c */
fgi_recipe *fgi_open_recipe(fg_pass handle, const char *call);
void fgi_note_use(fg_graph *graph, fgi_recipe *recipe, fg_resource resource);
void fgi_note_link(fg_graph *graph, fgi_recipe *recipe, uint64_t other, fg_link_kind kind);
void fgi_forget_uses(fgi_recipe *recipe, uint32_t first, uint32_t count);
void fgi_free_recipe(fg_graph *graph, fgi_recipe *recipe);

/* tree.c */
void fgi_add_list(fg_graph *graph, fgi_frame_pass *parent, fg_list list);
void fgi_add_tree(fg_graph *graph, fgi_frame_pass *pass, uint32_t group);

/* The frame pass or camera with that id, or NULL. */
static inline fgi_frame_pass *fgi_find_frame_pass(const fg_graph *graph, uint64_t id)
{
    uint32_t index = FGI_INDEX(id);
    fgi_frame_pass *pass =
        index < graph->frame_passes.count ? graph->frame_passes.items[index] : NULL;
    return pass && pass->id == id ? pass : NULL;
}

#endif
