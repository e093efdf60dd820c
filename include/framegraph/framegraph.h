/*
 * Graphs, resources and the pass builder. This header brings in the rest of the core's API.
 *
 * These rules hold for every function of the library, unless its comment says otherwise.
 *   Ownership  Names and descriptors are copied. Callbacks and user pointers are borrowed: those of
 *              a builder pass until the next fg_begin, the others while their owner lives.
 *   Lifetime   Handles made for a frame end at the next fg_begin. A returned pointer belongs to the
 *              graph, and is valid until then too.
 *   Threads    A graph, with all that was made from it, is for one thread at a time. Different
 *              graphs need no locks, even on one device.
 *   Errors     A function that returns no fg_result keeps its error for the next fg_build, or, if
 *              it takes a context, fails the frame that is being recorded.
 */
#ifndef FRAMEGRAPH_FRAMEGRAPH_H
#define FRAMEGRAPH_FRAMEGRAPH_H

#include <framegraph/context.h>
#include <framegraph/frame_pass.h>
#include <framegraph/options.h>
#include <framegraph/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Devices and graphs ---- */

/* Destroys a device that any back end made, after its graphs. NULL is ignored. */
FG_API void fg_destroy_device(fg_device *device);

/* The name of the graphics device, which lives as long as `device`. Any thread. */
FG_API const char *fg_device_name(const fg_device *device);

/* Makes a graph that you own; the device must outlive it. NULL on failure, with the cause in
   `error` if that is given. Any thread. */
FG_API fg_graph *fg_create_graph(fg_device *device, fg_error *error);

/* Does what fg_finish does, then frees the graph with its resources, frame passes and cameras.
   NULL is ignored. Inside one of the graph's callbacks it is refused. */
FG_API void fg_destroy_graph(fg_graph *graph);

/* The latest error that a call on this graph returned. Valid until the next one. */
FG_API const fg_error *fg_last_error(const fg_graph *graph);

/* Returns now the error that was kept for the next fg_build, if there is one: for setting up, where
   a handle came back as none. A frame that was being declared is then over. */
FG_API fg_result fg_take_error(fg_graph *graph);

/* Facts about a format, or NULL if it is none. Static data; any thread. */
FG_API const fg_format_info *fg_describe_format(fg_format format);

/* ---- A frame ---- */

/* Starts declaring a frame, and drops the one before. `backbuffer` may be NULL in a frame that does
   not use one; sizes then follow the last back buffer seen. Returns fg_backbuffer(graph). */
FG_API fg_resource fg_begin(fg_graph *graph, const fg_import_desc *backbuffer);

/* Checks the frame and finds its plan, in the cache or by compiling. Reports the first error of the
   declaration, once; the frame is then over, and the next one starts clean. */
FG_API fg_result fg_build(fg_graph *graph);

/* Builds the frame if need be, runs its callbacks, and submits it. Call it again to run the same
   frame again. A frame that fails submits nothing, unless its back end runs commands as they come.
 */
FG_API fg_result fg_submit(fg_graph *graph);

/* Delivers the readbacks and timings of finished frames, without waiting. Running a frame does this
   too. */
FG_API fg_result fg_poll(fg_graph *graph);

/* Waits for all that the library submitted, then delivers what is due. If you submit frames
   yourself, wait for them first. */
FG_API fg_result fg_finish(fg_graph *graph);

/* Forgets every cached plan, and ends the current frame. */
FG_API void fg_clear_cache(fg_graph *graph);

/* ---- Resources of one frame ---- */

/* A texture or buffer whose contents last from its first use in this frame to its last. The graph
   owns the memory, and shares it with other transients. */
FG_API fg_resource fg_create_transient(fg_graph *graph, const char *name,
                                       const fg_resource_desc *desc);

/* Brings your texture or buffer into this frame. It stays yours, and must live until the frame has
   finished on the GPU. */
FG_API fg_resource fg_import(fg_graph *graph, const char *name, const fg_import_desc *desc);

/* ---- Resources whose handles last until fg_destroy_resource ---- */

/* Stands for whatever each fg_begin is given. The graph owns it, and it lasts as long. */
FG_API fg_resource fg_backbuffer(const fg_graph *graph);

/* A transient that frame passes can declare once. It takes memory only in frames that use it. */
FG_API fg_resource fg_create_retained(fg_graph *graph, const char *name,
                                      const fg_resource_desc *desc);

/* Like fg_import. The views that we make of it are kept, so destroy this handle, or rebind it,
   before your object goes. */
FG_API fg_resource fg_import_retained(fg_graph *graph, const char *name,
                                      const fg_import_desc *desc);

/* A resource that keeps its contents from frame to frame. It starts as zeros. */
FG_API fg_resource fg_create_persistent(fg_graph *graph, const char *name,
                                        const fg_resource_desc *desc);

/* A pair of persistent resources that swap after each frame that writes this one. Write all of it:
   until then it holds what was written the time before last. */
FG_API fg_resource fg_create_history(fg_graph *graph, const char *name,
                                     const fg_resource_desc *desc);

/* The half of a history that holds what was last written. It goes when the history does. */
FG_API fg_resource fg_previous(fg_graph *graph, fg_resource history);

