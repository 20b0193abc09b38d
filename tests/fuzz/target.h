/* A fuzz target, as libFuzzer or replay.c calls it. It aborts on a finding. */
#pragma once

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

_Noreturn void report_finding(const char *what);

static inline void require(int holds, const char *what)
{
    if (!holds)
        report_finding(what);
}

/* Replaces the file. */
void write_file(const char *path, const void *data, size_t size_bytes);
