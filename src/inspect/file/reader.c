/* Typed values out of a graph file's JSON, with errors that say where and why. */
#include "inspect/file/reader.h"

#include "inspect/words.h"

#include <stdarg.h>

enum {
    WORDS_SIZE = 1024
};

void fgi_reject(fgi_reader *reader, const char *format, ...)
{
    if (reader->error.code)
        return;
    char cause[WORDS_SIZE + 256];
    char owner[256] = "";
    char item[64] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (reader->owner_name)
        snprintf(owner, sizeof owner, "%s \"%.200s\": ", reader->owner, reader->owner_name);
    else if (reader->owner && reader->owner_index == SIZE_MAX)
        snprintf(owner, sizeof owner, "%s: ", reader->owner);
    else if (reader->owner)
        snprintf(owner, sizeof owner, "%s number %zu: ", reader->owner, reader->owner_index + 1);
    if (reader->list)
        snprintf(item, sizeof item, "%s[%zu]: ", reader->list, reader->list_index);
    fgi_make_error(&reader->error, FG_ERROR_FILE, "%s: %s%s%s", reader->path, owner, item, cause);
}

void fgi_enter(fgi_reader *reader, const char *owner, size_t index)
{
    reader->owner = owner;
    reader->owner_index = index;
    reader->owner_name = reader->list = NULL;
}

static void run_out(fgi_reader *reader)
{
    if (!reader->error.code)
        fgi_no_memory(&reader->error);
}

void *fgi_read_room(fgi_reader *reader, size_t count, size_t size)
{
    void *room = reader->error.code ? NULL : fg_allocate(reader->allocator, count, size);
    if (!room)
        run_out(reader);
    return room;
}

static const char *list_words(char text[WORDS_SIZE], const char *const *words)
{
    int length = 0;
    for (; *words && length < WORDS_SIZE; words++)
        if (**words)
            length += snprintf(text + length, (size_t)(WORDS_SIZE - length), "%s%s",
                               length ? ", " : "", *words);
    return text;
}

static void reject_value(fgi_reader *reader, const json_t *value, const char *key,
                         const char *expected)
{
    char found[128];
    if (json_is_string(value))
        snprintf(found, sizeof found, "\"%.100s\"", json_string_value(value));
    else if (json_is_number(value))
        snprintf(found, sizeof found, "%.16g", json_number_value(value));
    else if (json_is_boolean(value))
        snprintf(found, sizeof found, "%s", json_is_true(value) ? "true" : "false");
    else if (json_is_null(value))
        snprintf(found, sizeof found, "null");
    else
        snprintf(found, sizeof found, "%s", json_is_array(value) ? "a list" : "an object");
    fgi_reject(reader, "%s is %s, but must be %s", key, found, expected);
}

static void reject_key(fgi_reader *reader, const char *key, const char *const *keys)
{
    char known[WORDS_SIZE];
    const char *mark = strstr(key, FGI_REPEAT_MARK);
    if (mark)
        fgi_reject(reader, "duplicate key \"%.*s\"; keep one", (int)(mark - key), key);
    else
        fgi_reject(reader, "unknown key \"%.100s\"; the keys here are %s", key,
                   list_words(known, keys));
}

void fgi_check_keys(fgi_reader *reader, json_t *object, const char *const *keys, size_t required)
{
    if (!json_is_object(object)) {
        reject_value(reader, object, "it", "an object");
        return;
    }
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (fgi_find_word(keys, json_object_iter_key(at)) == FG_NONE)
            reject_key(reader, json_object_iter_key(at), keys);
    for (size_t i = 0; i < required; i++)
        if (!json_object_get(object, keys[i]))
            fgi_reject(reader, "the key \"%s\" is missing", keys[i]);
}

json_t *fgi_read_list(fgi_reader *reader, const json_t *object, const char *key, size_t limit)
{
    json_t *list = json_object_get(object, key);
    if (list && !json_is_array(list))
        reject_value(reader, list, key, "a list");
    else if (json_array_size(list) > limit)
        fgi_reject(reader, "%s has %zu items, and the limit is %zu", key, json_array_size(list),
                   limit);
    return reader->error.code ? NULL : list;
}

