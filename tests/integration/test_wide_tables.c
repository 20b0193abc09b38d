/* Work on a table is linear in its columns. It is counted rather than timed: the linker sends the
 * engine's allocations and string comparisons through the wrappers here. */
#include <stdatomic.h>
#include <stdlib.h>

#include "answers.h"
#include "base/text.h"
#include "embedded.h"

enum {
    NARROW = 200,
    WIDE = 4 * NARROW,
    MOST_GROWTH = 6, /* linear is 4, with some doubling of arrays, and quadratic 16 */
};

struct work {
    long bytes, comparisons;
};

static _Atomic long n_bytes, n_comparisons;

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker chooses these names
#define COUNT(type, name, parameters, arguments, counting) \
    type __real_##name parameters;                         \
    type __wrap_##name parameters;                         \
    type __wrap_##name parameters                          \
    {                                                      \
        counting;                                          \
        return __real_##name arguments;                    \
    }

COUNT(void *, malloc, (size_t size), (size), n_bytes += (long)size)
COUNT(void *, calloc, (size_t count, size_t size), (count, size), n_bytes += (long)(count * size))
COUNT(int, strcmp, (const char *a, const char *b), (a, b), n_comparisons++)
// NOLINTEND(*-reserved-identifier,cert-dcl*)

/* `each` is repeated, with a column's number for # and the next number for $. */
struct wide_text {
    const char *before, *each, *after;
};

static const char *spell_out(struct wide_text wide, int width)
{
    struct text text = {0};
    text_printf(&text, "%s", wide.before);
    for (int column = 0; wide.each && column < width; column++)
        for (const char *at = wide.each; *at; at++)
            if (*at == '#' || *at == '$')
                text_printf(&text, "%d", column + (*at == '$'));
            else
                text_printf(&text, "%c", *at);
    text_printf(&text, "%s", wide.after ? wide.after : "");
    ck_assert(!text.failed);
    return test_keep(text.data);
}

static void make_table(int width)
{
    eval(spell_out((struct wide_text){"let x = arange(3); t = table(", "c#=x + #, ", ")"}, width));
}

static const struct wide_text pipelines[] = {
    {"", "t.c# = t.c# * 2\n"},
    {"let u = t[t.c0 > 0]\n", "u['n#'] = u.c# + len(t)\n", "v = u"},
    {"let u = t\n", "u.c#[0] = 7; t.c# = u.c0\n"},
    {"let u0 = t\n", "let x# = u#.c#; let u$ = u#; u$.c# = x#\n"},
    {"let w = array(1.5)\n", "t.c# = t.c# * w\n", "grad(sum(t.c1), w)"},
    {"v = t[[", "'c#', ", "]]"},
    {"names = [", "'c#', ", "]; v = t[names]"},
    {"t.z = 1; v = drop(t, [", "'c#', ", "])"},
    {"v = rename(t, ", "n#='c#', ", ")"},
    {"v = t[t.c0 > 0]"},
    {"v = sort(t, by='c1', descending=true)"},
    {"v = join(t, t, on='c0', how='full')"},
    {"v = concatenate([t, t[1:]])"},
    {"v = group_by(t.c0, ", "s#=sum(t.c#), ", ")"},
    {"v = matrix(t)"},
};

static void run_pipeline(int which, int width)
{
    eval(spell_out(pipelines[which], width));
}

static void run_command(int which, int width)
{
    (void)width;
    const char *file = temp_path("t.csv");
    const char *const commands[][4] = {
        {"info", "t"}, {"get", "t"}, {"save", "t"}, {"put", "v", file}};
    const char *const *words = commands[which];
    ck_assert_int_eq(GPUCLI("--socket", embedded_socket_path(), "get", "t", "-o", file).status, 0);
    ck_assert_int_eq(
        GPUCLI("--socket", embedded_socket_path(), words[0], words[1], words[2]).status, 0);
}

