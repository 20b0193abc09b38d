#include "formats/csv/time.h"

#include "formats/calendar.h"
#include "formats/failure.h"

struct time_cursor {
    const char *at;
    const char *end;
    unsigned doubts; /* FIT_DOUBT bits */
};

struct time_part {
    int64_t value;
    int n_digits; /* 0 for the name of a month */
};

static bool take_char(struct time_cursor *cursor, char character)
{
    bool found = cursor->at < cursor->end && *cursor->at == character;
    cursor->at += found;
    return found;
}

static bool take_word(struct time_cursor *cursor, const char *word, size_t size)
{
    bool found =
        (size_t)(cursor->end - cursor->at) >= size && strncasecmp(cursor->at, word, size) == 0;
    cursor->at += found ? size : 0;
    return found;
}

static struct time_part take_number(struct time_cursor *cursor, int max_digits)
{
    struct time_part part = {0};
    for (; cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9' &&
           part.n_digits < max_digits;
         part.n_digits++)
        part.value = part.value * 10 + (*cursor->at++ - '0');
    return part;
}

static bool take_part(struct time_cursor *cursor, struct time_part *part)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    *part = take_number(cursor, 7);
    for (size_t i = 0; part->n_digits == 0 && i < ARRAY_LEN(months); i++)
        if (take_word(cursor, months[i], strlen(months[i])) || take_word(cursor, months[i], 4) ||
            take_word(cursor, months[i], 3)) {
            part->value = (int64_t)i + 1;
            return true;
        }
    return part->n_digits > 0;
}

/* Gives the character, a space for ", " and ". ", or 0 for none. */
static char take_separator(struct time_cursor *cursor)
{
    if (cursor->at == cursor->end)
        return 0;
    char mark = *cursor->at++;
    if ((mark == ',' || mark == '.') && take_char(cursor, ' '))
        return ' ';
    return (char)(mark == '-' || mark == '/' || mark == '.' || mark == ' ' ? mark : 0);
}

/* Two digits mean 1969 to 2068, as in POSIX. */
static int64_t full_year(struct time_part year)
{
    return year.n_digits == 2 ? year.value + (year.value < 69 ? 2000 : 1900) : year.value;
}

static unsigned fit_if(bool fits)
{
    return fits ? FIT_EITHER_STYLE : FIT_NONE;
}

/* Day and month are both numbers. With dots they are not in doubt: the day comes first. */
static unsigned order_parts(const struct time_part *parts, char separator, enum style style,
                            int64_t *days)
{
    bool is_short = parts[2].n_digits == 2;
    bool is_padded = parts[0].n_digits == 2 && parts[1].n_digits == 2;
    if (is_short && separator != '/' && !(separator == '.' && is_padded))
        return FIT_NONE; /* more likely a version or a code */
    int64_t day = parts[style == STYLE_MONTH_FIRST].value;
    int64_t month = parts[style != STYLE_MONTH_FIRST].value;
    if (!calendar_days(full_year(parts[2]), month, day, days))
        return FIT_NONE;
    if (day == month || separator == '.')
        return FIT_EITHER_STYLE;
    return day > 12 ? FIT_PROVEN : FIT_AMBIGUOUS;
}

/* 2020.1.3 is as likely a version, and 4711-1-3 a code. */
static bool is_like_version(const struct time_part *parts, char separator)
{
    return (parts[1].n_digits == 1 || parts[2].n_digits == 1) &&
           (separator == '.' || parts[0].value < 1800 || parts[0].value > 2200);
}

