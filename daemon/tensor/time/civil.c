/* Years are counted from March, which puts each leap day at the end of every period. */
#include "tensor/time/civil.h"

#include "tensor/calendar.h"
#include "tensor/cast.h"

enum {
    DAYS_PER_400_YEARS = 146097,
    DAYS_PER_4_YEARS = 1461,
    DAYS_PER_5_MONTHS = 153,       /* March to July, and again August to December */
    DAYS_FROM_MARCH_OF_0 = 719468, /* to 1970-01-01 */
    /* Enough to put the earliest date after the year 0, so that no division meets a negative. */
    SHIFT_400_YEARS = 14700,
    MONTHS_BEFORE_MARCH = 2,
    WEEKDAY_OF_EPOCH = 3,
    THURSDAY = 3,
};

#define DAYS_TO_EPOCH (DAYS_FROM_MARCH_OF_0 + (int64_t)SHIFT_400_YEARS * DAYS_PER_400_YEARS)
#define FARTHEST_MONTHS (INT64_C(1) << 40) /* beyond any date, and far from overflow */

static const int64_t microseconds_in[] = {[UNIT_DAY] = MICROSECONDS_PER_DAY,
                                          [UNIT_HOUR] = MICROSECONDS_PER_HOUR,
                                          [UNIT_MINUTE] = MICROSECONDS_PER_HOUR / 60,
                                          [UNIT_SECOND] = 1000000,
                                          [UNIT_MILLISECOND] = 1000,
                                          [UNIT_MICROSECOND] = 1};

/* All are i32, and count from 0. */
struct month_and_day {
    struct node *months;             /* since January of the shifted year 0 */
    struct node *year, *month, *day; /* the year is shifted too */
};

/* x * factor + offset. */
static struct node *affine(struct graph *g, struct node *x, int64_t factor, int64_t offset)
{
    return node_binary_int(g, OP_ADD, node_binary_int(g, OP_MUL, x, factor), offset);
}

/* Splits a count of days into whole periods, `parts` of which make `length` days, and leaves in
 * `days` those since the last one began. `lead` decides which periods get the odd days. */
static struct node *take_periods(struct graph *g, struct node **days, int parts, int lead,
                                 int length)
{
    struct node *scaled = affine(g, *days, parts, lead);
    struct node *rest = node_binary_int(g, OP_REMAINDER, scaled, length);
    *days = node_binary_int(g, OP_QUOTIENT, node_cast(g, rest, TYPE_I32), parts);
    return node_cast(g, node_binary_int(g, OP_QUOTIENT, scaled, length), TYPE_I32);
}

/* Days are i64, since 1970. */
static struct node *days_of(struct graph *g, struct tensor time)
{
    return node_cast(g, tensor_data(tensor_cast(g, time, dtype_of(TYPE_DATE), false)), TYPE_I64);
}

static struct month_and_day date_of_days(struct graph *g, struct node *days)
{
    days = node_binary_int(g, OP_ADD, days, DAYS_TO_EPOCH);
    struct node *centuries = take_periods(g, &days, 4, 3, DAYS_PER_400_YEARS);
    struct node *years = take_periods(g, &days, 4, 3, DAYS_PER_4_YEARS);
    struct node *months = take_periods(g, &days, 5, 2, DAYS_PER_5_MONTHS);
    years = node_binary(g, OP_ADD, years, node_binary_int(g, OP_MUL, centuries, 100));
    months = node_binary_int(g, OP_ADD, months, MONTHS_BEFORE_MARCH);
    return (struct month_and_day){
        node_binary(g, OP_ADD, node_binary_int(g, OP_MUL, years, 12), months),
        node_binary(g, OP_ADD, years, node_binary_int(g, OP_QUOTIENT, months, 12)),
        node_binary_int(g, OP_REMAINDER, months, 12), days};
}

static struct node *first_day_of(struct graph *g, struct node *months)
{
    months = node_binary_int(g, OP_SUB, months, MONTHS_BEFORE_MARCH);
    struct node *years = node_cast(g, node_binary_int(g, OP_QUOTIENT, months, 12), TYPE_I64);
    struct node *month = node_cast(g, node_binary_int(g, OP_REMAINDER, months, 12), TYPE_I32);
    struct node *of_year =
        node_binary_int(g, OP_QUOTIENT, affine(g, month, DAYS_PER_5_MONTHS, 2), 5);
    struct node *centuries = node_binary_int(g, OP_QUOTIENT, years, 100);
    struct node *days = node_binary_int(g, OP_SHR, affine(g, years, DAYS_PER_4_YEARS, 0), 2);
    days = node_binary(g, OP_ADD, node_binary(g, OP_SUB, days, centuries),
                       node_binary_int(g, OP_SHR, centuries, 2));
    return node_binary(g, OP_ADD, node_binary_int(g, OP_SUB, days, DAYS_TO_EPOCH),
                       node_cast(g, of_year, TYPE_I64));
}

/* The first day of the run of `length` months, counted from January, that a day is in. */
static struct node *start_of_months(struct graph *g, struct node *days, int length)
{
    struct node *months = date_of_days(g, days).months;
    return first_day_of(
        g, node_binary(g, OP_SUB, months, node_binary_int(g, OP_REMAINDER, months, length)));
}

