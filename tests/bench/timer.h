/* What the benchmark's C programs share: a clock, percentiles, and ending at the first failure. */
#pragma once

#include <errno.h>
#include <gpuc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static gpuc_error err;

static inline _Noreturn void fail(const char *message)
{
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, message);
    exit(EXIT_FAILURE);
}

static inline void require(gpuc_status status)
{
    if (status != GPUC_OK)
        fail(err.message);
}

static inline double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Sorts `values`. */
static inline double percentile(double *values, size_t count, size_t percent)
{
    qsort(values, count, sizeof(*values), compare_doubles);
    return values[count * percent / 100];
}