/* False while a persistent or history resource is new or newly resized, and so reads as zeros. It
   turns true once a frame that uses the resource, or writes the history, has been recorded. */
FG_API bool fg_is_valid(fg_graph *graph, fg_resource resource);

/* Makes a persistent or history resource as new, as a cut in the picture calls for. */
FG_API void fg_invalidate(fg_graph *graph, fg_resource resource);

/* Describes a retained, persistent or history resource anew. If that changes its shape, the
   contents go, and what is relative to it follows. */
FG_API void fg_resize(fg_graph *graph, fg_resource resource, const fg_resource_desc *desc);

/* Ends a lasting handle. Its memory is freed once the frames in flight are done with it. None is
   ignored. */
FG_API void fg_destroy_resource(fg_graph *graph, fg_resource resource);

/* ---- Any resource ---- */

/* Points an import at another object of the same shape, also between two runs of a built frame. */
FG_API void fg_rebind(fg_graph *graph, fg_resource imported, fg_native native);

/* The resource as it is now, with every default and relative size filled in. All zero for a stale
   handle, which is no error here. Callbacks may ask, on any thread. */
FG_API fg_resource_desc fg_describe(const fg_graph *graph, fg_resource resource);

/* ---- Passes: after fg_add_pass the calls go in any order, and only fg_execute is required ---- */

/* Adds a pass to this frame. Its handle can be used at once. */
FG_API fg_pass fg_add_pass(fg_graph *graph, const char *name, fg_pass_kind kind);

/* The pass reads all of the resource, and sees the latest earlier write. */
FG_API void fg_reads(fg_pass pass, fg_resource resource, fg_usage usage);

/* The pass writes the resource, keeping what it does not overwrite. A render pass whose descriptor
   names no target draws into its FG_COLOR and FG_DEPTH uses; colours, in the order written. */
FG_API void fg_writes(fg_pass pass, fg_resource resource, fg_usage usage);

/* fg_reads for a part of the resource, or for some stages. */
FG_API void fg_reads_with(fg_pass pass, const fg_use *use);

/* fg_writes for a part of the resource, for some stages, or with a clear or discard. */
FG_API void fg_writes_with(fg_pass pass, const fg_use *use);

/* This pass, which must use the transient, is its last user: the others run first, and a use by a
   pass added later is an error. */
FG_API void fg_releases(fg_pass pass, fg_resource transient);

/* The pass runs after `earlier`, which may have been added later, and sees all that it wrote. */
FG_API void fg_depends_on(fg_pass pass, fg_pass earlier);

/* Sets a render pass's targets, clears, viewport and tag, in place of any descriptor or factory. */
FG_API void fg_renders(fg_pass pass, const fg_render_desc *desc);

/* Fills in `desc`, which comes zeroed, just before the pass executes. */
typedef void fg_render_factory(fg_context *context, fg_render_desc *desc, void *user);

/* Like fg_renders, decided at execute time. The factory chooses among the pass's FG_COLOR and
   FG_DEPTH uses, or, if it declares none, the back buffer. Such a pass is never merged. */
FG_API void fg_renders_later(fg_pass pass, fg_render_factory *factory, void *user);

/* Sets what the pass does. Every builder pass needs exactly one. Returns the pass. */
FG_API fg_pass fg_execute(fg_pass pass, fg_callback *execute, void *user);

/* Room for the user data of the pass's callbacks, aligned for any standard type and not zeroed;
   NULL on failure. It lasts until the next fg_begin. But that of a frame pass, unless taken in its
   own frame_update or declare, lasts until the pass is destroyed. */
FG_API void *fg_pass_memory(fg_pass pass, size_t size);

/* Hooks for any pass, which run outside physical passes and may make transfers. NULL removes one.
   A pass that has a hook is never culled, and no pass moves across it. */
FG_API void fg_on_before(fg_pass pass, fg_callback *hook, void *user);
FG_API void fg_on_after(fg_pass pass, fg_callback *hook, void *user);

/* The pass is never culled. */
FG_API void fg_keep(fg_pass pass);

/* A compute or transfer pass may run on a queue of that kind, beside the graphics queue. Such a
 * transfer pass can clear buffers and copy, but not clear textures, blit or resolve. */
FG_API void fg_async(fg_pass pass);

/* A builder pass may execute on a thread of the graph's job system, at any time during the
   recording. It executes once for each of `chunks` pieces (0 means 1), which the GPU runs in order;
   see fg_chunk. It can make no transfers. */
FG_API void fg_parallel(fg_pass pass, uint32_t chunks);

/* ---- The default pass ---- */

typedef struct fg_default_pass_desc {
    const char *name;
    void (*declare)(fg_pass pass, void *user); /* optional: its reads, targets and so on */
    fg_callback *execute;
    void *user;
} fg_default_pass_desc;

/* Registers the application's ordinary rendering, for as long as the graph lives. */
FG_API void fg_set_default_pass(fg_graph *graph, const fg_default_pass_desc *desc);

/* Adds that rendering to this frame as a render pass, after the `count` passes in `depends_on`. */
FG_API fg_pass fg_add_default_pass(fg_graph *graph, const fg_pass *depends_on, size_t count);

#ifdef __cplusplus
}
#endif

#endif
