#include "store/disk/saved_copy.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct saved_copy *saved_copy_new(const char *name)
{
    size_t size_bytes = strlen(name) + 1;
    struct saved_copy *copy = calloc(1, sizeof(*copy) + size_bytes);
    if (!copy)
        return NULL;
    copy->fd = -1;
    memcpy(copy->name, name, size_bytes);
    return saved_copy_ref(copy);
}

struct saved_copy *saved_copy_ref(struct saved_copy *copy)
{
    copy->refs++;
    return copy;
}

void saved_copy_unref(struct saved_copy *copy)
{
    if (!copy || --copy->refs > 0)
        return;
    saved_copy_close(copy);
    error_clear(&copy->damage);
    free(copy);
}

void saved_copy_close(struct saved_copy *copy)
{
    if (copy->fd >= 0)
        close(copy->fd);
    copy->fd = -1;
}
