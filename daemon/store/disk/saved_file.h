/* The frame of a saved file (docs/internals/saved-format.md): a head that describes the value, then
 * its contents, each followed by a checksum of all before it. A file is read or written from front
 * to back, by any one thread at a time. E_VALUE means that it is damaged, and E_UNSUPPORTED that a
 * later release wrote it. Messages name no file: callers do. */
#pragma once

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

enum {
    SAVED_CHECKSUM_BYTES = 8
};

struct saved_file {
    int fd; /* stays the caller's */
    uint64_t offset_bytes;
    XXH3_state_t *checksum;
};

struct saved_head {
    char *description; /* to free */
    uint32_t version, description_bytes;
    uint64_t checksum;
    uint64_t contents_bytes; /* as the file's size implies */
};

uint64_t saved_file_size_bytes(uint64_t description_bytes, uint64_t contents_bytes);

/* Call saved_file_fini even if it fails. */
enum status saved_file_init(struct saved_file *file, int fd, struct error *err);
void saved_file_fini(struct saved_file *file);

enum status saved_file_write_head(struct saved_file *file, const struct text *description,
                                  struct error *err);
enum status saved_file_write(struct saved_file *file, const void *bytes, size_t size_bytes,
                             struct error *err);
/* Returns when the whole file is on the disk. */
enum status saved_file_write_end(struct saved_file *file, struct error *err);

enum status saved_file_read_head(struct saved_file *file, struct saved_head *head,
                                 struct error *err);
/* What this gives can be trusted only after saved_file_read_end. */
enum status saved_file_read(struct saved_file *file, void *bytes, size_t size_bytes,
                            struct error *err);
enum status saved_file_read_end(struct saved_file *file, struct error *err);
