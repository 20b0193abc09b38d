/* Days since 1970 as dates of the proleptic Gregorian calendar, by Hinnant's algorithms. Their
 * years start in March, so that a leap day comes last. The year before 1 is 0. */
#ifndef TEXT_CIVIL_H
#define TEXT_CIVIL_H

#include "kernels/text/lanes.h"

#define SECOND_US 1000000L
#define MINUTE_US (60 * SECOND_US)
#define HOUR_US (60 * MINUTE_US)
#define DAY_US (24 * HOUR_US)

enum {
    ERA_DAYS = 146097,         /* in 400 years */
    DAYS_BEFORE_1970 = 719468, /* from March of the year 0 */
};

struct civil_date {
    int year, month, day;
};

INLINE long floor_divide(long a, long b)
{
    return a / b - (a % b < 0);
}

INLINE long days_of_date(int year, int month, int day)
{
    const int march_year = year - (month <= 2), era = (int)floor_divide(march_year, 400);
    const int in_era = march_year - era * 400;
    const int in_year = (153 * (month + (month > 2 ? -3 : 9)) + 2) / 5 + day - 1;
    return (long)era * ERA_DAYS +
           (in_era * 365 + in_era / 4 - in_era / 100 + in_year - DAYS_BEFORE_1970);
}

INLINE struct civil_date date_of_days(long days)
{
    const long era = floor_divide(days + DAYS_BEFORE_1970, ERA_DAYS);
    const int in_era = (int)(days + DAYS_BEFORE_1970 - era * ERA_DAYS);
    const int year = (in_era - in_era / 1460 + in_era / 36524 - in_era / (ERA_DAYS - 1)) / 365;
    const int in_year = in_era - (365 * year + year / 4 - year / 100);
    const int month = (5 * in_year + 2) / 153;
    return (struct civil_date){(int)(era * 400) + year + (month >= 10),
                               month + (month < 10 ? 3 : -9), in_year - (153 * month + 2) / 5 + 1};
}

INLINE bool date_exists(int year, int month, int day)
{
    return year >= 0 && month >= 1 && month <= 12 && day >= 1 &&
           days_of_date(year, month, day) < days_of_date(year + month / 12, month % 12 + 1, 1);
}

/* Sunday is 0. */
INLINE int weekday_of_days(long days)
{
    return (int)(days + 4 - 7 * floor_divide(days + 4, 7));
}

/* The last day, up to this one, that is the weekday `first`. */
INLINE long week_start(long days, int first)
{
    return days - weekday_of_days(days - first);
}

#endif
