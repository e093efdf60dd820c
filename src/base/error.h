/* Putting errors into words. Inline, so that every library of the project has it. */
#ifndef FGI_ERROR_H
#define FGI_ERROR_H

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

/* Turns the last character before `end` into dots, if a cut left only a part of it. */
static inline void fgi_mend_cut(const char *start, char *end)
{
    char *lead = end;
    while (lead > start && ((unsigned char)lead[-1] & 0xc0) == 0x80)
        lead--;
    unsigned first = lead > start ? (unsigned char)*--lead : 0;
    if (first >= 0xc0 && end - lead < 2 + (first >= 0xe0) + (first >= 0xf0))
        memset(lead, '.', (size_t)(end - lead));
}

/* Adds to a message, which is cut short when it is full. Messages quote names as "%.200s", so that
   the mend still fits. */
static inline void fgi_append_list(fg_error *error, const char *format, va_list arguments)
{
    char *start = error->message + strlen(error->message);
    char *last = error->message + sizeof error->message - 1;
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller started the list */
    if (vsnprintf(start, (size_t)(last - start) + 1, format, arguments) > last - start) {
        memset(last - 3, '.', 3);
        fgi_mend_cut(error->message, last - 3);
    }
    for (char *quote = strchr(start, '"'); quote; quote = strchr(quote + 1, '"'))
        fgi_mend_cut(start, quote);
}

FGI_PRINTF(2, 3) static inline void fgi_append(fg_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fgi_append_list(error, format, arguments);
    va_end(arguments);
}

/* Starts an error anew, if `error` is not NULL. Returns `code`. */
static inline fg_result fgi_make_error_list(fg_error *error, fg_result code, const char *format,
                                            va_list arguments)
{
    if (error) {
        error->code = code;
        error->message[0] = '\0';
        fgi_append_list(error, format, arguments);
    }
    return code;
}

FGI_PRINTF(3, 4)
static inline fg_result fgi_make_error(fg_error *error, fg_result code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fgi_make_error_list(error, code, format, arguments);
    va_end(arguments);
    return code;
}

static inline const char *fgi_usage_name(uint32_t usage)
{
    static const char *const names[FG_USAGE_COUNT] = {
        "no usage",   "FG_SAMPLED", "FG_STORAGE", "FG_COLOR",    "FG_DEPTH",        "FG_COPY",
        "FG_UNIFORM", "FG_VERTEX",  "FG_INDEX",   "FG_INDIRECT", "a resolve target"};
    return usage < FG_USAGE_COUNT ? names[usage] : "an unknown usage";
}

#endif
