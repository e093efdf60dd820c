/* Printing text that came from users. */
#include "command.h"

#include "inspect/words.h"

#include <stdarg.h>

void print_text(FILE *out, const char *text)
{
    while (*text) {
        uint32_t code;
        size_t length = fgi_control_at(text, &code);
        if (length)
            fprintf(out, "\\u%04x", code);
        else
            putc(*text, out);
        text += length ? length : 1;
    }
}

int complain(int status, const char *format, ...)
{
    char line[FILENAME_MAX + sizeof(fg_error)];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    fputs("framegraph: ", stderr);
    /* The library starts each edge of a cycle on a line of its own. */
    char *rest = line;
    for (char *end; (end = strstr(rest, "\n  \"")); rest = end + 1) {
        *end = 0;
        print_text(stderr, rest);
        putc('\n', stderr);
    }
    print_text(stderr, rest);
    putc('\n', stderr);
    return status;
}