static unsigned take_date(struct time_cursor *cursor, enum style style, int64_t *days)
{
    bool negative = take_char(cursor, '-');
    bool has_sign = negative || take_char(cursor, '+');
    struct time_part parts[3];
    char separators[2];
    for (int i = 0; i < 3; i++)
        if (!take_part(cursor, &parts[i]) || (i < 2 && !(separators[i] = take_separator(cursor))))
            return FIT_NONE;
    bool has_name = parts[0].n_digits == 0 || parts[1].n_digits == 0;
    if (parts[1].n_digits > 2 || parts[2].n_digits == 0 ||
        (!has_name && (separators[0] != separators[1] || separators[0] == ' ')))
        return FIT_NONE;
    if (parts[0].n_digits == 4 && !has_name && is_like_version(parts, separators[0]))
        cursor->doubts |= FIT_DOUBT(DOUBT_VERSION);
    if (parts[0].n_digits == 4 || (has_sign && parts[0].n_digits > 4))
        return fit_if(parts[2].n_digits <= 2 &&
                      calendar_days(negative ? -parts[0].value : parts[0].value, parts[1].value,
                                    parts[2].value, days));
    if (has_sign || parts[0].n_digits > 2 || (parts[2].n_digits != 2 && parts[2].n_digits != 4))
        return FIT_NONE;
    if (parts[2].n_digits == 2)
        cursor->doubts |= FIT_DOUBT(DOUBT_SHORT_YEAR);
    if (!has_name)
        return order_parts(parts, separators[0], style, days);
    int name_at = parts[0].n_digits == 0 ? 0 : 1;
    return fit_if(
        parts[1 - name_at].n_digits > 0 &&
        calendar_days(full_year(parts[2]), parts[name_at].value, parts[1 - name_at].value, days));
}

static bool take_minutes_or_seconds(struct time_cursor *cursor, int64_t *value)
{
    struct time_part part = take_number(cursor, 2);
    *value = part.value;
    return part.n_digits == 2 && part.value < 60;
}

/* Digits past the microseconds are dropped. */
static int64_t take_fraction(struct time_cursor *cursor)
{
    if (!take_char(cursor, '.') && !take_char(cursor, ','))
        return 0;
    struct time_part part = take_number(cursor, 6);
    for (; part.n_digits < 6; part.n_digits++)
        part.value *= 10;
    if (take_number(cursor, 6).value > 0)
        cursor->doubts |= FIT_DOUBT(DOUBT_NANOSECONDS);
    return part.value;
}

static bool take_am_pm(struct time_cursor *cursor, int64_t *hour)
{
    if (!take_char(cursor, ' '))
        take_word(cursor, "\u202F", 3);
    bool is_pm = take_word(cursor, "pm", 2);
    if (!is_pm && !take_word(cursor, "am", 2))
        return *hour < 24;
    bool fits = *hour >= 1 && *hour <= 12;
    *hour = *hour % 12 + (is_pm ? 12 : 0);
    return fits;
}

static bool take_zone(struct time_cursor *cursor, int64_t *minute)
{
    take_char(cursor, ' ');
    bool is_behind = take_char(cursor, '-');
    if (!is_behind && !take_char(cursor, '+'))
        return cursor->at == cursor->end || take_char(cursor, 'Z') || take_word(cursor, "utc", 3) ||
               take_word(cursor, "gmt", 3);
    struct time_part hours = take_number(cursor, 2);
    int64_t minutes = 0;
    if ((take_char(cursor, ':') || cursor->at < cursor->end) &&
        !take_minutes_or_seconds(cursor, &minutes))
        return false;
    if (hours.value > 0 || minutes > 0)
        cursor->doubts |= FIT_DOUBT(DOUBT_ZONE);
    *minute += (is_behind ? 1 : -1) * (hours.value * 60 + minutes);
    return hours.n_digits == 2 && hours.value < 24;
}

/* What follows the hour. */
static bool take_rest_of_hour(struct time_cursor *cursor, int64_t *micros)
{
    int64_t minute;
    int64_t second = 0;
    if (!take_char(cursor, ':') || !take_minutes_or_seconds(cursor, &minute))
        return false;
    bool has_seconds = take_char(cursor, ':');
    if (has_seconds && !take_minutes_or_seconds(cursor, &second))
        return false;
    *micros =
        (minute * 60 + second) * MICROS_PER_SECOND + (has_seconds ? take_fraction(cursor) : 0);
    return true;
}

