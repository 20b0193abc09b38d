/* Small helpers that every layer uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN and MAX */
#include <time.h>

#define ARRAY_LEN(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

static inline int64_t divide_up(int64_t a, int64_t b)
{
    return a / b + (a % b != 0);
}

static inline uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
