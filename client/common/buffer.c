#include "common/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

bool buffer_reserve(struct byte_buffer *buffer, size_t capacity)
{
    if (buffer->data && capacity <= buffer->capacity)
        return true;
    capacity = MAX(capacity, buffer->capacity + buffer->capacity / 2 + 64);
    char *data = realloc(buffer->data, capacity);
    if (!data)
        return false;
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool buffer_append(struct byte_buffer *buffer, const void *bytes, size_t size)
{
    if (!buffer_reserve(buffer, buffer->size + size))
        return false;
    if (size > 0)
        memcpy(buffer->data + buffer->size, bytes, size);
    buffer->size += size;
    return true;
}

void *buffer_take(struct byte_buffer *buffer)
{
    void *data = buffer->data;
    *buffer = (struct byte_buffer){0};
    return data;
}
