/*
 * Typed values out of a graph file's JSON. The first fault is kept, with where it was found, and
 * every later call gives a harmless default, so callers read straight through.
 */
#ifndef FGI_READER_H
#define FGI_READER_H

#include "inspect/common.h"

#include <jansson.h>

/* Ends a key that the parser met twice, so that fgi_check_keys can say whose key it was. */
#define FGI_REPEAT_MARK " (repeated)"

/* The largest whole number that every reader of JSON holds exactly. */
#define FGI_MAX_EXACT ((UINT64_C(1) << 53) - 1)

typedef struct fgi_reader {
    fg_graph_file *file;
    const fg_allocator *allocator;
    const char *path;
    char *text;                     /* free room for copies of names */
    json_t *resources, *passes;     /* each name's index */
    const char *owner, *owner_name; /* "pass" and its name, once that is known */
    size_t owner_index;
    const char *list; /* the owner's list that is being read, or NULL */
    size_t list_index;
    fg_error error;
} fgi_reader;

FGI_PRINTF(2, 3) void fgi_reject(fgi_reader *reader, const char *format, ...);

/* Starts on an item of a top-level list, or with a NULL `owner` on the file itself. */
void fgi_enter(fgi_reader *reader, const char *owner, size_t index);

/* Zeroed memory that the file will own. */
void *fgi_read_room(fgi_reader *reader, size_t count, size_t size);

/* Each list of keys ends with NULL. Only the first `required` keys must be there. */
void fgi_check_keys(fgi_reader *reader, json_t *object, const char *const *keys, size_t required);

/* Each of these gives zero, or `absent`, for a key that is not there. */
json_t *fgi_read_list(fgi_reader *reader, const json_t *object, const char *key, size_t limit);
const char *fgi_read_text(fgi_reader *reader, const json_t *object, const char *key);
bool fgi_read_flag(fgi_reader *reader, const json_t *object, const char *key, bool absent);
double fgi_read_real(fgi_reader *reader, const json_t *object, const char *key);
uint64_t fgi_read_size(fgi_reader *reader, const json_t *object, const char *key, uint64_t least,
                       uint64_t most);
uint32_t fgi_read_count(fgi_reader *reader, const json_t *object, const char *key, uint32_t least,
                        uint32_t most);
uint64_t fgi_read_power_of_two(fgi_reader *reader, const json_t *object, const char *key);
uint32_t fgi_read_word(fgi_reader *reader, const json_t *object, const char *key,
                       const char *const *words);
uint32_t fgi_read_bits(fgi_reader *reader, const json_t *object, const char *key,
                       const char *const *words);

/* A whole number that is already in hand. */
int64_t fgi_to_whole(fgi_reader *reader, const json_t *value, const char *key, int64_t least,
                     int64_t most);

/* The index that `names` has for the name in `value`, or FG_NONE. */
uint32_t fgi_to_index(fgi_reader *reader, const json_t *value, const char *key,
                      const json_t *names);

/* Reads an item's name, and enters it in `names`. */
const char *fgi_read_name(fgi_reader *reader, const json_t *object, json_t *names);

/* The sections of a file, in the order in which they can be read. */
void fgi_read_resources(fgi_reader *reader, const json_t *root);
void fgi_read_passes(fgi_reader *reader, const json_t *root);
void fgi_read_capture(fgi_reader *reader, const json_t *root);

/* The callback of a pass that nobody gave one. */
void fgi_do_nothing(fg_context *context, void *user);

#endif
