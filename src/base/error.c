/* Putting errors into words. */
#include "base/error.h"

#include <stdio.h>

void fgi_append_list(fg_error *error, const char *format, va_list arguments)
{
    size_t used = strlen(error->message);
    size_t room = sizeof error->message - used;
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): the caller started the list */
    int wanted = vsnprintf(error->message + used, room, format, arguments);
    if (wanted < 0 || (size_t)wanted < room)
        return;
    /* Dots up to the very end, so that nothing more is added after the cut. */
    size_t cut = sizeof error->message - sizeof "...";
    while (cut > 0 && ((unsigned char)error->message[cut] & 0xc0) == 0x80)
        cut--;
    memset(error->message + cut, '.', sizeof error->message - 1 - cut);
}

void fgi_append(fg_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fgi_append_list(error, format, arguments);
    va_end(arguments);
}

fg_result fgi_make_error(fg_error *error, fg_result code, const char *format, ...)
{
    if (!error)
        return code;
    error->code = code;
    error->message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    fgi_append_list(error, format, arguments);
    va_end(arguments);
    return code;
}

const char *fgi_usage_name(uint32_t usage)
{
    static const char *const names[FG_USAGE_COUNT] = {
        "no usage",   "FG_SAMPLED", "FG_STORAGE", "FG_COLOR",    "FG_DEPTH",        "FG_COPY",
        "FG_UNIFORM", "FG_VERTEX",  "FG_INDEX",   "FG_INDIRECT", "a resolve target"};
    return usage < FG_USAGE_COUNT ? names[usage] : "an unknown usage";
}
