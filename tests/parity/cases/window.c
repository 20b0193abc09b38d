/* Windows, searches and the joins that use them. Frames add their values in one order on every
 * device, so even sums of any floats have the same bits. */
#include "cases.h"

static const struct parity_case cases[] = {
    {"rank_and_rolling_mean",
     "let w = window(table(p=p, o=o), partition=\"p\", order=\"o\", r=rank(), "
     "m=mean(v, rows=[-2, 0])); w.r; w.m",
     {{"p", "n", SMALL, GPUC_I32}, {"o", "n", COUNTS, GPUC_I32}, {"v", "n", SMOOTH}},
     ONLY(GPUC_F32),
     .steps = 24,
     .extra_launches = 10 + SORT_LAUNCHES},
    {"running_sum_and_maximum",
     "let w = window(table(v=v), rows=[null, 0], s=sum(v), high=max(v)); w.s; w.high",
     {{"v", "n", .nulls = true}},
     ONLY(GPUC_F32),
     .steps = 130,
     .extra_launches = 10,
     .full_only = true},
    {"frames_by_range",
     "let w = window(table(o=o), order=\"o\", descending=true, range=[-3, 1], s=std(v), "
     "l=last(v), b=lag(v)); w.s; w.l; w.b",
     {{"o", "n", COUNTS, .nulls = true}, {"v", "n", SMOOTH, GPUC_F64, .nulls = true}},
     ONLY(GPUC_I64),
     .steps = 200,
     .extra_launches = 10 + 2 * SORT_LAUNCHES,
     .full_only = true},
    {"rolling_median_and_distinct",
     "let w = window(table(p=p), partition=\"p\", rows=[-9, 3], m=median(v), "
     "d=count_distinct(v)); w.m; w.d",
     {{"p", "n", SMALL, GPUC_I8}, {"v", "n", COUNTS, .nulls = true}},
     ONLY(GPUC_I32),
     .steps = 120,
     .extra_launches = 60 + 3 * SORT_LAUNCHES,
     .full_only = true},
    {"picks_and_correlation",
     "let g = group_by(p, f=first(v), a=arg_max(v, o), c=covar(o, o * o)); g.f; g.a; g.c; "
     "arg_min(o, v)",
     {{"p", "n", SMALL, GPUC_I8}, {"o", "n", COUNTS, GPUC_I32}, {"v", "n", .nulls = true}},
     ONLY(GPUC_F32),
     .steps = 20,
     .extra_launches = 20,
     .epsilons = 4096,
     .is_racy = true,
     .full_only = true},
    {"asof_join",
     "let j = join(table(p=x % 3, t=x), table(p=y % 3, t=y, r=arange(n)), on=[\"p\", \"t\"], "
     "how=\"asof\"); j.r",
     {{"x", "m", INDICES, .nulls = true}, {"y", "n", INDICES, .nulls = true}},
     ONLY(GPUC_I32),
     .steps = 14,
     .extra_launches = 10 + SORT_LAUNCHES,
     .full_only = true},
    {"join_with_a_condition",
     "let j = join(table(x=x, l=arange(m)), table(x=y, r=arange(n)), on=\"x\", how=\"full\", "
     "nulls_equal=true, condition=left.l < right.r); j.l; j.r",
     {{"x", "m", INDICES, .nulls = true}, {"y", "n", INDICES}},
     ONLY(GPUC_I32),
     .steps = 32,
     .extra_launches = 40,
     .full_only = true},
    {"calendar_and_zones",
     "let t = timestamp(x >> 8); week(t); cast(add_months(date_trunc(\"quarter\", t), 7), i64); "
     "cast(from_zone(t, \"Europe/Oslo\"), i64)",
     {{"x", "n", .nulls = true}},
     ONLY(GPUC_I64),
     .steps = 5},
};

FAMILY(window);