static bool take_time(struct time_cursor *cursor, int64_t *micros)
{
    take_char(cursor, ',');
    if (!take_char(cursor, ' ') && !take_char(cursor, 'T'))
        return false;
    struct time_part hour = take_number(cursor, 2);
    int64_t minute = 0;
    if (hour.n_digits == 0 || !take_rest_of_hour(cursor, micros))
        return false;
    if (cursor->at < cursor->end &&
        (!take_am_pm(cursor, &hour.value) || !take_zone(cursor, &minute)))
        return false;
    *micros += (hour.value * 60 + minute) * 60 * MICROS_PER_SECOND;
    return hour.value < 24 && cursor->at == cursor->end;
}

/* Gives 100 or more unless both are digits. */
static int64_t two_digits(const char *at)
{
    unsigned tens = (uint8_t)at[0] - (unsigned)'0', ones = (uint8_t)at[1] - (unsigned)'0';
    return tens < 10 && ones < 10 ? 10 * tens + ones : 100;
}

/* Nearly every date is like 2020-01-31, whose parts need no search. */
static bool take_iso_date(struct time_cursor *cursor, int64_t *days)
{
    const char *at = cursor->at;
    if (cursor->end - at < 10 || at[4] != '-' || at[7] != '-' || two_digits(at) > 99 ||
        two_digits(at + 2) > 99 ||
        !calendar_days(100 * two_digits(at) + two_digits(at + 2), two_digits(at + 5),
                       two_digits(at + 8), days))
        return false;
    cursor->at += 10;
    return true;
}

/* Nearly every time is like T09:30:15, with nothing after it. */
static bool take_iso_time(const struct time_cursor *cursor, int64_t *micros)
{
    const char *at = cursor->at;
    if (cursor->end - at != 9 || (*at != ' ' && *at != 'T') || at[3] != ':' || at[6] != ':')
        return false;
    int64_t hour = two_digits(at + 1), minute = two_digits(at + 4), second = two_digits(at + 7);
    *micros = ((hour * 60 + minute) * 60 + second) * MICROS_PER_SECOND;
    return hour < 24 && minute < 60 && second < 60;
}

unsigned cell_parse_time(struct byte_span text, struct cell_format format, uint64_t *bits)
{
    struct time_cursor cursor = {text.bytes, text.bytes + text.size};
    int64_t days;
    int64_t micros = 0;
    unsigned fit =
        take_iso_date(&cursor, &days) ? FIT_EITHER_STYLE : take_date(&cursor, format.style, &days);
    bool has_time = cursor.at < cursor.end;
    if (fit == FIT_NONE ||
        (has_time && !take_iso_time(&cursor, &micros) && !take_time(&cursor, &micros)))
        return FIT_NONE;
    fit |= cursor.doubts;
    if (format.type == GPUC_DATE) {
        *bits = (uint64_t)days;
        bool loses_time = format.forced ? micros != 0 : has_time;
        return loses_time || days != (int32_t)days ? FIT_NONE : fit;
    }
    __int128 total = (__int128)days * MICROS_PER_DAY + micros;
    *bits = (uint64_t)total;
    return total == (int64_t)total ? fit : FIT_NONE;
}

unsigned cell_parse_clock(struct byte_span text, struct cell_format format, uint64_t *bits)
{
    enum {
        MAX_HOUR_DIGITS = 10
    };
    struct time_cursor cursor = {text.bytes, text.bytes + text.size};
    bool is_time = format.type == GPUC_TIME, negative = !is_time && take_char(&cursor, '-');
    struct time_part hours = take_number(&cursor, MAX_HOUR_DIGITS);
    int64_t micros;
    if (hours.n_digits == 0 || !take_rest_of_hour(&cursor, &micros) ||
        (is_time && cursor.at < cursor.end && !take_am_pm(&cursor, &hours.value)) ||
        cursor.at < cursor.end)
        return FIT_NONE;
    __int128 total = (__int128)hours.value * 3600 * MICROS_PER_SECOND + micros;
    total = negative ? -total : total;
    *bits = (uint64_t)total;
    bool fits = is_time ? total <= MICROS_PER_DAY : total == (int64_t)total;
    return fits ? FIT_EITHER_STYLE | cursor.doubts : FIT_NONE;
}
