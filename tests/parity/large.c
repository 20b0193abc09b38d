/* Cases that would take the mock too long, checked on the device against answers in closed form. */
#include <stdio.h>

#include "parity.h"

/* 2^32 + 300 elements, stored, that count from 0 to 255 again and again. */
#define BYTES "x = cast(arange(4294967596), u8, safe=false)"

/* Whole numbers, so that every product is exact. */
#define FACTORS(type, m, k, n)                                                   \
    "a = cast(randint(-2, 3, [" #m ", " #k "], seed=1), " #type "); "            \
    "b = cast(randint(-2, 3, [" #k ", " #n "], seed=2), " #type "); c = a @ b; " \
    "v = randint(1, 1000, [" #n "], seed=3)"
/* Freivalds' check, c v = a (b v), by sums that use no matmul. */
#define PRODUCT_IS_RIGHT                                                                      \
    "all(sum(cast(c, i64) * v, axis=1) == sum(cast(a, i64) * sum(cast(b, i64) * v, axis=1), " \
    "axis=1))"

static const struct large_case {
    const char *name;
    int memory_gib;
    const char *setup, *text, *expected;
} cases[] = {
    {"large_map", 10, BYTES "; y = x * 3 + 1",
     "y[4294967295:4294967298]; y[-1]; y[::-1][4294967595]", "[254, 1, 4]; 130; 1"},
    {"large_sum", 5, BYTES,
     "sum(x); count(x); sum(x == 43); sum(reshape(x[:4294967552], [-1, 256]), axis=0)[255]",
     "547608363826; 4294967596; 16777218; 4278190335"},
    {"large_argmax", 10, "x = zeros([4294967596], dtype=u8); x[4294967295] = 1; x[-2] = 2",
     "argmax(x[:4294967296]); argmax(x); argmax(x[::-1])", "4294967295; 4294967594; 1"},
    {"large_gather", 5, BYTES, "x[[1, 2147483650, 4294967299, -1]]", "[1, 2, 3, 43]"},
    {"large_mask", 10, BYTES, "let kept = arange(4294967596)[x == 7]; len(kept); kept[-1]",
     "16777218; 4294967559"},
    {"large_scan", 10, BYTES "; y = cast(cumsum(x), u8, safe=false)",
     "y[255]; y[4294967297]; y[-1]", "128; 1; 50"},
    {"large_sort", 10, BYTES "; y = sort(x)", "y[16777217:16777219]; y[-16777218:-16777216]",
     "[0, 1]; [254, 255]"},
    {"large_argsort", 4,
     "x = randint(0, 2**40, [67108879], seed=1) & 0xff00ff0fff; i = argsort(x); y = x[i]",
     "all(y[:-1] < y[1:] or (y[:-1] == y[1:] and i[:-1] < i[1:]))", "true"},
    {"large_topk", 10, BYTES "; x = x // 2; x[4294967297] = 200", "topk(x, 3).index",
     "[4294967297, 254, 255]"},
    {"large_group_by", 5, BYTES, "group_by(x, n=count()).n[43:45]; bincount(x)[255]",
     "[16777218, 16777217]; 16777217"},
    {"large_group_by_outgrows_its_table", 2,
     "k = hash(arange(10000000) // 2); g = group_by(k=k, n=count())",
     "len(g.k); all(g.k[1:] > g.k[:-1]); all(g.n == 2); count_distinct(k)",
     "5000000; true; true; 5000000"},
    {"large_group_by_in_windows", 1,
     "k = cast(arange(70010000) % 7001, i32); g = group_by(k=k, n=count(), s=sum(k * 0.5))",
     "all(g.k == arange(7001)); all(g.n == 10000); all(g.s == g.k * 5000)", "true; true; true"},
    {"large_join_of_one_key", 3,
     "t = table(k=zeros([8209]), n=arange(8209, dtype=i32)); j = join(t, t, on=\"k\")",
     "all(j.n * 8209 + j.n_right == arange(67387681))", "true"},
    {"large_text", 16,
     "x = concat_text(arange(60000000), "
     "\"éabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghijabcdefghij\")",
     "sum(length(x)); sum(like(x, \"59999%9é%j\")); sum(cast(split_part(upper(x), \"É\", 1), i64))",
     "4728888890; 111; 1799999970000000"},
    {"large_float_sum", 2, "x = full([268435456], 0.1)", "abs(sum(x) - 26843546) <= 16", "true"},
    {"large_matmul_f32", 1, FACTORS(f32, 4099, 2053, 3001), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_aligned", 1, FACTORS(f32, 4096, 4096, 4096), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_f64", 1, FACTORS(f64, 1031, 2053, 1543), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_f16", 1, FACTORS(f16, 2051, 509, 3001), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_f16_aligned", 1, FACTORS(f16, 2056, 504, 3000), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_tf32", 1,
     FACTORS(f32, 2052, 1028, 3000) "; c = matmul(a, b, precision=\"tf32\")", PRODUCT_IS_RIGHT,
     "true"},
    {"large_matmul_skinny", 1, FACTORS(f32, 100003, 384, 12), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_flat", 1, FACTORS(f32, 12, 384, 100003), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_deep", 1, FACTORS(f32, 17, 1000003, 19), PRODUCT_IS_RIGHT, "true"},
    {"large_matmul_tall", 2, FACTORS(i32, 10000019, 3, 5), PRODUCT_IS_RIGHT, "true"},
    {"large_softmax", 3, "x = 9 * randn([65536, 4096], seed=1); y = softmax(x)",
     "max(abs(sum(y, axis=1) - 1)) < 1e-5; all(argmax(y, axis=1) == argmax(x, axis=1))",
     "true; true"},
    {"large_search", 2, "docs = randn([1000003, 384], seed=1); picks = [1000002, 0, 77777]",
     "topk(cosine(docs, docs[-1]), 10).index[0]; topk(l2(docs, docs[picks]), 2, "
     "largest=false).index[:, 0]",
     "1000002; [1000002, 0, 77777]"},
    {"large_rand", 1, "x = rand([100000000], seed=1)",
     "min(x) >= 0; max(x) < 1; abs(mean(x) - 0.5) < 0.001", "true; true; true"},
    {"large_randn_accuracy", 2,
     "x = randn([40000000, 2], seed=3); bits = rand([40000000, 2], seed=3)",
     "let u = cast(bits, f64); let radius = sqrt(-2 * log(u[:, 0] + 2.0 ** -24)); "
     "let angle = 6.283185307179586 * u[:, 1]; max(abs(x[:, 0] - radius * cos(angle))) < 4e-6; "
     "max(abs(x[:, 1] - radius * sin(angle))) < 4e-6",
     "true; true"},
    {"large_randn", 1, "x = randn([100000000], seed=1)",
     "max(abs(x)) < 7; abs(mean(x)) < 0.001; abs(var(x) - 1) < 0.001", "true; true; true"},
};

