/* A graph's options, and the words of FRAMEGRAPH_DEBUG. */
#include "declare/graph.h"

#include <stdlib.h>

static const struct {
    const char *word;
    uint32_t switches;
} switch_words[] = {
    {"no-culling", FG_NO_CULLING},
    {"no-reordering", FG_NO_REORDERING},
    {"no-merging", FG_NO_MERGING},
    {"no-aliasing", FG_NO_ALIASING},
    {"no-dropped-stores", FG_NO_DROPPED_STORES},
    {"no-tight-barriers", FG_NO_TIGHT_BARRIERS},
    {"no-async", FG_NO_ASYNC},
    {"no-parallel", FG_NO_PARALLEL},
    {"no-cache", FG_NO_CACHE},
    {"plain", FG_PLAIN_RUN},
};

enum {
    SWITCH_WORDS = sizeof switch_words / sizeof *switch_words
};

static bool is_word(const char *text, size_t length, const char *word)
{
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static bool is_number(const char *text, size_t length, const char *prefix, uint32_t *number)
{
    size_t start = strlen(prefix);
    if (length <= start || length > start + 9 || memcmp(text, prefix, start) != 0 ||
        strspn(text + start, "0123456789") != length - start)
        return false;
    *number = (uint32_t)strtoul(text + start, NULL, 10);
    return true;
}

static bool parse_word(const char *text, size_t length, fg_options *options)
{
    for (size_t i = 0; i < SWITCH_WORDS; i++)
        if (is_word(text, length, switch_words[i].word)) {
            options->switches |= switch_words[i].switches;
            return true;
        }
    if (is_word(text, length, "poison"))
        return options->poison = true;
    if (is_word(text, length, "timing"))
        return options->timing = true;
    return is_number(text, length, "shuffle=", &options->shuffle) ||
           is_number(text, length, "from=", &options->switches_from);
}

bool fgi_parse_debug_options(const char *text, fg_options *options, fg_error *error)
{
    for (; text && *text; text += strspn(text, ", ")) {
        size_t length = strcspn(text, ", ");
        if (length && !parse_word(text, length, options)) {
            fgi_make_error(error, FG_ERROR_ARGUMENT, "FRAMEGRAPH_DEBUG holds \"%.*s\"; it takes ",
                           (int)length, text);
            for (size_t i = 0; i < SWITCH_WORDS; i++)
                fgi_append(error, "%s, ", switch_words[i].word);
            fgi_append(error, "poison, timing, shuffle=N and from=N");
            return false;
        }
        text += length;
    }
    return true;
}

void fg_set_options(fg_graph *graph, const fg_options *options)
{
    if (!fgi_may_change(graph, "fg_set_options"))
        return;
    fg_options chosen = options ? *options : (fg_options){0};
    if ((uint32_t)chosen.schedule > FG_DECLARED || chosen.switches & ~(uint32_t)FG_PLAIN_RUN) {
        fgi_fail(graph, FG_ERROR_ARGUMENT, "fg_set_options got an unknown schedule or switch");
        return;
    }
    const fg_options *forced = &graph->forced_options;
    chosen.switches |= forced->switches;
    chosen.poison |= forced->poison;
    chosen.timing |= forced->timing;
    if (forced->shuffle)
        chosen.shuffle = forced->shuffle;
    if (forced->switches_from)
        chosen.switches_from = forced->switches_from;
    graph->options = chosen;
}

fg_options fg_get_options(const fg_graph *graph)
{
    return graph ? graph->options : (fg_options){0};
}

void fg_set_jobs(fg_graph *graph, const fg_jobs *jobs)
{
    enum {
        MAX_THREADS = 1024
    };
    if (!fgi_may_change(graph, "fg_set_jobs"))
        return;
    if (jobs && (!jobs->run || !jobs->threads || jobs->threads > MAX_THREADS))
        fgi_fail(graph, FG_ERROR_ARGUMENT, "fg_set_jobs needs `run`, and from 1 to %d threads",
                 MAX_THREADS);
    else
        graph->jobs = jobs ? *jobs : (fg_jobs){0};
}

void fg_set_observer(fg_graph *graph, const fg_observer *observer)
{
    if (!fgi_may_change(graph, "fg_set_observer"))
        return;
    fg_observer old = graph->observer;
    graph->observer = observer ? *observer : (fg_observer){0};
    graph->destroying++;
    if (old.detach)
        old.detach(old.user);
    graph->destroying--;
}

fg_stats fg_get_stats(const fg_graph *graph)
{
    return graph ? graph->stats : (fg_stats){0};
}
