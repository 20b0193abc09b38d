/* Dates and times as text, in the proleptic Gregorian calendar and no zone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MICROSECONDS_PER_HOUR INT64_C(3600000000)
#define MICROSECONDS_PER_DAY (24 * MICROSECONDS_PER_HOUR)

/* Reads YYYY-MM-DD, which may go on with a space or T, then HH:MM, :SS and up to six decimals.
 * Gives the microseconds since 1970, or false for any other text or a day that does not exist. */
bool calendar_parse(const char *text, size_t length, int64_t *microseconds);
/* Reads a sign, any number of hours, :MM, :SS and up to six decimals. */
bool calendar_parse_clock(const char *text, size_t length, int64_t *microseconds);
