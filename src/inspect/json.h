/* Building JSON. A value that could not be made is NULL, and makes its container NULL in turn, so
   only the finished document needs a check. */
#ifndef FGI_JSON_H
#define FGI_JSON_H

#include <framegraph/plan.h>

#include <jansson.h>

static inline void fgi_push(json_t **list, json_t *value)
{
    if (json_array_append_new(*list, value)) {
        json_decref(*list);
        *list = NULL;
    }
}

static inline void fgi_put(json_t **object, const char *key, json_t *value)
{
    if (json_object_set_new(*object, key, value)) {
        json_decref(*object);
        *object = NULL;
    }
}

static inline json_t *fgi_json_size(uint64_t value)
{
    return json_integer((json_int_t)value);
}

/* The words of a set of bits. */
static inline json_t *fgi_json_bits(const char *const *words, uint32_t bits)
{
    json_t *list = json_array();
    for (uint32_t bit = 0; words[bit]; bit++)
        if (bits >> bit & 1)
            fgi_push(&list, json_string(words[bit]));
    return list;
}

#endif
