/* How graph files, reports and the command spell the library's enumerations. Each list ends with
   NULL, and an empty word is a value that has no spelling. */
#ifndef FGI_WORDS_H
#define FGI_WORDS_H

#include <framegraph/plan.h>

#include <string.h>

static const char *const fgi_kind_words[] = {"plain", "render", "compute", "copy", NULL};
static const char *const fgi_queue_words[] = {"graphics", "compute", "transfer", NULL};
static const char *const fgi_schedule_words[] = {"balanced", "memory", "speed", "declared", NULL};
static const char *const fgi_load_words[] = {"keep", "clear", "discard", "clear-viewport", NULL};
static const char *const fgi_load_op_words[] = {"load", "clear", "zero", "discard", NULL};
static const char *const fgi_store_op_words[] = {"store", "discard", "none", NULL};
static const char *const fgi_view_words[] = {"", "", "2d", "2d-array", "cube", "3d", NULL};
static const char *const fgi_origin_words[] = {"", "transient", "imported", "persistent", NULL};

static const char *const fgi_usage_words[] = {"",      "sampled",  "storage", "color",
                                              "depth", "copy",     "uniform", "vertex",
                                              "index", "indirect", "resolve", NULL};

static const char *const fgi_state_words[] = {
    "unknown", "undefined",  "sampled",     "storage-read", "storage-write",
    "color",   "depth-read", "depth-write", "copy-source",  "copy-target",
    "uniform", "vertex",     "index",       "indirect",     "host-read",
    "present", NULL};

static const char *const fgi_layout_words[] = {"undefined",
                                               "general",
                                               "read-only",
                                               "attachment",
                                               "depth-write-stencil-read",
                                               "depth-read-stencil-write",
                                               "copy-source",
                                               "copy-target",
                                               "present",
                                               NULL};

/* From here on, word N is bit N of a set. */
static const char *const fgi_aspect_words[] = {"color", "depth", "stencil", NULL};
static const char *const fgi_shader_words[] = {"vertex", "fragment", "compute", NULL};

static const char *const fgi_stage_words[] = {"vertex",       "fragment", "compute", "indirect",
                                              "vertex-input", "depth",    "color",   "copy",
                                              "host",         "all",      NULL};

static const char *const fgi_access_words[] = {
    "sampled-read",  "storage-read", "storage-write", "color-read",   "color-write", "depth-read",
    "depth-write",   "copy-read",    "copy-write",    "uniform-read", "vertex-read", "index-read",
    "indirect-read", "host-read",    "all-reads",     "all-writes",   NULL};

static const char *const fgi_switch_words[] = {
    "no-culling",        "no-reordering", "no-merging",  "no-aliasing", "no-dropped-stores",
    "no-tight-barriers", "no-async",      "no-parallel", "no-cache",    NULL};

/* The keys of a pass that are true or false, by fg_pass_flag. */
static const char *const fgi_flag_words[] = {
    "keep", "", "frame_pass", "factory", "idle", "on_before", "on_after", "no_targets", NULL};

/* The position of `word` in the list, or FG_NONE. */
static inline uint32_t fgi_find_word(const char *const *words, const char *word)
{
    for (uint32_t i = 0; *word && words[i]; i++)
        if (words[i][0] == word[0] && !strcmp(words[i], word))
            return i;
    return FG_NONE;
}

/* The word of the lowest bit of a set that is not empty. */
static inline const char *fgi_bit_word(const char *const *words, uint32_t bits)
{
    return bits & 1 || !words[1] ? words[0] : fgi_bit_word(words + 1, bits >> 1);
}

/* The length in bytes of the character that `text` starts with, if it would steer a terminal, break
   a line or turn the direction of what follows; else 0. `code` gets its number. */
static inline size_t fgi_control_at(const char *text, uint32_t *code)
{
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x20 || bytes[0] == 0x7f)
        return 1;
    if (bytes[0] == 0xc2 && bytes[1] >= 0x80 && bytes[1] < 0xa0) {
        *code = bytes[1];
        return 2;
    }
    if (bytes[0] != 0xe2 || (bytes[1] & 0xfe) != 0x80 || (bytes[2] & 0xc0) != 0x80)
        return 0;
    *code = 0x2000U | (bytes[1] & 0x3fU) << 6 | (bytes[2] & 0x3fU);
    return (*code >= 0x2028 && *code <= 0x202e) || (*code >= 0x2066 && *code <= 0x2069) ? 3 : 0;
}

#endif