/* Each string is copied once and is shorter than it was in quotes, so the room never runs out. */
const char *fgi_read_text(fgi_reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_string(value))
        reject_value(reader, value, key, "text in quotes");
    if (!json_is_string(value))
        return NULL;
    size_t size = json_string_length(value) + 1;
    reader->text += size;
    return memcpy(reader->text - size, json_string_value(value), size);
}

bool fgi_read_flag(fgi_reader *reader, const json_t *object, const char *key, bool absent)
{
    const json_t *value = json_object_get(object, key);
    if (value && !json_is_boolean(value))
        reject_value(reader, value, key, "true or false");
    return value ? json_is_true(value) : absent;
}

double fgi_read_real(fgi_reader *reader, const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    double number = json_number_value(value);
    if (value && (!json_is_number(value) || number < 0 || number > 1e12))
        reject_value(reader, value, key, "a number from 0 to 1e12");
    return number;
}

int64_t fgi_to_whole(fgi_reader *reader, const json_t *value, const char *key, int64_t least,
                     int64_t most)
{
    double number = json_number_value(value);
    if (json_is_number(value) && number >= (double)least && number <= (double)most &&
        number == (double)(int64_t)number)
        return (int64_t)number;
    char expected[96];
    snprintf(expected, sizeof expected, "a whole number from %lld to %lld", (long long)least,
             (long long)most);
    reject_value(reader, value, key, expected);
    return 0;
}

uint64_t fgi_read_size(fgi_reader *reader, const json_t *object, const char *key, uint64_t least,
                       uint64_t most)
{
    const json_t *value = json_object_get(object, key);
    return value ? (uint64_t)fgi_to_whole(reader, value, key, (int64_t)least, (int64_t)most) : 0;
}

uint32_t fgi_read_count(fgi_reader *reader, const json_t *object, const char *key, uint32_t least,
                        uint32_t most)
{
    return (uint32_t)fgi_read_size(reader, object, key, least, most);
}

uint64_t fgi_read_power_of_two(fgi_reader *reader, const json_t *object, const char *key)
{
    uint64_t value = fgi_read_size(reader, object, key, 1, UINT64_C(1) << 32);
    if (value & (value - 1))
        reject_value(reader, json_object_get(object, key), key, "a power of two");
    return value;
}

static uint32_t to_word(fgi_reader *reader, const json_t *value, const char *key,
                        const char *const *words)
{
    uint32_t word = fgi_find_word(words, json_is_string(value) ? json_string_value(value) : "");
    if (word != FG_NONE)
        return word;
    char known[WORDS_SIZE];
    char expected[WORDS_SIZE + 8];
    snprintf(expected, sizeof expected, "one of %s", list_words(known, words));
    reject_value(reader, value, key, expected);
    return 0;
}

uint32_t fgi_read_word(fgi_reader *reader, const json_t *object, const char *key,
                       const char *const *words)
{
    const json_t *value = json_object_get(object, key);
    return value ? to_word(reader, value, key, words) : 0;
}

uint32_t fgi_read_bits(fgi_reader *reader, const json_t *object, const char *key,
                       const char *const *words)
{
    const json_t *list = fgi_read_list(reader, object, key, 32);
    uint32_t bits = 0;
    for (size_t i = 0; i < json_array_size(list); i++)
        bits |= 1U << to_word(reader, json_array_get(list, i), key, words);
    return bits;
}

uint32_t fgi_to_index(fgi_reader *reader, const json_t *value, const char *key, const json_t *names)
{
    const json_t *index =
        json_is_string(value) ? json_object_get(names, json_string_value(value)) : NULL;
    if (index)
        return (uint32_t)json_integer_value(index);
    reject_value(reader, value, key,
                 names == reader->passes ? "the name of a pass in this file"
                                         : "the name of a resource in this file");
    return FG_NONE;
}

const char *fgi_read_name(fgi_reader *reader, const json_t *object, json_t *names)
{
    const char *name = fgi_read_text(reader, object, "name");
    if (!name)
        return NULL;
    if (!*name) {
        fgi_reject(reader, "the name is empty");
        return NULL;
    }
    reader->owner_name = name;
    if (json_object_get(names, name))
        fgi_reject(reader, "an earlier %s has this name; names must be unique", reader->owner);
    else if (json_object_set_new_nocheck(names, name,
                                         json_integer((json_int_t)reader->owner_index)))
        run_out(reader);
    return name;
}
