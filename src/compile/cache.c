/* Recent plans, found by comparing declarations byte for byte. */
#include "compile/compiler.h"

fgi_cache *fgi_create_cache(const fg_allocator *allocator)
{
    fgi_cache *cache = fg_allocate(allocator, 1, sizeof *cache);
    fgi_compiler *compiler = fg_allocate(allocator, 1, sizeof *compiler);
    if (!cache || !compiler) {
        fg_free(allocator, cache);
        fg_free(allocator, compiler);
        return NULL;
    }
    for (size_t i = 0; i < FGI_CACHED_PLANS; i++)
        cache->entries[i].arena.allocator = allocator;
    compiler->arena.allocator = allocator;
    cache->compiler = compiler;
    cache->current = cache->entries;
    return cache;
}

void fgi_destroy_cache(fgi_cache *cache, const fg_allocator *allocator)
{
    if (!cache)
        return;
    for (size_t i = 0; i < FGI_CACHED_PLANS; i++)
        fgi_arena_free(&cache->entries[i].arena);
    fgi_arena_free(&cache->compiler->arena);
    fg_free(allocator, cache->compiler);
    fg_free(allocator, cache);
}

static void forget(fgi_cache *cache, fgi_entry *entry)
{
    entry->serial = entry->last_build = 0;
    if (cache->analysed == entry)
        cache->analysed = NULL;
}

void fgi_forget_plans(fgi_cache *cache)
{
    for (size_t i = 0; i < FGI_CACHED_PLANS; i++)
        forget(cache, &cache->entries[i]);
}

void fgi_trim_cache(fgi_cache *cache, uint64_t builds)
{
    for (fgi_entry *entry = cache->entries; entry < cache->entries + FGI_CACHED_PLANS; entry++)
        if (entry != cache->current &&
            (!entry->serial || (!entry->reused && cache->builds - entry->last_build > builds))) {
            forget(cache, entry);
            fgi_arena_free(&entry->arena);
        }
}

static bool same(const void *a, const void *b, size_t bytes)
{
    return !bytes || memcmp(a, b, bytes) == 0;
}

static bool same_options(const fg_options *a, const fg_options *b)
{
    return a->schedule == b->schedule && a->switches == b->switches &&
           a->switches_from == b->switches_from && a->switches_moved == b->switches_moved &&
           a->shuffle == b->shuffle && a->budget == b->budget && a->poison == b->poison;
}

static bool same_counts(const fgi_entry *entry, const fg_declaration *b, const fg_options *options)
{
    const fg_declaration *a = &entry->declaration;
    return entry->serial && a->pass_count == b->pass_count && a->use_count == b->use_count &&
           a->resource_count == b->resource_count && a->link_count == b->link_count &&
           same_options(&entry->options, options);
}

static bool same_passes(const fg_declaration *a, const fg_declaration *b)
{
    return same(a->passes, b->passes, a->pass_count * sizeof *a->passes) &&
           same(a->uses, b->uses, a->use_count * sizeof *a->uses) &&
           same(a->links, b->links, a->link_count * sizeof *a->links);
}

static FGI_INLINE bool matches(const fgi_entry *entry, const fg_declaration *b,
                               const fg_options *options)
{
    const fg_declaration *a = &entry->declaration;
    return same_counts(entry, b, options) &&
           same(a->resources, b->resources, a->resource_count * sizeof *a->resources) &&
           same_passes(a, b);
}

static bool matches_but_for_sizes(const fgi_entry *entry, const fgi_job *job)
{
    const fg_declaration *a = &entry->declaration;
    if (!same_counts(entry, &job->declaration, &job->options) || !same_passes(a, &job->declaration))
        return false;
    for (uint32_t i = 0; i < a->resource_count; i++) {
        fg_declared_resource resized = job->declaration.resources[i];
        resized.shape.size = a->resources[i].shape.size;
        resized.shape.width = a->resources[i].shape.width;
        resized.shape.height = a->resources[i].shape.height;
        if (!same(&resized, &a->resources[i], sizeof resized))
            return false;
    }
    return true;
}

static const void *copy(fgi_entry *entry, const void *items, size_t bytes)
{
    void *kept = fgi_arena_take(&entry->arena, bytes);
    return kept && bytes ? memcpy(kept, items, bytes) : kept;
}

static bool keep_key(fgi_entry *entry, const fgi_job *job)
{
    fg_declaration *key = &entry->declaration;
    *key = job->declaration;
    key->passes = copy(entry, key->passes, key->pass_count * sizeof *key->passes);
    key->resources = copy(entry, key->resources, key->resource_count * sizeof *key->resources);
    key->uses = copy(entry, key->uses, key->use_count * sizeof *key->uses);
    key->links = copy(entry, key->links, key->link_count * sizeof *key->links);
    entry->options = job->options;
    return key->passes && key->resources && key->uses && key->links;
}

static FGI_NOINLINE fg_result compile(fg_graph *graph, const fg_declaration *declaration,
                                      fg_error *error)
{
    fgi_cache *cache = graph->cache;
    fgi_job job = {*declaration,   graph->options, &graph->device->desc,
                   graph->session, graph,          error};

    fgi_entry *entry = cache->entries;
    for (size_t i = 1; i < FGI_CACHED_PLANS; i++)
        if (cache->entries[i].last_build < entry->last_build)
            entry = &cache->entries[i];
    forget(cache, entry);
    bool analysed = cache->analysed && matches_but_for_sizes(cache->analysed, &job);
    cache->analysed = NULL;
    fgi_arena_reset(&entry->arena);
    fg_result result = fgi_compile(cache->compiler, &job, analysed, &entry->arena, &entry->plan);
    if (result)
        return result;
    if (!keep_key(entry, &job))
        return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "out of host memory");
    graph->stats.resizes += analysed;
    entry->serial = ++graph->stats.compiles;
    entry->last_build = cache->builds;
    entry->reused = false;
    cache->current = entry;
    cache->analysed = entry;
    return FG_OK;
}

fg_result fgi_find_plan(fg_graph *graph, fg_error *error)
{
    fgi_cache *cache = graph->cache;
    fg_declaration declaration = fg_get_declaration(graph);
    cache->builds++;
    if (graph->options.switches & FG_NO_CACHE)
        fgi_forget_plans(cache);
    fgi_entry *entry = cache->current;
    do {
        if (matches(entry, &declaration, &graph->options)) {
            entry->last_build = cache->builds;
            entry->reused = true;
            cache->current = entry;
            graph->stats.cache_hits++;
            return FG_OK;
        }
        entry = entry + 1 == cache->entries + FGI_CACHED_PLANS ? cache->entries : entry + 1;
    } while (entry != cache->current);
    return compile(graph, &declaration, error);
}
