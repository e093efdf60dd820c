/* replay-traces FILE: runs recorded PlayCanvas frames through the public API, and compares. */
#include "replay.h"

#include <ctype.h>
#include <stdio.h>

/* Moves past blank space and a byte-order mark, counting lines. False at the end of the file. */
static bool find_case(FILE *file, size_t *line)
{
    int next = getc(file);
    for (; isspace(next) || next == 0xef || next == 0xbb || next == 0xbf; next = getc(file))
        *line += next == '\n';
    return ungetc(next, file) != EOF;
}

static bool replay_file(const char *path, FILE *file)
{
    totals sums = {0};
    size_t cases = 0, failures = 0;
    for (size_t line = 1; find_case(file, &line); cases++) {
        json_error_t error;
        json_t *traced_case = json_loadf(file, JSON_DISABLE_EOF_CHECK, &error);
        if (!traced_case) {
            fprintf(stderr, "%s:%zu: %s\n", path, line, error.text);
            return false;
        }
        json_t *message = replay_case(traced_case, &sums);
        if (message)
            fprintf(stderr, "%s:%zu: %s\n", path, line, json_string_value(message));
        failures += message != NULL;
        json_decref(message);
        json_decref(traced_case);
    }
    if (!cases || ferror(file)) {
        fprintf(stderr, "%s: %s\n", path, ferror(file) ? "cannot be read" : "holds no case");
        return false;
    }
    printf("%zu steps and %zu lifecycle events; %zu physical render passes, to the engine's %zu\n"
           "%zu passed, %zu failed\n",
           sums.steps, sums.events, sums.our_passes, sums.engine_passes, cases - failures,
           failures);
    return !failures;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("Usage: replay-traces FILE\n", stderr);
        return 2;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return 1;
    }
    bool matched = replay_file(argv[1], file);
    return fclose(file) == 0 && matched ? 0 : 1;
}