static struct node *weekday_of(struct graph *g, struct node *days)
{
    return node_binary_int(g, OP_MOD, node_binary_int(g, OP_ADD, days, WEEKDAY_OF_EPOCH), 7);
}

/* A week belongs to the year of its Thursday. */
static struct node *weeks_before(struct graph *g, struct node *days)
{
    struct node *monday = node_binary(g, OP_SUB, days, weekday_of(g, days));
    struct node *thursday = node_binary_int(g, OP_ADD, monday, THURSDAY);
    return node_binary_int(g, OP_QUOTIENT,
                           node_binary(g, OP_SUB, thursday, start_of_months(g, thursday, 12)), 7);
}

static struct node *calendar_field(struct graph *g, struct node *days, enum time_field field)
{
    if (field == FIELD_WEEKDAY)
        return weekday_of(g, days);
    if (field == FIELD_WEEK)
        return node_binary_int(g, OP_ADD, weeks_before(g, days), 1);
    struct month_and_day date = date_of_days(g, days);
    if (field == FIELD_YEAR)
        return node_binary_int(g, OP_SUB, date.year, 400 * SHIFT_400_YEARS);
    struct node *count = field == FIELD_DAY ? date.day : date.month;
    if (field == FIELD_QUARTER)
        count = node_binary_int(g, OP_QUOTIENT, count, 3);
    return node_binary_int(g, OP_ADD, count, 1);
}

/* The i64 microseconds since the start of a day or a shorter unit. */
static struct node *time_within(struct graph *g, struct tensor time, enum time_unit unit)
{
    if (time.dtype.id == TYPE_DATE)
        return node_binary_int(g, OP_MUL, node_cast(g, tensor_data(time), TYPE_I64), 0);
    return node_binary_int(g, OP_MOD, tensor_data(time), microseconds_in[unit]);
}

struct node *civil_field(struct graph *g, struct tensor time, enum time_field field)
{
    if (field < FIELD_HOUR)
        return node_cast(g, calendar_field(g, days_of(g, time), field), TYPE_I32);
    enum time_unit unit = UNIT_HOUR + (field - FIELD_HOUR);
    struct node *within = time_within(g, time, unit - 1);
    return node_cast(g, node_binary_int(g, OP_QUOTIENT, within, microseconds_in[unit]), TYPE_I32);
}

/* Midnight of those days, in the type of `like`. */
static struct node *days_as(struct graph *g, struct node *days, struct tensor like)
{
    if (like.dtype.id == TYPE_DATE)
        return node_cast(g, days, tensor_data(like)->type);
    return node_binary_int(g, OP_MUL, days, MICROSECONDS_PER_DAY);
}

struct node *civil_truncate(struct graph *g, struct tensor time, enum time_unit unit)
{
    static const int months_in[] = {[UNIT_YEAR] = 12, [UNIT_QUARTER] = 3, [UNIT_MONTH] = 1};
    if (unit >= UNIT_DAY && time.dtype.id == TYPE_DATE)
        return tensor_data(time);
    if (unit >= UNIT_DAY)
        return node_binary(g, OP_SUB, tensor_data(time), time_within(g, time, unit));
    struct node *days = days_of(g, time);
    return days_as(g,
                   unit == UNIT_WEEK ? node_binary(g, OP_SUB, days, weekday_of(g, days))
                                     : start_of_months(g, days, months_in[unit]),
                   time);
}

static struct node *clamp(struct graph *g, struct node *x, int64_t lowest, int64_t highest)
{
    return node_binary_int(g, OP_MIN, node_binary_int(g, OP_MAX, x, lowest), highest);
}

struct node *civil_add_months(struct graph *g, struct tensor time, struct node *months,
                              struct node *live)
{
    struct month_and_day date = date_of_days(g, days_of(g, time));
    months = node_binary(g, OP_ADD, node_cast(g, date.months, TYPE_I64),
                         clamp(g, months, -FARTHEST_MONTHS, FARTHEST_MONTHS));
    months = node_cast(g, clamp(g, months, MONTHS_BEFORE_MARCH, INT32_MAX - 1), TYPE_I32);
    struct node *next = first_day_of(g, node_binary_int(g, OP_ADD, months, 1));
    struct node *days =
        node_binary(g, OP_ADD, first_day_of(g, months), node_cast(g, date.day, TYPE_I64));
    days = node_binary(g, OP_MIN, days, node_binary_int(g, OP_SUB, next, 1));

    bool is_date = time.dtype.id == TYPE_DATE;
    int64_t last = is_date ? INT32_MAX : INT64_MAX / MICROSECONDS_PER_DAY - 1;
    struct node *is_outside = node_binary(g, OP_NE, days, clamp(g, days, -last - 1, last));
    struct node *result = days_as(g, days, time);
    if (!is_date)
        result = node_binary(g, OP_ADD, result, time_within(g, time, UNIT_DAY));
    return node_check(g, result, node_both(g, is_outside, live), E_RANGE,
                      is_date ? "add_months goes past the range of a date"
                              : "add_months goes past the range of a timestamp");
}
