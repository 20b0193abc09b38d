/* strptime, with the operands that time_format.h describes. */
#ifndef TEXT_TIME_PARSE_H
#define TEXT_TIME_PARSE_H

#include "kernels/text/time_format.h"

/* What has been read. -1 stands for a field that has not. */
struct time_fields {
    int year, month, day, day_of_year, weekday, hour, is_pm;
    int week, week_conversion;
    long rest_us; /* the minutes and all below them, less the zone's offset */
};

/* Its number within the range, or -1. */
INLINE int take_name(const struct text_point *p, struct cursor *cursor, int conversion)
{
    const struct range names = name_range(conversion);
    for (int index = names.from; index < names.to; index++) {
        const struct str name = time_name(p, index, conversion);
        struct cursor ahead = *cursor;
        int n_taken = 0;
        while (n_taken < name.length && take_letters(&ahead, name.bytes[n_taken]))
            n_taken++;
        if (n_taken == name.length) {
            cursor->at = ahead.at;
            return index - names.from;
        }
    }
    return -1;
}

/* +HH, +HHMM or +HH:MM. */
INLINE bool take_offset(struct cursor *cursor, struct time_fields *fields)
{
    const int sign = take(cursor, '+') ? 1 : take(cursor, '-') ? -1 : 0;
    const long hours = take_digits(cursor, 2, 2);
    const bool has_minutes = take(cursor, ':') || is_digit(next_byte(cursor));
    const long minutes = has_minutes ? take_digits(cursor, 2, 2) : 0;
    fields->rest_us -= sign * (hours * HOUR_US + minutes * MINUTE_US);
    return sign != 0 && hours >= 0 && minutes >= 0;
}

/* Gives whether the value, which is not negative, is in range. */
INLINE bool set_date_field(struct time_fields *fields, int conversion, int value)
{
    switch (conversion) {
    case 'Y':
    case 'G':
    case 'y':
        fields->year = value + (conversion != 'y' ? 0 : value < 69 ? 2000 : 1900);
        return true;
    case 'm':
    case 'b':
    case 'B':
        fields->month = value + (conversion != 'm');
        return true;
    case 'd':
        fields->day = value;
        return true;
    case 'j':
        fields->day_of_year = value;
        return true;
    case 'U':
    case 'W':
    case 'V':
        fields->week = value;
        fields->week_conversion = conversion;
        return value <= 53 && (value > 0 || conversion != 'V');
    default:
        fields->weekday = value % 7;
        return conversion == 'u' ? value >= 1 && value <= 7 : value <= 6;
    }
}

INLINE bool set_field(struct time_fields *fields, int conversion, int value)
{
    switch (conversion) {
    case 'H':
    case 'I':
        fields->hour = value;
        return conversion == 'H' ? value < 24 : value >= 1 && value <= 12;
    case 'p':
        fields->is_pm = value;
        return true;
    case 'M':
    case 'S':
        fields->rest_us += value * (conversion == 'M' ? MINUTE_US : SECOND_US);
        return value < 60;
    case 'g':
    case 'f':
    case 'n':
        fields->rest_us += value;
        return true;
    default:
        return set_date_field(fields, conversion, value);
    }
}

INLINE bool take_item(const struct text_point *p, struct cursor *cursor, int item,
                      struct time_fields *fields)
{
    const int conversion = item & 0xff, width = field_width(conversion);
    if (!(item & ITEM_CONVERTS))
        return is_space(item) ? take_spaces(cursor) : take(cursor, item);
    if (conversion == 'z')
        return take_offset(cursor, fields);
    const struct range names = name_range(conversion);
    const bool is_fraction = conversion == 'g' || conversion == 'f' || conversion == 'n';
    const long value = names.from < names.to ? take_name(p, cursor, conversion)
                       : is_fraction         ? take_fraction(cursor, width)
                                             : take_digits(cursor, 1, width);
    return value >= 0 && set_field(fields, conversion, (int)value);
}

INLINE long day_in_week(struct time_fields fields)
{
    const int first = fields.week_conversion != 'U';
    const long week_1 =
        week_start(days_of_date(fields.year, 1, fields.week_conversion == 'V' ? 4 : 7), first);
    return week_1 + 7L * (fields.week - 1) +
           (fields.weekday < 0 ? 0 : (fields.weekday + 7 - first) % 7);
}

/* A month or a day comes before a day of the year, and that before a week. */
INLINE bool find_day(struct time_fields fields, long *days)
{
    const bool has_date = fields.month >= 0 || fields.day >= 0;
    if (!has_date && fields.day_of_year >= 0) {
        *days = days_of_date(fields.year, 1, fields.day_of_year);
        return date_of_days(*days).year == fields.year;
    }
    if (!has_date && fields.week >= 0) {
        *days = day_in_week(fields);
        return true;
    }
    const int month = fields.month < 0 ? 1 : fields.month, day = fields.day < 0 ? 1 : fields.day;
    *days = days_of_date(fields.year, month, day);
    return date_exists(fields.year, month, day);
}

INLINE void run_strptime(struct text_point *p)
{
    struct cursor cursor = {p->texts[0], 0};
    struct time_fields fields = {1900, -1, -1, -1, -1, 0, -1, -1, 0, 0};
    bool is_time = true;
    take_spaces(&cursor);
    for (int i = 0; p->table[i] && is_time; i++)
        is_time = take_item(p, &cursor, p->table[i], &fields);
    take_spaces(&cursor);
    long days = 0;
    const int hour = fields.is_pm < 0 ? fields.hour : fields.hour % 12 + 12 * fields.is_pm;
    p->results[0] = is_time && is_at_end(&cursor) && (fields.is_pm < 0 || fields.hour <= 12) &&
                    find_day(fields, &days);
    p->results[1] = days * DAY_US + hour * HOUR_US + fields.rest_us;
}

#endif
