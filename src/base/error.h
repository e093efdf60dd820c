/* Putting errors into words. */
#ifndef FGI_ERROR_H
#define FGI_ERROR_H

#include "base/memory.h"

#include <stdarg.h>

/* These add to a message, which is cut short, at a whole character, when it is full. */
void fgi_append_list(fg_error *error, const char *format, va_list arguments);
FGI_PRINTF(2, 3) void fgi_append(fg_error *error, const char *format, ...);

/* Starts an error anew, if `error` is not NULL. Returns `code`. */
FGI_PRINTF(3, 4) fg_result fgi_make_error(fg_error *error, fg_result code, const char *format, ...);

const char *fgi_usage_name(uint32_t usage);

#endif
