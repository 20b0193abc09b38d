/* The daemon's reader of dates and times. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "support.h"
#include "tensor/calendar.h"

/* The zones under right/ count leap seconds, even in timegm. */
static const char *const zones[] = {"UTC", "Europe/Oslo", "right/UTC"};

START_TEST(times_read_alike_in_every_zone)
{
    setenv("TZ", zones[_i], 1);
    tzset();
    const char *text = "2020-02-29 00:00:01", *early = "1969-12-31", *absent = "2100-02-29";
    int64_t microseconds;
    ck_assert(calendar_parse(text, strlen(text), &microseconds));
    ck_assert_int_eq(microseconds, 18321 * MICROSECONDS_PER_DAY + 1000000);
    ck_assert(calendar_parse(early, strlen(early), &microseconds));
    ck_assert_int_eq(microseconds, -MICROSECONDS_PER_DAY);
    ck_assert(!calendar_parse(absent, strlen(absent), &microseconds));
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("calendar");
    TCase *tcase = tcase_create("calendar");
    tcase_add_loop_test(tcase, times_read_alike_in_every_zone, 0, sizeof(zones) / sizeof(*zones));
    suite_add_tcase(suite, tcase);
    return suite;
}
