/* strftime and strptime. The table has a format's items (settings.h), and the second text the names
 * of the months, the days and the halves of a day, each in TIME_NAME_BYTES with spaces after it. */
#ifndef TEXT_TIME_FORMAT_H
#define TEXT_TIME_FORMAT_H

#include "kernels/text/iso_time.h"

enum {
    FIRST_DAY_NAME = 12,
    FIRST_HALF_NAME = FIRST_DAY_NAME + 7,
    SHORT_NAME_BYTES = 3,
};

/* Or its first three letters, for a conversion in lower case. */
INLINE struct str time_name(const struct text_point *p, int index, int conversion)
{
    const struct str name = str_part(p->texts[1], index * TIME_NAME_BYTES, p->texts[1].length);
    int length = 0;
    while (name.bytes[length] != ' ' && (conversion < 'a' || length < SHORT_NAME_BYTES))
        length++;
    return str_part(name, 0, length);
}

/* The digits of a conversion that is a number. */
INLINE int field_width(int conversion)
{
    switch (conversion) {
    case 'w':
    case 'u':
        return 1;
    case 'j':
    case 'g':
        return 3;
    case 'Y':
    case 'G':
        return 4;
    case 'f':
        return 6;
    case 'n':
        return 9;
    default:
        return 2;
    }
}

INLINE long clock_field(int conversion, long microseconds)
{
    switch (conversion) {
    case 'H':
        return microseconds / HOUR_US;
    case 'I':
        return (microseconds / HOUR_US + 11) % 12 + 1;
    case 'M':
        return microseconds / MINUTE_US % 60;
    case 'S':
        return microseconds / SECOND_US % 60;
    case 'g':
        return microseconds % SECOND_US / 1000;
    case 'f':
        return microseconds % SECOND_US;
    default:
        return microseconds % SECOND_US * 1000;
    }
}

/* %G or %V. A week of ISO 8601 belongs to the year of its Thursday. */
INLINE long iso_week_field(int conversion, long days)
{
    const long thursday = week_start(days, 1) + 3;
    const int year = date_of_days(thursday).year;
    return conversion == 'G' ? year : (thursday - days_of_date(year, 1, 1)) / 7 + 1;
}

INLINE long time_field(int conversion, struct civil_date date, long days, long microseconds)
{
    switch (conversion) {
    case 'Y':
        return date.year;
    case 'y':
        return int_max(date.year, -date.year) % 100;
    case 'm':
        return date.month;
    case 'd':
        return date.day;
    case 'w':
        return weekday_of_days(days);
    case 'u':
        return weekday_of_days(days - 1) + 1;
    case 'j':
        return days - days_of_date(date.year, 1, 1) + 1;
    case 'U':
    case 'W':
        return (week_start(days, conversion == 'W') - days_of_date(date.year, 1, 1) + 7) / 7;
    case 'G':
    case 'V':
        return iso_week_field(conversion, days);
    default:
        return clock_field(conversion, microseconds);
    }
}

/* The names that a conversion stands for; none if it is a number. */
INLINE struct range name_range(int conversion)
{
    if (conversion == 'b' || conversion == 'B')
        return (struct range){0, FIRST_DAY_NAME};
    if (conversion == 'a' || conversion == 'A')
        return (struct range){FIRST_DAY_NAME, FIRST_HALF_NAME};
    return (struct range){FIRST_HALF_NAME, FIRST_HALF_NAME + (conversion == 'p' ? 2 : 0)};
}

INLINE void run_strftime(struct text_point *p)
{
    const long days = p->numbers[0], microseconds = p->numbers[1];
    const struct civil_date date = date_of_days(days);
    for (int i = 0; p->table[i]; i++) {
        const int item = p->table[i], conversion = item & 0xff;
        const struct range names = name_range(conversion);
        if (!(item & ITEM_CONVERTS)) {
            sink_byte(&p->out, (uint)item);
        } else if (names.from < names.to) {
            const int index = names.from == 0     ? date.month - 1
                              : conversion == 'p' ? microseconds >= DAY_US / 2
                                                  : weekday_of_days(days);
            sink_str(one_lane(), &p->out, time_name(p, names.from + index, conversion));
        } else {
            const long value = time_field(conversion, date, days, microseconds);
            if (value < 0)
                sink_byte(&p->out, '-');
            sink_digits(&p->out, (ulong)(value < 0 ? -value : value),
                        item & ITEM_UNPADDED || value < 0 ? 1 : field_width(conversion));
        }
    }
}

#endif
