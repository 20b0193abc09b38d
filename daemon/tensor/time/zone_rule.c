#include "tensor/time/zone_rule.h"

#include <string.h>
#include <time.h>

enum {
    SECONDS_PER_HOUR = 3600,
    SECONDS_PER_DAY = 86400,
    MOST_HOURS = 167,
    WEEKDAY_OF_EPOCH = 4,
    FIRST_OF_MARCH = 60, /* among days that leave out February 29 */
};

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static bool take(const char **text, char wanted)
{
    bool found = **text == wanted;
    *text += found;
    return found;
}

static bool take_number(const char **text, int lowest, int highest, int *number)
{
    const char *start = *text;
    for (*number = 0; **text >= '0' && **text <= '9' && *number <= highest; ++*text)
        *number = *number * 10 + (**text - '0');
    return *text > start && *number >= lowest && *number <= highest;
}

static bool take_name(const char **text)
{
    bool is_quoted = take(text, '<');
    size_t length = strspn(*text, is_quoted ? LETTERS "0123456789+-" : LETTERS);
    *text += length;
    return length > 0 && (!is_quoted || take(text, '>'));
}

static bool take_time(const char **text, int *total)
{
    int sign = take(text, '-') ? -1 : 1, hours, minutes = 0, seconds = 0;
    take(text, '+');
    if (!take_number(text, 0, MOST_HOURS, &hours) ||
        (take(text, ':') && !take_number(text, 0, 59, &minutes)) ||
        (take(text, ':') && !take_number(text, 0, 59, &seconds)))
        return false;
    *total = sign * (hours * SECONDS_PER_HOUR + minutes * 60 + seconds);
    return true;
}

/* The rule counts hours behind UTC. */
static bool take_offset(const char **text, int *offset)
{
    bool found = take_time(text, offset);
    *offset = -*offset;
    return found;
}

static bool take_day(const char **text, struct zone_rule_date *date)
{
    if (take(text, 'M')) {
        date->form = 'M';
        return take_number(text, 1, 12, &date->month) && take(text, '.') &&
               take_number(text, 1, 5, &date->week) && take(text, '.') &&
               take_number(text, 0, 6, &date->day);
    }
    date->form = take(text, 'J') ? 'J' : 0;
    return take_number(text, date->form == 'J', 365, &date->day);
}

static bool take_date(const char **text, struct zone_rule_date *date)
{
    date->seconds = 2 * SECONDS_PER_HOUR;
    return take(text, ',') && take_day(text, date) &&
           (!take(text, '/') || take_time(text, &date->seconds));
}

bool zone_rule_parse(const char *text, struct zone_rule *rule)
{
    *rule = (struct zone_rule){0};
    if (*text == '\n')
        return true;
    if (!take_name(&text) || !take_offset(&text, &rule->offsets[0]))
        return false;
    rule->has_summer = *text != '\n';
    rule->offsets[1] = rule->offsets[0] + SECONDS_PER_HOUR;
    return !rule->has_summer ||
           (take_name(&text) && (*text == ',' || take_offset(&text, &rule->offsets[1])) &&
            take_date(&text, &rule->starts[1]) && take_date(&text, &rule->starts[0]) &&
            *text == '\n');
}

/* In days since 1970. Month 13 is the next year's first. */
static int64_t first_of_month(int year, int month)
{
    return timegm(&(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = 1}) /
           SECONDS_PER_DAY;
}

static int64_t day_in(struct zone_rule_date date, int year)
{
    if (date.form == 'J' && date.day >= FIRST_OF_MARCH)
        return first_of_month(year, 3) + date.day - FIRST_OF_MARCH;
    if (date.form != 'M')
        return first_of_month(year, 1) + date.day - (date.form == 'J');
    int64_t first = first_of_month(year, date.month);
    int64_t day = first + ((date.day - first - WEEKDAY_OF_EPOCH) % 7 + 7) % 7 + 7 * (date.week - 1);
    return day < first_of_month(year, date.month + 1) ? day : day - 7;
}

int64_t zone_rule_start(const struct zone_rule *rule, bool is_summer, int year)
{
    struct zone_rule_date date = rule->starts[is_summer];
    return day_in(date, year) * SECONDS_PER_DAY + date.seconds - rule->offsets[!is_summer];
}
