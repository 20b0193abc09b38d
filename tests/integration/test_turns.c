/* No huge pipeline keeps the engine's loop to itself. Work is counted rather than timed: the linker
 * sends the engine's allocations and string comparisons through the wrappers here, and each round
 * of the loop, in which every other client is served, may have only so many. */
#include <stdatomic.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/task.h"
#include "base/text.h"
#include "embedded.h"
#include "session.h"

enum {
    MOST_CALLS_IN_A_ROUND = 4 * TIME_SLICE_STEPS,
    LEAST_CALLS_IN_ALL = 2 * MOST_CALLS_IN_A_ROUND,
};

static _Thread_local long n_calls; /* only the loop's thread ends rounds */
static _Atomic long most_calls, all_calls;

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker chooses these names
#define COUNT(type, name, parameters, arguments) \
    type __real_##name parameters;               \
    type __wrap_##name parameters;               \
    type __wrap_##name parameters                \
    {                                            \
        n_calls++;                               \
        return __real_##name arguments;          \
    }

COUNT(void *, malloc, (size_t size), (size))
COUNT(void *, calloc, (size_t count, size_t size), (count, size))
COUNT(void *, arena_alloc, (struct arena * arena, size_t size), (arena, size))
COUNT(void *, arena_array, (struct arena * arena, size_t count, size_t size), (arena, count, size))
COUNT(int, strcmp, (const char *a, const char *b), (a, b))

bool __real_task_run_ready(void);
bool __wrap_task_run_ready(void);
bool __wrap_task_run_ready(void)
{
    bool more = __real_task_run_ready();
    most_calls = MAX(most_calls, n_calls);
    all_calls += n_calls;
    n_calls = 0;
    return more;
}
// NOLINTEND(*-reserved-identifier,cert-dcl*)

/* Each piece is repeated, with its number for `%d`. */
static const struct huge_pipeline {
    struct {
        const char *text;
        int count;
    } pieces[5];
    const char *answer;
} pipelines[] = {
    /* Parsing alone, since the loop has no turns. */
    {{{"for i in range(0) { 0", 1}, {" + %d", 100000}, {" }; 7", 1}}, "7"},
    /* Tracing within one call, and then planning and queueing. */
    {{{"let x = [[1]][0] + arange(1); let parts = [x", 1},
      {", x", 19999},
      {"]; sum(concatenate(parts))", 1}},
     "20000"},
    {{{"let y = arange(2)", 1}, {"; y[1] = %d", 15000}, {"; y", 1}}, "[0, 14999]"},
    {{{"let w = ones([1]); let y = w", 1}, {"; y = y * w", 9999}, {"; grad(sum(y), w)", 1}},
     "[10000]"},
    /* A search that grows with the square of the text. */
    {{{"fn f(", 1}, {"a%d, ", 1000}, {") { a999 }; f(", 1}, {"a%d = 3, ", 1000}, {")", 1}}, "3"},
    /* A wide table. */
    {{{"let x = [5] + 0; let t = table(", 1},
      {"c%d = x, ", 10000},
      {"); 0", 1},
      {" + t.c%d", 10000}},
     "[50000]"},
};

static const char *spell_out(const struct huge_pipeline *pipeline)
{
    struct text text = {0};
    for (size_t i = 0; i < ARRAY_LEN(pipeline->pieces); i++) {
        const char *piece = pipeline->pieces[i].text, *mark = piece ? strstr(piece, "%d") : NULL;
        for (int number = 0; number < pipeline->pieces[i].count; number++)
            if (mark)
                text_printf(&text, "%.*s%d%s", (int)(mark - piece), piece, number, mark + 2);
            else
                text_printf(&text, "%s", piece);
    }
    ck_assert(!text.failed);
    return test_keep(text.data);
}

START_TEST(a_huge_pipeline_gives_way_throughout)
{
    embedded_start();
    assert_ok(embedded_connect(&session.conn, &session.err));
    most_calls = all_calls = 0;
    assert_eval(spell_out(&pipelines[_i]), pipelines[_i].answer);
    session_stop();
    embedded_stop();
    ck_assert_int_gt(all_calls, LEAST_CALLS_IN_ALL);
    ck_assert_int_le(most_calls, MOST_CALLS_IN_A_ROUND);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("turns");
    TCase *tcase = tcase_create("turns");
    tcase_add_loop_test(tcase, a_huge_pipeline_gives_way_throughout, 0, ARRAY_LEN(pipelines));
    suite_add_tcase(suite, tcase);
    return suite;
}
