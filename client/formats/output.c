#include "formats/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static char temporary[PATH_MAX];
static volatile sig_atomic_t temporary_exists;

void output_abandon(void)
{
    if (temporary_exists)
        unlink(temporary);
    temporary_exists = false;
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* `old` describes the file that is replaced, if there is one. */
static FILE *open_temporary(struct output *output, const char *path, const struct stat *old)
{
    if (old && access(path, W_OK) != 0)
        return NULL;
    output->path = old ? realpath(path, NULL) : strdup(path); /* a link stays a link */
    if (!output->path)
        return NULL;
    const char *slash = strrchr(output->path, '/');
    int folder_size = slash ? (int)(slash + 1 - output->path) : 0;
    snprintf(temporary, sizeof(temporary), "%.*s.gpucli-XXXXXX", folder_size, output->path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return NULL;
    temporary_exists = true;
    fchmod(fd, old ? old->st_mode & 0777 : new_file_mode()); /* some file systems have no modes */
    FILE *file = fdopen(fd, "w");
    if (!file)
        close(fd);
    return file;
}

/* Such a path may lead to a regular file that the shell has open, which must not be replaced. */
static bool names_descriptor(const char *path)
{
    return strcmp(path, "/dev/stderr") == 0 || strncmp(path, "/dev/fd/", 8) == 0 ||
           strncmp(path, "/proc/", 6) == 0;
}

static FILE *open_target(struct output *output, const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return stdout;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    if (exists && (!S_ISREG(old.st_mode) || names_descriptor(path)))
        return fopen(path, "ae");
    return open_temporary(output, path, exists ? &old : NULL);
}

static ssize_t gzip_write(void *gzip, const char *bytes, size_t size)
{
    return (ssize_t)gzfwrite(bytes, 1, size, gzip);
}

static int gzip_close(void *gzip)
{
    return gzclose(gzip) == Z_OK ? 0 : EOF;
}

static FILE *open_gzip(FILE *target)
{
    int fd = fcntl(fileno(target), F_DUPFD_CLOEXEC, 0);
    gzFile gzip = fd >= 0 ? gzdopen(fd, "wb") : NULL;
    cookie_io_functions_t functions = {.write = gzip_write, .close = gzip_close};
    FILE *file = gzip ? fopencookie(gzip, "w", functions) : NULL;
    if (!file && gzip)
        gzclose(gzip);
    else if (!file && fd >= 0)
        close(fd);
    return file;
}

gpuc_status output_open(struct output *output, const char *path, bool gzip, struct failure *err)
{
    *output = (struct output){0};
    output->target = open_target(output, path);
    output->file = output->target && gzip ? open_gzip(output->target) : output->target;
    return output->file ? GPUC_OK : FAIL_ERRNO(err);
}

static bool finish(FILE *file)
{
    bool whole = fflush(file) == 0 && !ferror(file);
    return (file == stdout || fclose(file) == 0) && whole;
}

gpuc_status output_close(struct output *output, gpuc_status status, struct failure *err)
{
    bool whole = true;
    if (output->file && output->file != output->target)
        whole = finish(output->file);
    if (output->target)
        whole = finish(output->target) && whole;
    if (status == GPUC_OK && (!whole || (output->path && rename(temporary, output->path) != 0)))
        status = FAIL_ERRNO(err);
    if (status == GPUC_OK)
        temporary_exists = false;
    output_abandon();
    free(output->path);
    *output = (struct output){0};
    return status;
}
