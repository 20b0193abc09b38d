/* Bytes that grow at the end. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts zeroed; free `data` when done. */
struct byte_buffer {
    char *data;
    size_t size;
    size_t capacity;
};

/* These give false when memory runs out, and leave the buffer as it was. */
bool buffer_reserve(struct byte_buffer *buffer, size_t capacity);
bool buffer_append(struct byte_buffer *buffer, const void *bytes, size_t size);
/* Hands `data` to the caller and leaves the buffer empty. */
void *buffer_take(struct byte_buffer *buffer);
