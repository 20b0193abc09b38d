/* The routines that read and write dates and times in their plain forms, those of ISO 8601. */
#ifndef TEXT_ISO_TIME_H
#define TEXT_ISO_TIME_H

#include "kernels/text/civil.h"
#include "kernels/text/cursor.h"
#include "kernels/text/point.h"

/* From one to `most` digits after a point, as microseconds; -1 if there is none. */
INLINE long take_fraction(struct cursor *cursor, int most)
{
    const int start = cursor->at;
    const long digits = take_digits(cursor, 1, most);
    return digits < 0 ? -1 : digits * SECOND_US / (long)power_of_ten(cursor->at - start);
}

/* What follows the hours: :MM, then perhaps :SS and up to six decimals. Microseconds, or -1. */
INLINE long take_minutes(struct cursor *cursor)
{
    const long minutes = take(cursor, ':') ? take_digits(cursor, 2, 2) : -1;
    const bool has_seconds = take(cursor, ':');
    const long seconds = has_seconds ? take_digits(cursor, 2, 2) : 0;
    const long fraction = has_seconds && take(cursor, '.') ? take_fraction(cursor, 6) : 0;
    if (minutes < 0 || minutes >= 60 || seconds < 0 || seconds >= 60 || fraction < 0)
        return -1;
    return minutes * MINUTE_US + seconds * SECOND_US + fraction;
}

INLINE bool take_timestamp(struct cursor *cursor, long *microseconds)
{
    const int year = (int)take_digits(cursor, 4, 4);
    const int month = take(cursor, '-') ? (int)take_digits(cursor, 2, 2) : -1;
    const int day = take(cursor, '-') ? (int)take_digits(cursor, 2, 2) : -1;
    if (!date_exists(year, month, day))
        return false;
    *microseconds = days_of_date(year, month, day) * DAY_US;
    if (!take(cursor, ' ') && !take(cursor, 'T'))
        return true;
    const long hours = take_digits(cursor, 2, 2), rest = take_minutes(cursor);
    *microseconds += hours * HOUR_US + rest;
    return hours >= 0 && hours < 24 && rest >= 0;
}

INLINE bool take_clock(struct cursor *cursor, bool is_duration, long *microseconds)
{
    const bool is_negative = is_duration && take(cursor, '-');
    const long hours = take_digits(cursor, 1, is_duration ? 10 : 2), rest = take_minutes(cursor);
    const ulong most = is_duration ? (ulong)LONG_MAX + is_negative : DAY_US;
    const ulong magnitude = (ulong)hours * HOUR_US + (ulong)rest;
    *microseconds = (long)(is_negative ? 0 - magnitude : magnitude);
    return hours >= 0 && hours <= LONG_MAX / HOUR_US && rest >= 0 && magnitude <= most;
}

/* The whole of `text`, as an enum text_time. A date is read as a timestamp. */
INLINE bool parse_time(struct str text, int kind, long *microseconds)
{
    struct cursor cursor = {text, 0};
    const bool is_time = kind == TEXT_DATE || kind == TEXT_TIMESTAMP
                             ? take_timestamp(&cursor, microseconds)
                             : take_clock(&cursor, kind == TEXT_DURATION, microseconds);
    return is_time && is_at_end(&cursor);
}

INLINE void run_parse_time(struct text_point *p)
{
    long microseconds = 0;
    p->results[0] = parse_time(p->texts[0], p->mode, &microseconds);
    p->results[1] = microseconds;
}

INLINE void sink_date(struct sink *sink, long days)
{
    const struct civil_date date = date_of_days(days);
    sink_digits(sink, (ulong)(date.year > 0 ? date.year : 1 - date.year), 4);
    sink_byte(sink, '-');
    sink_digits(sink, (ulong)date.month, 2);
    sink_byte(sink, '-');
    sink_digits(sink, (ulong)date.day, 2);
    if (date.year <= 0)
        sink_letters(sink, LETTERS_5(' ', '(', 'B', 'C', ')'));
}

INLINE void sink_clock(struct sink *sink, long signed_microseconds)
{
    ulong microseconds = (ulong)signed_microseconds;
    if (signed_microseconds < 0) {
        sink_byte(sink, '-');
        microseconds = 0 - microseconds;
    }
    sink_digits(sink, microseconds / HOUR_US, 2);
    sink_byte(sink, ':');
    sink_digits(sink, microseconds / MINUTE_US % 60, 2);
    sink_byte(sink, ':');
    sink_digits(sink, microseconds / SECOND_US % 60, 2);
    uint fraction = (uint)(microseconds % SECOND_US);
    if (fraction == 0)
        return;
    int n_decimals = 6;
    for (; fraction % 10 == 0; fraction /= 10)
        n_decimals--;
    sink_byte(sink, '.');
    sink_digits(sink, fraction, n_decimals);
}

INLINE void run_format_time(struct text_point *p)
{
    if (p->mode == TEXT_DATE || p->mode == TEXT_TIMESTAMP)
        sink_date(&p->out, p->numbers[0]);
    if (p->mode == TEXT_TIMESTAMP)
        sink_byte(&p->out, ' ');
    if (p->mode != TEXT_DATE)
        sink_clock(&p->out, p->numbers[1]);
}

#endif
