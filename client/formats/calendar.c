/* Years here start in March, so that a leap day is the last of its year. */
#include "formats/calendar.h"

#include "formats/number_text.h"

enum {
    DAYS_PER_400_YEARS = 146097,
    DAYS_BEFORE_1970 = 719468 /* since 0000-03-01 */
};

static int64_t floor_divide(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

static int64_t days_before_year(int64_t year)
{
    return year * 365 + floor_divide(year, 4) - floor_divide(year, 100) + floor_divide(year, 400);
}

static int64_t days_before_month(int64_t months_since_march)
{
    return (153 * months_since_march + 2) / 5;
}

bool calendar_days(int64_t year, int64_t month, int64_t day, int64_t *days)
{
    static const uint8_t lengths[] = {31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (month < 1 || month > 12 || day < 1 || day > lengths[month - 1])
        return false;
    if (month == 2 && day == 29 && (year % 4 != 0 || (year % 100 == 0 && year % 400 != 0)))
        return false;
    *days = days_before_year(year - (month < 3)) + days_before_month((month + 9) % 12) + day - 1 -
            DAYS_BEFORE_1970;
    return true;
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
    days += DAYS_BEFORE_1970;
    int64_t year = floor_divide(days * 400, DAYS_PER_400_YEARS) + 1;
    while (days_before_year(year) > days)
        year--;
    days -= days_before_year(year);
    int64_t month = (5 * days + 2) / 153;
    out = write_year(out, year + (month >= 10));
    out = write_part(out, '-', (month + 2) % 12 + 1, 2);
    return write_part(out, '-', days - days_before_month(month) + 1, 2);
}

char *calendar_write_timestamp(char *out, int64_t micros)
{
    int64_t in_day = (micros % MICROS_PER_DAY + MICROS_PER_DAY) % MICROS_PER_DAY;
    int64_t seconds = in_day / MICROS_PER_SECOND;
    int64_t fraction = in_day % MICROS_PER_SECOND;
    out = calendar_write_date(out, floor_divide(micros, MICROS_PER_DAY));
    out = write_part(out, ' ', seconds / 3600, 2);
    out = write_part(out, ':', seconds / 60 % 60, 2);
    out = write_part(out, ':', seconds % 60, 2);
    return fraction ? write_part(out, '.', fraction, 6) : out;
}
