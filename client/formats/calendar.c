/* The calendar is the C library's. A call of timegm costs more than reading a whole cell, so the
 * start of each month is asked for once; the calendar repeats every 400 years, which bounds that.
 */
#include "formats/calendar.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "formats/number_text.h"

enum {
    CYCLE_FIRST_YEAR = 2000,
    CYCLE_YEARS = 400,
    CYCLE_MONTHS = 12 * CYCLE_YEARS,
    CYCLE_DAYS = 146097
};

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

__attribute__((cold, noinline)) static int32_t ask_month_start(int64_t month)
{
    struct tm first = {.tm_year = CYCLE_FIRST_YEAR - 1900, .tm_mon = (int)month, .tm_mday = 1};
    return (int32_t)(timegm(&first) / 86400);
}

/* The first day of a month, which is counted from January of CYCLE_FIRST_YEAR, up to CYCLE_MONTHS.
 */
static inline int32_t month_start(int64_t month)
{
    static _Atomic int32_t known[CYCLE_MONTHS + 1]; /* 0 until asked for */
    int32_t day = atomic_load_explicit(&known[month], memory_order_relaxed);
    if (day == 0) {
        day = ask_month_start(month);
        atomic_store_explicit(&known[month], day, memory_order_relaxed);
    }
    return day;
}

bool calendar_days(int64_t year, int64_t month, int64_t day, int64_t *days)
{
    if (month < 1 || month > 12 || day < 1)
        return false;
    int64_t n_cycles = floor_divide(year - CYCLE_FIRST_YEAR, CYCLE_YEARS);
    int64_t in_cycle = 12 * (year - CYCLE_FIRST_YEAR - n_cycles * CYCLE_YEARS) + month - 1;
    int64_t date = month_start(in_cycle) + day - 1;
    *days = date + n_cycles * CYCLE_DAYS;
    return date < month_start(in_cycle + 1);
}

static char *write_digits(char *out, int64_t value, int width)
{
    for (int i = width - 1; i >= 0; i--, value /= 10)
        out[i] = (char)('0' + value % 10);
    return out + width;
}

static char *write_part(char *out, char before, int64_t value, int width)
{
    *out = before;
    return write_digits(out + 1, value, width);
}

static char *write_year(char *out, int64_t year)
{
    if (year < 0 || year > 9999)
        *out++ = year < 0 ? '-' : '+';
    int64_t magnitude = year < 0 ? -year : year;
    return magnitude > 9999 ? number_write_signed(out, magnitude) : write_digits(out, magnitude, 4);
}

char *calendar_write_date(char *out, int64_t days)
{
    int64_t n_cycles = floor_divide(days - month_start(0), CYCLE_DAYS);
    days -= n_cycles * CYCLE_DAYS;
    /* The mean length of a month gives the right one or its neighbour. */
    int64_t month = (days - month_start(0)) * CYCLE_MONTHS / CYCLE_DAYS;
    month += (days >= month_start(month + 1)) - (days < month_start(month));
    out = write_year(out, CYCLE_FIRST_YEAR + n_cycles * CYCLE_YEARS + month / 12);
    out = write_part(out, '-', month % 12 + 1, 2);
    return write_part(out, '-', days - month_start(month) + 1, 2);
}

char *calendar_write_clock(char *out, int64_t micros)
{
    if (micros < 0)
        *out++ = '-';
    int64_t seconds = llabs(micros / MICROS_PER_SECOND), hours = seconds / 3600;
    int64_t fraction = llabs(micros % MICROS_PER_SECOND);
    out = hours > 99 ? number_write_signed(out, hours) : write_digits(out, hours, 2);
    out = write_part(out, ':', seconds / 60 % 60, 2);
    out = write_part(out, ':', seconds % 60, 2);
    return fraction ? write_part(out, '.', fraction, 6) : out;
}

char *calendar_write_timestamp(char *out, int64_t micros)
{
    int64_t in_day = (micros % MICROS_PER_DAY + MICROS_PER_DAY) % MICROS_PER_DAY;
    out = calendar_write_date(out, floor_divide(micros, MICROS_PER_DAY));
    *out = ' ';
    return calendar_write_clock(out + 1, in_day);
}
