/* Numbers and dates to text and back, against the C library. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "formats/calendar.h"
#include "formats/csv/cell.h"
#include "formats/failure.h"
#include "formats/number_text.h"
#include "support.h"

enum {
    N_RANDOM = 50000
};

struct text {
    char bytes[NUMBER_TEXT_BYTES + 1];
};

static struct text float_text(gpuc_type type, uint64_t bits)
{
    struct text text = {{0}};
    number_write_float(text.bytes, type, bits);
    return text;
}

static uint64_t random_bits(void)
{
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static uint64_t parse_with_libc(gpuc_type type, const char *text)
{
    return float_bits(type, type == GPUC_F32 ? strtof(text, NULL) : strtod(text, NULL));
}

static int count_digits(const char *text)
{
    int count = 0;
    int n_zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
        n_zeros = *text == '0' ? n_zeros + 1 : *text == '.' ? n_zeros : 0;
        count += *text != '.';
    }
    return count - n_zeros;
}

static void check_float(gpuc_type type, uint64_t bits)
{
    struct text text = float_text(type, bits);
    if (strcmp(text.bytes, "nan") == 0)
        return;
    uint64_t parsed = 0;
    cell_parse(span_of(text.bytes), (struct cell_format){type, STYLE_POINT, true}, &parsed);
    if (parse_with_libc(type, text.bytes) != bits || parsed != bits)
        ck_abort_msg("%s %llx does not read back from %s", gpuc_type_name(type),
                     (unsigned long long)bits, text.bytes);
    char shorter[64];
    int n_digits = count_digits(text.bytes);
    snprintf(shorter, sizeof(shorter), "%.*e", n_digits - 2, strtod(text.bytes, NULL));
    if (n_digits > 1 && !strchr(text.bytes, 'n') && parse_with_libc(type, shorter) == bits)
        ck_abort_msg("%s is shorter than %s", shorter, text.bytes);
}

static const struct {
    gpuc_type type;
    double value;
    const char *text;
} floats[] = {
    {GPUC_F64, 1, "1.0"},
    {GPUC_F64, -0.0, "-0.0"},
    {GPUC_F64, 0.1 + 0.2, "0.30000000000000004"},
    {GPUC_F64, 1e15, "1000000000000000.0"},
    {GPUC_F64, 1e16, "1e+16"},
    {GPUC_F64, 1e23, "1e+23"},
    {GPUC_F64, 0.0001, "0.0001"},
    {GPUC_F64, 0.000015, "1.5e-05"},
    {GPUC_F64, 5e-324, "5e-324"},
    {GPUC_F64, 1.7976931348623157e308, "1.7976931348623157e+308"},
    {GPUC_F64, -INFINITY, "-inf"},
    {GPUC_F64, -NAN, "nan"},
    {GPUC_F32, 0.1, "0.1"},
    {GPUC_F32, 16777216, "16777216.0"},
    {GPUC_F32, 1e39, "inf"},
    {GPUC_F16, 0.1, "0.1"},
    {GPUC_F16, 65504, "65500.0"},
    {GPUC_F16, 6e-8, "6e-08"},
    {GPUC_BF16, 3.14159, "3.14"},
};

START_TEST(floats_are_laid_out_as_python_does)
{
    gpuc_type type = floats[_i].type;
    struct text text = float_text(type, float_bits(type, floats[_i].value));
    ck_assert_str_eq(text.bytes, floats[_i].text);
}

START_TEST(floats_are_shortest_and_read_back_exactly)
{
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        check_float(GPUC_F16, bits);
        check_float(GPUC_BF16, bits);
    }
    for (uint64_t exponent = 0; exponent < 2048; exponent++) {
        check_float(GPUC_F64, exponent << 52);
        check_float(GPUC_F32, exponent % 256 << 23);
    }
    for (int i = 0; i < N_RANDOM; i++) {
        check_float(GPUC_F32, random_bits() >> 32);
        check_float(GPUC_F64, random_bits());
    }
    check_float(GPUC_F32, 0x15AE43FD); /* 7.038531e-26 goes wrong by way of a double */
}

START_TEST(decimals_of_any_length_round_as_strtod_does)
{
    for (int i = 0; i < N_RANDOM; i++) {
        char text[80];
        snprintf(text, sizeof(text), "%llu.%.*s5e%d", (unsigned long long)(random_bits() >> i % 64),
                 i % 3 * 5, "4999999999", (int)(random_bits() % 620) - 340);
        uint64_t bits = 0;
        cell_parse(span_of(text), (struct cell_format){GPUC_F64, STYLE_POINT}, &bits);
        if (bits != parse_with_libc(GPUC_F64, text))
            ck_abort_msg("%s is misread", text);
    }
}

static void check_timestamp(int64_t micros, const char *expected)
{
    struct text text = {{0}};
    calendar_write_timestamp(text.bytes, micros);
    uint64_t bits = 0;
    cell_parse(span_of(text.bytes), (struct cell_format){GPUC_TIMESTAMP}, &bits);
    if (strcmp(text.bytes, expected) != 0 || bits != (uint64_t)micros)
        ck_abort_msg("%s was written as %s, or misread", expected, text.bytes);
}

START_TEST(timestamps_agree_with_gmtime_and_read_back)
{
    for (time_t seconds = -12000000000; seconds < 14000000000; seconds += 3 * 86400 + 1) {
        char expected[32];
        struct tm parts;
        strftime(expected, sizeof(expected), "%Y-%m-%d %H:%M:%S", gmtime_r(&seconds, &parts));
        check_timestamp(seconds * MICROS_PER_SECOND, expected);
    }
    check_timestamp(-1, "1969-12-31 23:59:59.999999");
    check_timestamp(INT64_MAX, "+294247-01-10 04:00:54.775807");
    check_timestamp(INT64_MIN, "-290308-12-21 19:59:05.224192");
}

START_TEST(every_day_of_a_400_year_cycle_agrees_with_gmtime)
{
    for (int64_t day = -1; day <= 146097; day++) {
        char expected[32];
        struct tm parts;
        time_t seconds = day * 86400;
        strftime(expected, sizeof(expected), "%Y-%m-%d %H:%M:%S", gmtime_r(&seconds, &parts));
        check_timestamp(day * MICROS_PER_DAY, expected);
    }
    int64_t days;
    ck_assert(calendar_days(-400, 2, 29, &days));
    ck_assert(!calendar_days(1900, 2, 29, &days));
    ck_assert(!calendar_days(2399, 12, 32, &days));
    ck_assert(!calendar_days(2020, 4, 31, &days));
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("elements");
    TCase *tcase = tcase_create("elements");
    tcase_set_timeout(tcase, 60);
    tcase_add_loop_test(tcase, floats_are_laid_out_as_python_does, 0, ARRAY_LEN(floats));
    tcase_add_test(tcase, floats_are_shortest_and_read_back_exactly);
    tcase_add_test(tcase, decimals_of_any_length_round_as_strtod_does);
    tcase_add_test(tcase, timestamps_agree_with_gmtime_and_read_back);
    tcase_add_test(tcase, every_day_of_a_400_year_cycle_agrees_with_gmtime);
    suite_add_tcase(suite, tcase);
    return suite;
}
