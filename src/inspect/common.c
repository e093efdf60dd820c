/* Errors, and files that appear whole. */
#include "inspect/common.h"

#include <errno.h>

enum {
    TEMPORARY_NAMES = 100
};

fg_result fgi_no_memory(fg_error *error)
{
    return fgi_make_error(error, FG_ERROR_HOST_MEMORY, "Host memory ran out.");
}

/* Opens a file beside `path` that was not there before. */
static FILE *open_temporary(const char *path, char name[FILENAME_MAX])
{
    FILE *out = NULL;
    errno = EEXIST;
    for (int i = 0; !out && errno == EEXIST && i < TEMPORARY_NAMES; i++) {
        if (snprintf(name, FILENAME_MAX, "%s.part%d", path, i) < FILENAME_MAX)
            out = fopen(name, "wbx");
        else
            errno = ENAMETOOLONG;
    }
    return out;
}

fg_result fgi_write_file(const char *path, fgi_writer *writer, const void *data, fg_error *error)
{
    char temporary[FILENAME_MAX];
    FILE *out = open_temporary(path, temporary);
    if (!out)
        return fgi_make_error(error, FG_ERROR_FILE, "%s: cannot write it: %s", path,
                              strerror(errno));
    bool complete = writer(out, data);
    bool stored = !ferror(out);
    stored = fclose(out) == 0 && stored;
    if (complete && stored && rename(temporary, path) == 0)
        return FG_OK;
    int cause = errno;
    remove(temporary);
    if (stored && !complete)
        return fgi_no_memory(error);
    return fgi_make_error(error, FG_ERROR_FILE, "%s: cannot write it: %s", path, strerror(cause));
}
