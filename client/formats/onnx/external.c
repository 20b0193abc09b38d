/* Weights in files beside the model. A model may be a stranger's, and its weights can be read back,
 * so it gets no file outside the folder in which it really lies, by a link or otherwise. */
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/onnx/tensor.h"

static const char *entry_of(const Onnx__Tensor *tensor, const char *key, const char *fallback)
{
    for (size_t i = 0; i < tensor->n_external; i++)
        if (strcmp(tensor->external[i]->key, key) == 0)
            return tensor->external[i]->value;
    return fallback;
}

static bool lies_beside(const char *path, const char *file)
{
    char given[PATH_MAX], folder[PATH_MAX];
    snprintf(given, sizeof(given), "%s", file);
    if (!realpath(dirname(given), folder))
        return false;
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

static bool climbs(const char *location)
{
    for (const char *at = location; (at = strstr(at, "..")); at++)
        if ((at == location || at[-1] == '/') && (at[2] == '/' || !at[2]))
            return true;
    return *location == '/';
}

/* In a download cache both files are links into one other folder. */
static gpuc_status resolve(struct onnx_import *import, const char *location, char path[PATH_MAX])
{
    const char *model = import->reading->path;
    char given[PATH_MAX], joined[2 * PATH_MAX], real_model[PATH_MAX];
    if (strcmp(model, "-") == 0)
        return FAIL(import->err, GPUC_E_INVALID, "its weights are in other files; give its path");
    snprintf(given, sizeof(given), "%s", model);
    snprintf(joined, sizeof(joined), "%s/%s", dirname(given), location);
    bool leaves = climbs(location);
    if (!leaves && (!realpath(joined, path) || !realpath(model, real_model)))
        return FAIL(import->err, GPUC_E_IO, "its weights in '%s': %s", SHOWN(location),
                    strerror(errno));
    if (leaves || !(lies_beside(path, model) || lies_beside(path, real_model)))
        return FAIL(import->err, GPUC_E_PERMISSION,
                    "it names the file '%s', which is outside its folder", SHOWN(location));
    return GPUC_OK;
}

static bool parse_size(const char *text, uint64_t *size)
{
    char *end;
    errno = 0;
    *size = strtoull(text, &end, 10);
    return *text >= '0' && *text <= '9' && !*end && errno == 0;
}

static gpuc_status read_range(struct onnx_import *import, int fd, uint64_t offset,
                              size_t size_bytes, uint8_t **bytes)
{
    struct stat info;
    if (fstat(fd, &info) != 0 || !S_ISREG(info.st_mode))
        return FAIL(import->err, GPUC_E_IO, "it is not a regular file");
    uint64_t file_bytes = (uint64_t)info.st_size;
    if (offset > file_bytes || size_bytes > file_bytes - offset)
        return FAIL(import->err, GPUC_E_INVALID, "it is too short");
    TRY(import_account_for(import, info.st_ino, file_bytes));
    *bytes = import_alloc(import, size_bytes, 1);
    if (!*bytes)
        return GPUC_E_MEMORY;
    for (size_t done = 0; done < size_bytes;) {
        ssize_t got = pread(fd, *bytes + done, size_bytes - done, (off_t)(offset + done));
        if (got <= 0)
            return got < 0 ? FAIL_ERRNO(import->err)
                           : FAIL(import->err, GPUC_E_IO, "it shrank as it was read");
        done += (size_t)got;
    }
    return GPUC_OK;
}

gpuc_status external_read(struct onnx_import *import, const Onnx__Tensor *tensor, size_t size_bytes,
                          uint8_t **bytes)
{
    const char *location = entry_of(tensor, "location", "");
    const char *length_text = entry_of(tensor, "length", NULL);
    uint64_t offset, length = size_bytes;
    if (!*location || !parse_size(entry_of(tensor, "offset", "0"), &offset) ||
        (length_text && !parse_size(length_text, &length)) || length != size_bytes)
        return FAIL_DAMAGED(import, "the tensor '%s' has a wrong file, offset or length",
                            SHOWN(tensor->name));
    char path[PATH_MAX];
    TRY(resolve(import, location, path));
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    gpuc_status status =
        fd < 0 ? FAIL_ERRNO(import->err) : read_range(import, fd, offset, size_bytes, bytes);
    if (fd >= 0)
        close(fd);
    if (status != GPUC_OK)
        failure_set(import->err, "its weights in '%s': %s", SHOWN(location),
                    failure_message(import->err));
    return status;
}
