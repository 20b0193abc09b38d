/* Whether bytes are text, for the library and the file formats. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <utf8proc.h>

static inline bool bytes_are_utf8(const char *bytes, int64_t size)
{
    int32_t code;
    for (int64_t at = 0, length; at < size; at += length) {
        length =
            bytes[at] & 0x80 ? utf8proc_iterate((const uint8_t *)bytes + at, size - at, &code) : 1;
        if (length < 0)
            return false;
    }
    return true;
}
