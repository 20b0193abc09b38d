#include "store/disk/saved_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "saved files are little-endian");

#define MAGIC "gpucsave"

enum {
    VERSION = 2,
    MAX_DESCRIPTION_BYTES = 64 << 20,
    WRITE_BEHIND_BYTES = 1 << 20,
};

struct preamble {
    char magic[sizeof(MAGIC) - 1];
    uint32_t version, description_bytes;
};

uint64_t saved_file_size_bytes(uint64_t description_bytes, uint64_t contents_bytes)
{
    return sizeof(struct preamble) + description_bytes + SAVED_CHECKSUM_BYTES + contents_bytes +
           SAVED_CHECKSUM_BYTES;
}

enum status saved_file_init(struct saved_file *file, int fd, struct error *err)
{
    *file = (struct saved_file){.fd = fd, .checksum = XXH3_createState()};
    if (!file->checksum)
        return FAIL_MEMORY(err);
    XXH3_64bits_reset(file->checksum);
    return OK;
}

void saved_file_fini(struct saved_file *file)
{
    XXH3_freeState(file->checksum);
    file->checksum = NULL;
}

static enum status fail_system(struct error *err)
{
    return FAIL(err, E_IO, "%s", strerror(errno));
}

enum status saved_file_write(struct saved_file *file, const void *bytes, size_t size_bytes,
                             struct error *err)
{
    off_t start = (off_t)file->offset_bytes;
    for (size_t done = 0; done < size_bytes;) {
        ssize_t written = TEMP_FAILURE_RETRY(
            pwrite(file->fd, (const char *)bytes + done, size_bytes - done, start + (off_t)done));
        if (written < 0)
            return fail_system(err);
        done += (size_t)written;
    }
    /* The disk then works while the next piece comes from the device. */
    if (size_bytes >= WRITE_BEHIND_BYTES)
        sync_file_range(file->fd, start, (off_t)size_bytes, SYNC_FILE_RANGE_WRITE);
    XXH3_64bits_update(file->checksum, bytes, size_bytes);
    file->offset_bytes += size_bytes;
    return OK;
}

static enum status write_checksum(struct saved_file *file, struct error *err)
{
    uint64_t checksum = XXH3_64bits_digest(file->checksum);
    return saved_file_write(file, &checksum, sizeof(checksum), err);
}

enum status saved_file_write_head(struct saved_file *file, const struct text *description,
                                  struct error *err)
{
    if (description->length > MAX_DESCRIPTION_BYTES)
        return FAIL(err, E_LIMIT, "a saved value's description has at most %s",
                    size_text(MAX_DESCRIPTION_BYTES).text);
    struct preamble preamble = {MAGIC, VERSION, (uint32_t)description->length};
    TRY(saved_file_write(file, &preamble, sizeof(preamble), err));
    TRY(saved_file_write(file, description->data, description->length, err));
    return write_checksum(file, err);
}

enum status saved_file_write_end(struct saved_file *file, struct error *err)
{
    TRY(write_checksum(file, err));
    return fsync(file->fd) == 0 ? OK : fail_system(err);
}

static enum status fail_short(struct error *err)
{
    return FAIL(err, E_VALUE, "it is damaged: it ends too soon");
}

enum status saved_file_read(struct saved_file *file, void *bytes, size_t size_bytes,
                            struct error *err)
{
    for (size_t done = 0; done < size_bytes;) {
        ssize_t got = TEMP_FAILURE_RETRY(pread(file->fd, (char *)bytes + done, size_bytes - done,
                                               (off_t)(file->offset_bytes + done)));
        if (got <= 0)
            return got < 0 ? fail_system(err) : fail_short(err);
        done += (size_t)got;
    }
    XXH3_64bits_update(file->checksum, bytes, size_bytes);
    file->offset_bytes += size_bytes;
    return OK;
}

static enum status read_checksum(struct saved_file *file, const char *part, uint64_t *checksum,
                                 struct error *err)
{
    uint64_t expected = XXH3_64bits_digest(file->checksum);
    TRY(saved_file_read(file, checksum, sizeof(*checksum), err));
    if (*checksum != expected)
        return FAIL(err, E_VALUE, "it is damaged: the checksum of its %s is wrong", part);
    return OK;
}

static enum status read_preamble(struct saved_file *file, struct saved_head *head,
                                 struct error *err)
{
    struct stat info;
    struct preamble preamble;
    if (fstat(file->fd, &info) != 0)
        return fail_system(err);
    TRY(saved_file_read(file, &preamble, sizeof(preamble), err));
    if (memcmp(preamble.magic, MAGIC, sizeof(preamble.magic)) != 0 || preamble.version == 0)
        return FAIL(err, E_VALUE, "it is damaged: it does not begin as a saved file does");
    if (preamble.version > VERSION)
        return FAIL(err, E_UNSUPPORTED,
                    "it is of version %u, and gpucd " GPUC_VERSION_TEXT " reads up to version %d",
                    preamble.version, VERSION);
    uint64_t frame_bytes = saved_file_size_bytes(preamble.description_bytes, 0);
    if (preamble.description_bytes > MAX_DESCRIPTION_BYTES || frame_bytes > (uint64_t)info.st_size)
        return fail_short(err);
    head->version = preamble.version;
    head->description_bytes = preamble.description_bytes;
    head->contents_bytes = (uint64_t)info.st_size - frame_bytes;
    return OK;
}

enum status saved_file_read_head(struct saved_file *file, struct saved_head *head,
                                 struct error *err)
{
    *head = (struct saved_head){0};
    TRY(read_preamble(file, head, err));
    head->description = malloc((size_t)head->description_bytes + 1);
    if (!head->description)
        return FAIL_MEMORY(err);
    TRY(saved_file_read(file, head->description, head->description_bytes, err));
    return read_checksum(file, "head", &head->checksum, err);
}

enum status saved_file_read_end(struct saved_file *file, struct error *err)
{
    uint64_t checksum;
    return read_checksum(file, "contents", &checksum, err);
}
