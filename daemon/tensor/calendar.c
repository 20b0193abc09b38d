/* The strict reader of ISO 8601 dates and times. It depends on no locale and no time zone. */
#include "tensor/calendar.h"

#include <time.h>

struct iso_cursor {
    const char *at, *end;
};

static bool take(struct iso_cursor *cursor, char wanted)
{
    bool found = cursor->at < cursor->end && *cursor->at == wanted;
    cursor->at += found;
    return found;
}

static bool take_digits(struct iso_cursor *cursor, int count, int *value)
{
    for (*value = 0; count > 0; count--) {
        if (cursor->at == cursor->end || *cursor->at < '0' || *cursor->at > '9')
            return false;
        *value = *value * 10 + (*cursor->at++ - '0');
    }
    return true;
}

static bool take_date(struct iso_cursor *cursor, int64_t *seconds)
{
    int year, month, day;
    if (!take_digits(cursor, 4, &year) || !take(cursor, '-') || !take_digits(cursor, 2, &month) ||
        !take(cursor, '-') || !take_digits(cursor, 2, &day))
        return false;
    struct tm fields = {.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day};
    *seconds = timegm(&fields);
    *seconds -= *seconds % 86400; /* timegm adds leap seconds if TZ names a zone under right/ */
    /* timegm moves a day that does not exist into another month. */
    return fields.tm_mon == month - 1 && fields.tm_mday == day;
}

static bool take_fraction(struct iso_cursor *cursor, int *microseconds)
{
    const char *start = cursor->at;
    int digit;
    for (int worth = 100000; worth > 0 && take_digits(cursor, 1, &digit); worth /= 10)
        *microseconds += digit * worth;
    return cursor->at > start;
}

/* What follows the hour. */
static bool take_minutes(struct iso_cursor *cursor, int64_t *microseconds)
{
    int minute, second = 0, fraction = 0;
    if (!take(cursor, ':') || !take_digits(cursor, 2, &minute))
        return false;
    if (take(cursor, ':') && (!take_digits(cursor, 2, &second) ||
                              (take(cursor, '.') && !take_fraction(cursor, &fraction))))
        return false;
    *microseconds = (minute * 60 + second) * INT64_C(1000000) + fraction;
    return minute < 60 && second < 60;
}

static bool take_time(struct iso_cursor *cursor, int64_t *microseconds)
{
    int hour;
    if (!take_digits(cursor, 2, &hour) || !take_minutes(cursor, microseconds))
        return false;
    *microseconds += hour * MICROSECONDS_PER_HOUR;
    return hour < 24;
}

bool calendar_parse_clock(const char *text, size_t length, int64_t *microseconds)
{
    struct iso_cursor cursor = {text, text + length};
    int64_t sign = take(&cursor, '-') ? -1 : 1, hours = 0, rest;
    const char *start = cursor.at;
    for (int digit; hours <= UINT32_MAX && take_digits(&cursor, 1, &digit);)
        hours = 10 * hours + digit;
    return cursor.at > start && take_minutes(&cursor, &rest) && cursor.at == cursor.end &&
           !__builtin_mul_overflow(hours, sign * MICROSECONDS_PER_HOUR, microseconds) &&
           !__builtin_add_overflow(*microseconds, sign * rest, microseconds);
}

bool calendar_parse(const char *text, size_t length, int64_t *microseconds)
{
    struct iso_cursor cursor = {text, text + length};
    int64_t seconds, time_of_day = 0;
    if (!take_date(&cursor, &seconds))
        return false;
    if ((take(&cursor, ' ') || take(&cursor, 'T')) && !take_time(&cursor, &time_of_day))
        return false;
    *microseconds = seconds * 1000000 + time_of_day;
    return cursor.at == cursor.end;
}
