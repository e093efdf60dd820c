/* Building JSON. A value that could not be made is NULL, and makes its container NULL in turn, so
   only the finished document needs a check. */
#ifndef FGI_JSON_H
#define FGI_JSON_H

#include <framegraph/plan.h>

#include <jansson.h>
#include <stdio.h>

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

/* A user's name, which need not be UTF-8. If it is not, each byte past ASCII is spelled out. */
static inline json_t *fgi_json_name(const char *name)
{
    json_t *value = json_string(name ? name : "");
    if (value || !name)
        return value;
    char spelled[1024] = "";
    for (size_t length = 0; *name && length + 5 < sizeof spelled; name++)
        length += (size_t)snprintf(spelled + length, 5, *name & 0x80 ? "\\x%02x" : "%c",
                                   (unsigned char)*name);
    return json_string(spelled);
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
