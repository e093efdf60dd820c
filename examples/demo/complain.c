#include "complain.h"

#include <stdarg.h>
#include <stdio.h>

bool complain(const char *format, ...)
{
    char line[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    for (char *c = line; *c; c++) /* a model's names must not drive the terminal */
        if (((unsigned char)*c < ' ' && *c != '\n') || *c == 0x7f)
            *c = '?';
    fprintf(stderr, "demo: %s\n", line);
    return false;
}

bool succeeded(const fg_graph *graph, fg_result result)
{
    return result == FG_OK || complain("%s", fg_last_error(graph)->message);
}
