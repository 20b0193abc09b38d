/* The file in which a name was saved. The name holds it for as long as it is on the disk, and so
 * does a value whose contents have yet to be loaded from it. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct saved_copy {
    int refs;
    /* Open while it is being loaded, and once it has left the folder but is still needed. */
    int fd;
    uint64_t head_checksum; /* by which to know it again */
    uint64_t charged_bytes; /* against the save directory's limit */
    bool is_loading, has_left;
    struct error damage; /* why it cannot be read; such a file is never deleted */
    char name[];
};

/* With one reference. NULL when out of host memory. */
struct saved_copy *saved_copy_new(const char *name);
struct saved_copy *saved_copy_ref(struct saved_copy *copy);
/* Accepts NULL. */
void saved_copy_unref(struct saved_copy *copy);
void saved_copy_close(struct saved_copy *copy);
