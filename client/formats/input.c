#include "formats/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "formats/utf8.h"

static int open_temporary(void)
{
    const char *folder = getenv("TMPDIR");
    int fd = open(folder && *folder ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    return fd >= 0 ? fd : memfd_create("gpucli-input", MFD_CLOEXEC);
}

static bool write_all(int fd, const char *bytes, size_t size)
{
    while (size > 0) {
        ssize_t written = write(fd, bytes, size);
        if (written < 0)
            return false;
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

static gpuc_status spool(struct input *input, int source, struct failure *err)
{
    input->fd = open_temporary();
    if (input->fd < 0)
        return FAIL_ERRNO(err);
    char chunk[1 << 16];
    for (;;) {
        ssize_t size = read(source, chunk, sizeof(chunk));
        if (size <= 0)
            return size == 0 ? GPUC_OK : FAIL_ERRNO(err);
        if (!write_all(input->fd, chunk, (size_t)size))
            return FAIL(err, GPUC_E_IO, "cannot keep a copy (%s); set TMPDIR to a folder with room",
                        strerror(errno));
        input->size_bytes += (size_t)size;
    }
}

gpuc_status input_open(struct input *input, const char *path, struct failure *err)
{
    *input = (struct input){.fd = -1};
    int fd = strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                    : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL_ERRNO(err);
    struct stat info;
    if (fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_size > 0 &&
        lseek(fd, 0, SEEK_CUR) == 0) {
        *input = (struct input){fd, (size_t)info.st_size, .opens_again = strcmp(path, "-") != 0};
        return GPUC_OK;
    }
    gpuc_status status = spool(input, fd, err);
    close(fd);
    if (status != GPUC_OK)
        input_close(input);
    return status;
}

void input_close(struct input *input)
{
    if (input->fd >= 0)
        close(input->fd);
    input->fd = -1;
}

gpuc_status input_map(const struct input *input, void **bytes, struct failure *err)
{
    void *mapping = mmap(NULL, input->size_bytes, PROT_READ, MAP_PRIVATE, input->fd, 0);
    if (mapping == MAP_FAILED)
        return FAIL_ERRNO(err);
    madvise(mapping, input->size_bytes, MADV_SEQUENTIAL);
    *bytes = mapping;
    return GPUC_OK;
}

const char *input_label(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static gpuc_status copy_text(const struct input *input, char **text, struct failure *err)
{
    void *mapping = NULL;
    if (input->size_bytes > 0)
        TRY(input_map(input, &mapping, err));
    const char *bytes = mapping ? mapping : "";
    size_t mark = utf8_bom_size(bytes, input->size_bytes);
    bool has_nul = memchr(bytes, '\0', input->size_bytes) != NULL;
    *text = has_nul ? NULL : strndup(bytes + mark, input->size_bytes - mark);
    if (mapping)
        munmap(mapping, input->size_bytes);
    if (has_nul)
        return FAIL(err, GPUC_E_INVALID, "it holds NUL bytes; save it as UTF-8 text");
    return *text ? GPUC_OK : FAIL_MEMORY(err);
}

gpuc_status input_read_text(const char *path, char **text, struct failure *err)
{
    struct input input;
    gpuc_status status = input_open(&input, path, err);
    if (status == GPUC_OK)
        status = copy_text(&input, text, err);
    input_close(&input);
    if (status != GPUC_OK)
        failure_set(err, "%s: %s", input_label(path), failure_message(err));
    return status;
}