static struct work work_of(void (*run)(int which, int width), int which, int width)
{
    embedded_start();
    assert_ok(embedded_connect(&session.conn, &session.err));
    make_table(width);
    n_bytes = n_comparisons = 0;
    run(which, width);
    struct work work = {n_bytes, n_comparisons};
    session_stop();
    embedded_stop();
    return work;
}

static void check_linear(void (*run)(int which, int width), int which)
{
    struct work narrow = work_of(run, which, NARROW), wide = work_of(run, which, WIDE);
    ck_assert_int_le(wide.bytes, MOST_GROWTH * narrow.bytes);
    ck_assert_int_le(wide.comparisons, MOST_GROWTH * narrow.comparisons);
}

START_TEST(a_pipeline_is_linear_in_the_columns)
{
    check_linear(run_pipeline, _i);
}
END_TEST

START_TEST(a_command_is_linear_in_the_columns)
{
    check_linear(run_command, _i);
}
END_TEST

START_TEST(thousands_of_columns_can_each_be_named)
{
    make_table(4200);
    run_pipeline(0, 4200);
    assert_eval("t.c0, t.c4199", "[0, 2, 4]; [8398, 8400, 8402]");
    run_pipeline(6, 1100);
    assert_eval("shape(v)", "[3, 1100]");
    run_pipeline(13, 1100);
    assert_eval("v.s1099", "[2198, 2200, 2202]");
    assert_contains(GPUCLI("info", "t").out, "c4199,i64,[3],0,8398,8402\n");
}
END_TEST

START_TEST(a_changed_column_shows_in_no_other_table)
{
    make_table(_i ? 40 : 2);
    eval("fn same(x) { x }; fn set(x) { x.c0 = 5; x.c1 = 6; x }");
    static const char *const holders[][2] = {
        {"let h = u", "h"},
        {"h = u", "h"},
        {"let h = u, 1", "h[0]"},
        {"let h, z = same(u), 1", "h"},
        {"let h = rename(u, z='c1')", "h"},
        {"let h = u; let z = set(u)", "h"},
        {"for i in range(2) { let h = u }", "h"},
        {"let z = u; let h = z", "h"},
    };
    for (size_t i = 0; i < ARRAY_LEN(holders); i++) {
        const char *start =
            test_format("let u = t; u.c0 = 1; u.a = 2; %s; u.c0 = 3; u.b = 4", holders[i][0]);
        assert_eval(test_format("%s; u.c0[0], %s.c0[0]", start, holders[i][1]), "3; 1");
        assert_fails(test_format("%s; %s.b", start, holders[i][1]), GPUC_E_NOT_FOUND, "no column");
    }
    assert_eval("let u = t[['c0']]; u.c0 = 1; u; u.c0 = 2; u", "{c0: [1, 1, 1]}; {c0: [2, 2, 2]}");
    assert_eval("let u = t; u.c0 = 1; for i in range(3) { let h = u; h.c0 = h.c0 + 1 }; h.c0",
                "[2, 2, 2]");
    assert_eval("let u = t; u.c0 = 1; for i in range(3) { u.c0 = u.c0 * 2; u.c1 = u.c0 }; u.c1",
                "[8, 8, 8]");
    assert_eval("let u = t[t.c0 > 0]; u.a = 1; u.a = 2; u.b = [7, 8]; u.a + u.b + u.c0",
                "[10, 12]");
    assert_fails("t.c0 = 1; t.c1 = 1; t.c0 = [1, 2]", GPUC_E_SHAPE, "has 2 rows");
    assert_eval("t.c0", "[0, 1, 2]");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("wide_tables");
    TCase *growth = tcase_create("growth");
    tcase_add_loop_test(growth, a_pipeline_is_linear_in_the_columns, 0, ARRAY_LEN(pipelines));
    tcase_add_loop_test(growth, a_command_is_linear_in_the_columns, 0, 4);
    suite_add_tcase(suite, growth);
    TCase *answers = session_case(suite, "answers");
    tcase_add_test(answers, thousands_of_columns_can_each_be_named);
    tcase_add_loop_test(answers, a_changed_column_shows_in_no_other_table, 0, 2);
    return suite;
}
