/* The calendar and the clock, as nodes. The calendar is the Gregorian one, extended to every day
 * that the types can hold. Each function takes a date or a timestamp, and ignores its nulls. */
#pragma once

#include "tensor/tensor.h"

enum time_field {
    FIELD_YEAR,
    FIELD_QUARTER, /* these four count from 1 */
    FIELD_MONTH,
    FIELD_WEEK, /* ISO 8601's */
    FIELD_DAY,
    FIELD_WEEKDAY, /* Monday is 0 */
    /* A time of day has these too. */
    FIELD_HOUR,
    FIELD_MINUTE,
    FIELD_SECOND,
};

enum time_unit {
    UNIT_YEAR,
    UNIT_QUARTER,
    UNIT_MONTH,
    UNIT_WEEK, /* begins on Monday */
    UNIT_DAY,
    /* A time of day has these too. */
    UNIT_HOUR,
    UNIT_MINUTE,
    UNIT_SECOND,
    UNIT_MILLISECOND,
    UNIT_MICROSECOND,
};

/* As i32. */
struct node *civil_field(struct graph *g, struct tensor time, enum time_field field);
/* The start of the unit that it lies in, as the same type. */
struct node *civil_truncate(struct graph *g, struct tensor time, enum time_unit unit);
/* The same day and time of day i64 `months` later, or the last day of a shorter month. Fails the
 * request where `live` (NULL for everywhere) holds and the type cannot hold the result. */
struct node *civil_add_months(struct graph *g, struct tensor time, struct node *months,
                              struct node *live);
