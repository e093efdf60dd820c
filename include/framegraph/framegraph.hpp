/*
 * The core's API with C++ conveniences: descriptors by reference, callables as callbacks, and
 * owning pointers. Each forwards to the C function of its name, whose rules apply. Optional; C++17.
 */
#ifndef FRAMEGRAPH_FRAMEGRAPH_HPP
#define FRAMEGRAPH_FRAMEGRAPH_HPP

#include <framegraph/framegraph.h>

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <new>
#include <type_traits>

/* ---- Owners. Declare a device's before those of its graphs, so that it goes last ---- */

struct fg_deleter {
    void operator()(fg_device *device) const noexcept
    {
        fg_destroy_device(device);
    }
    void operator()(fg_graph *graph) const noexcept
    {
        fg_destroy_graph(graph);
    }
};

using fg_unique_device = std::unique_ptr<fg_device, fg_deleter>;
using fg_unique_graph = std::unique_ptr<fg_graph, fg_deleter>;

/* ---- Handles compare by value ---- */

inline bool operator==(fg_resource a, fg_resource b)
{
    return a.id == b.id;
}
inline bool operator!=(fg_resource a, fg_resource b)
{
    return !(a == b);
}
inline bool operator==(fg_pass a, fg_pass b)
{
    return a.graph == b.graph && a.id == b.id;
}
inline bool operator!=(fg_pass a, fg_pass b)
{
    return !(a == b);
}

/* ---- Descriptors by reference: fg_create_transient(graph, "hdr", {FG_RGBA16_FLOAT}) ---- */

inline fg_resource fg_begin(fg_graph *graph, const fg_import_desc &backbuffer)
{
    return fg_begin(graph, &backbuffer);
}
inline fg_resource fg_create_transient(fg_graph *graph, const char *name,
                                       const fg_resource_desc &desc)
{
    return fg_create_transient(graph, name, &desc);
}
inline fg_resource fg_create_retained(fg_graph *graph, const char *name,
                                      const fg_resource_desc &desc)
{
    return fg_create_retained(graph, name, &desc);
}
inline fg_resource fg_create_persistent(fg_graph *graph, const char *name,
                                        const fg_resource_desc &desc)
{
    return fg_create_persistent(graph, name, &desc);
}
inline fg_resource fg_create_history(fg_graph *graph, const char *name,
                                     const fg_resource_desc &desc)
{
    return fg_create_history(graph, name, &desc);
}
inline fg_resource fg_import(fg_graph *graph, const char *name, const fg_import_desc &desc)
{
    return fg_import(graph, name, &desc);
}
inline fg_resource fg_import_retained(fg_graph *graph, const char *name, const fg_import_desc &desc)
{
    return fg_import_retained(graph, name, &desc);
}
inline void fg_resize(fg_graph *graph, fg_resource resource, const fg_resource_desc &desc)
{
    fg_resize(graph, resource, &desc);
}
inline void fg_reads_with(fg_pass pass, const fg_use &use)
{
    fg_reads_with(pass, &use);
}
inline void fg_writes_with(fg_pass pass, const fg_use &use)
{
    fg_writes_with(pass, &use);
}
inline void fg_renders(fg_pass pass, const fg_render_desc &desc)
{
    fg_renders(pass, &desc);
}
inline void fg_set_options(fg_graph *graph, const fg_options &options)
{
    fg_set_options(graph, &options);
}
inline fg_pass fg_create_frame_pass(fg_graph *graph, const fg_frame_pass_desc &desc)
{
    return fg_create_frame_pass(graph, &desc);
}
inline fg_camera fg_create_camera(fg_graph *graph, const fg_camera_desc &desc,
                                  const fg_frame_pass_desc &scene)
{
    return fg_create_camera(graph, &desc, &scene);
}
inline fg_pass fg_add_default_pass(fg_graph *graph, std::initializer_list<fg_pass> depends_on = {})
{
    return fg_add_default_pass(graph, depends_on.begin(), depends_on.size());
}

/* For any other parameter that points to const: a temporary's address, good until the semicolon. */
template <class T> const T *fg_address(const T &temporary)
{
    return std::addressof(temporary);
}

/* ---- Callables of an fg_context *. They are copied into fg_pass_memory, and never destroyed. An
   exception that leaves one ends the program: report with fg_fail instead ---- */

template <class Callable> void fg_invoke(fg_context *context, void *callable) noexcept
{
    (*static_cast<Callable *>(callable))(context);
}
template <class Callable> void *fg_store(fg_pass pass, const Callable &callable)
{
    static_assert(std::is_trivially_destructible_v<Callable> &&
                      alignof(Callable) <= alignof(std::max_align_t),
                  "capture what owns memory by reference, or give std::ref of the callable");
    void *memory = fg_pass_memory(pass, sizeof callable);
    return memory ? new (memory) Callable(callable) : nullptr;
}
template <class Callable> fg_pass fg_execute(fg_pass pass, Callable execute)
{
    void *stored = fg_store(pass, execute);
    return stored ? fg_execute(pass, fg_invoke<Callable>, stored) : pass;
}
template <class Callable> void fg_on_before(fg_pass pass, Callable hook)
{
    if (void *stored = fg_store(pass, hook))
        fg_on_before(pass, fg_invoke<Callable>, stored);
}
template <class Callable> void fg_on_after(fg_pass pass, Callable hook)
{
    if (void *stored = fg_store(pass, hook))
        fg_on_after(pass, fg_invoke<Callable>, stored);
}

#endif
