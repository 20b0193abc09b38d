/* The rule that ends a zone's file, in the form of POSIX's TZ, such as
 * "CET-1CEST,M3.5.0,M10.5.0/3". It says what clocks do after the last listed change (RFC 8536,
 * section 3.3). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A moment of each year, by the clocks as they are just before it. */
struct zone_rule_date {
    char form;       /* 'M' for a weekday of a month; 'J' or 0 for a day of the year */
    int month, week; /* week 5 is the last */
    int day;         /* Sunday is 0. Of the year: from 1 without leap days with 'J', else from 0 */
    int seconds;     /* after midnight */
};

struct zone_rule {
    bool has_summer;
    int offsets[2];                  /* in seconds ahead of UTC: standard time, then summer time */
    struct zone_rule_date starts[2]; /* of each */
};

/* `text` ends with a newline. False if it is no rule. */
bool zone_rule_parse(const char *text, struct zone_rule *rule);
/* When summer or standard time starts in `year`, in seconds since 1970. */
int64_t zone_rule_start(const struct zone_rule *rule, bool is_summer, int year);
