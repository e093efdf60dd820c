/* The words of FRAMEGRAPH_CAPTURE: a path, then options, with commas between. */
#include "inspect/capture/capture.h"

#include "inspect/words.h"

#include <stdlib.h>

enum {
    MOST_SNAPSHOTS = 32
};

typedef struct request {
    fg_capture_desc desc;
    fg_snapshot snapshots[MOST_SNAPSHOTS];
} request;

/* What follows `key` at the start of `word`, or NULL. */
static const char *value_of(const char *word, const char *key)
{
    return strncmp(word, key, strlen(key)) ? NULL : word + strlen(key);
}

static bool read_number(const char *digits, uint32_t *number)
{
    size_t length = digits ? strspn(digits, "0123456789") : 0;
    if (!length || length > 9 || digits[length])
        return false;
    *number = (uint32_t)strtoul(digits, NULL, 10);
    return true;
}

/* These words refine the latest `save=`. */
static bool refine(fg_snapshot *snapshot, const char *word)
{
    uint32_t aspect = fgi_find_word(fgi_aspect_words, word);
    if (aspect != FG_NONE)
        snapshot->aspect = (fg_aspect)(1U << aspect);
    else if (value_of(word, "after="))
        snapshot->after = value_of(word, "after=");
    else
        return read_number(value_of(word, "mip="), &snapshot->mip) ||
               read_number(value_of(word, "layer="), &snapshot->layer);
    return true;
}

static bool read_word(request *self, const char *word, uint32_t *frame)
{
    fg_capture_desc *desc = &self->desc;
    if (!strcmp(word, "timings"))
        desc->timings = true;
    else if (!strcmp(word, "thumbnails"))
        desc->thumbnails = true;
    else if (value_of(word, "report="))
        desc->report = value_of(word, "report=");
    else if (value_of(word, "save=") && desc->snapshot_count < MOST_SNAPSHOTS)
        self->snapshots[desc->snapshot_count++].resource = value_of(word, "save=");
    else if (value_of(word, "frame="))
        return read_number(value_of(word, "frame="), frame) && *frame;
    else
        return desc->snapshot_count && refine(&self->snapshots[desc->snapshot_count - 1], word);
    return true;
}

fgi_capture *fgi_parse_capture(fg_graph *graph, const char *words, uint32_t *frame, fg_error *error)
{
    size_t size = strlen(words) + 1;
    char *copy = fg_allocate(fgi_allocator_of(graph), size, 1);
    if (!copy) {
        fgi_no_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < size; i++)
        copy[i] = (char)(words[i] == ',' ? 0 : words[i]);
    request self = {.desc.snapshots = self.snapshots};
    const char *ending = strrchr(copy, '.');
    if (ending && (!strcmp(ending, ".html") || !strcmp(ending, ".dot")))
        self.desc.report = copy;
    else if (*copy)
        self.desc.path = copy;
    const char *word = copy + strlen(copy) + 1;
    while (word < copy + size && read_word(&self, word, frame))
        word += strlen(word) + 1;
    fgi_capture *capture = NULL;
    if (word < copy + size)
        fgi_make_error(error, FG_ERROR_ARGUMENT,
                       "FRAMEGRAPH_CAPTURE has \"%s\". After its path it takes frame=N (from 1), "
                       "timings, thumbnails, report=PATH, and up to %d of save=RESOURCE, each "
                       "followed by any of after=PASS, mip=N, layer=N and stencil.",
                       word, MOST_SNAPSHOTS);
    else
        capture = fgi_create_capture(graph, &self.desc, error);
    fg_free(fgi_allocator_of(graph), copy);
    return capture;
}
