/* The Gregorian calendar, extended back before its start, with days counted from 1970-01-01. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MICROS_PER_SECOND INT64_C(1000000)
#define MICROS_PER_DAY (86400 * MICROS_PER_SECOND)

/* Gives false if there is no such date. */
bool calendar_days(int64_t year, int64_t month, int64_t day, int64_t *days);

/* ISO 8601, as 2020-01-31 and 2020-01-31 09:30:00, with microseconds where there are any. These
 * write at most 32 bytes and no NUL, and give the end. */
char *calendar_write_date(char *out, int64_t days);
char *calendar_write_timestamp(char *out, int64_t micros);
/* A time or a duration, as 09:30:00 or -49:30:00.250000. */
char *calendar_write_clock(char *out, int64_t micros);