const size_t n_large_cases = ARRAY_LEN(cases);

const char *large_case_name(size_t index)
{
    return cases[index].name;
}

static bool has_room(struct target target, int memory_gib)
{
    gpuc_device *devices;
    size_t count;
    bool room = false;
    assert_ok(gpuc_device_list(target.conn, &devices, &count, &session.err));
    for (size_t i = 0; i < count; i++)
        if (strcmp(devices[i].name, target.device) == 0)
            room = devices[i].limit_bytes >> 30 >= (uint64_t)memory_gib;
    gpuc_list_free(devices);
    return room;
}

static void remove_names(void)
{
    gpuc_value *values;
    size_t count;
    assert_ok(gpuc_name_list(session.conn, &values, &count, &session.err));
    for (size_t i = 0; i < count; i++)
        assert_ok(gpuc_name_remove(session.conn, &values[i].name, 1, &session.err));
    gpuc_list_free(values);
}

void large_case_check(size_t index, struct target target)
{
    const struct large_case *row = &cases[index];
    if (!has_room(target, row->memory_gib)) {
        fprintf(stderr, "SKIP %s: %s has less than %d GiB\n", row->name, target.device,
                row->memory_gib);
        return;
    }
    remove_names();
    gpuc_request request = {sizeof(request), .text = row->setup, .device = target.device};
    assert_ok(gpuc_run(session.conn, &request, NULL, &session.err));
    const char *got = eval(row->text);
    ck_assert_msg(strcmp(got, row->expected) == 0, "%s on %s gave %s, not %s", row->name,
                  target.device, got, row->expected);
}
