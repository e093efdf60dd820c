/* Errors, and files that appear whole. */
#define _POSIX_C_SOURCE 200809L

#include "inspect/common.h"

#include <errno.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/stat.h>
#endif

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

#ifdef _WIN32
static bool is_special(const char *path)
{
    (void)path;
    return false;
}

static bool replace(const char *path, const char *temporary)
{
    return MoveFileExA(temporary, path, MOVEFILE_REPLACE_EXISTING);
}
#else
/* A link, a pipe or a device is written through: a rename would put a plain file in its place. */
static bool is_special(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

static bool replace(const char *path, const char *temporary)
{
    return rename(temporary, path) == 0;
}
#endif

fg_result fgi_write_file(const char *path, fgi_writer *writer, const void *data, fg_error *error)
{
    char temporary[FILENAME_MAX];
    bool direct = is_special(path);
    FILE *out = direct ? fopen(path, "wb") : open_temporary(path, temporary);
    bool complete = out && writer(out, data);
    bool stored = out && !ferror(out);
    stored = out && fclose(out) == 0 && stored;
    if (complete && stored && (direct || replace(path, temporary)))
        return FG_OK;
    int cause = errno;
    if (out && !direct)
        remove(temporary);
    if (stored && !complete)
        return fgi_no_memory(error);
    return fgi_make_error(error, FG_ERROR_FILE, "%s: cannot write it: %s", path, strerror(cause));
}
