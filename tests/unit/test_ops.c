/* The reference arithmetic, against values worked out by hand and published known answers. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/util.h"
#include "ops/philox.h"
#include "ops/scalar.h"
#include "ops/step.h"
#include "support.h"

// clang-format off
#define I(value) {.i = (value)}
#define U(value) {.u = (value)}
#define F(value) {.f = (value)}
// clang-format on

static const struct {
    enum op op;
    enum type type;
    union scalar args[3], expected;
    enum type operand_type; /* if not `type` */
} results[] = {
    {OP_ADD, TYPE_I8, {I(127), I(1)}, I(-128)},
    {OP_SUB, TYPE_U16, {U(0), U(1)}, U(65535)},
    {OP_MUL, TYPE_I64, {I(INT64_MIN), I(-1)}, I(INT64_MIN)},
    {OP_ABS, TYPE_I32, {I(INT32_MIN)}, I(INT32_MIN)},
    {OP_SIGN, TYPE_U64, {U(UINT64_MAX)}, U(1)},
    {OP_FLOOR_DIV, TYPE_I32, {I(-7), I(2)}, I(-4)},
    {OP_FLOOR_DIV, TYPE_I32, {I(7), I(0)}, I(0)},
    {OP_FLOOR_DIV, TYPE_I64, {I(INT64_MIN), I(-1)}, I(INT64_MIN)},
    {OP_FLOOR_DIV, TYPE_I64, {I(1513393355500000000), I(12)}, I(126116112958333333)},
    {OP_MOD, TYPE_I32, {I(7), I(-2)}, I(-1)},
    {OP_MOD, TYPE_I64, {I(INT64_MIN), I(-1)}, I(0)},
    {OP_POW, TYPE_U8, {U(3), U(7)}, U(139)},
    {OP_POW, TYPE_I32, {I(2), I(-1)}, I(0)},
    {OP_SHL, TYPE_I8, {I(1), I(7)}, I(-128)},
    {OP_SHL, TYPE_I32, {I(1), I(32)}, I(0)},
    {OP_SHL, TYPE_I64, {I(1), I(-1)}, I(0)},
    {OP_SHR, TYPE_I16, {I(-5), I(1)}, I(-3)},
    {OP_SHR, TYPE_I64, {I(-5), I(64)}, I(-1)},
    {OP_NOT, TYPE_BOOL, {U(1)}, U(0)},
    {OP_NOT, TYPE_U8, {U(1)}, U(254)},
    {OP_MUL_HIGH, TYPE_U32, {U(UINT32_MAX), U(6)}, U(5)},
    {OP_MUL_HIGH, TYPE_U64, {U(UINT64_MAX), U(6)}, U(5)},
    {OP_LT, TYPE_BOOL, {U(1), U(UINT64_MAX)}, U(1), TYPE_U64},
    {OP_LE, TYPE_BOOL, {F(NAN), F(NAN)}, U(0), TYPE_F32},
    {OP_EQ, TYPE_BOOL, {F(-0.0), F(0.0)}, U(1), TYPE_F32},

    {OP_ADD, TYPE_F16, {F(2048), F(1)}, F(2048)},
    {OP_ADD, TYPE_F16, {F(2050), F(1)}, F(2052)},
    {OP_ADD, TYPE_BF16, {F(256), F(1)}, F(256)},
    {OP_FLOOR_DIV, TYPE_F64, {F(1), F(0.1)}, F(9)},
    {OP_FLOOR_DIV, TYPE_F64, {F(-1), F(INFINITY)}, F(-1)},
    {OP_FLOOR_DIV, TYPE_F32, {F(-1), F(0)}, F(-INFINITY)},
    {OP_MOD, TYPE_F32, {F(-5.5), F(2)}, F(0.5)},
    {OP_MOD, TYPE_F32, {F(4), F(-2)}, F(-0.0)},
    {OP_MIN, TYPE_F32, {F(0.0), F(-0.0)}, F(-0.0)},
    {OP_MAX, TYPE_F32, {F(0.0), F(-0.0)}, F(0.0)},
    {OP_MIN, TYPE_F64, {F(1), F(NAN)}, F(NAN)},
    {OP_MAX, TYPE_F64, {F(NAN), F(1)}, F(NAN)},
    {OP_ROUND, TYPE_F32, {F(2.5)}, F(2)},
    {OP_POW, TYPE_F64, {U(0x7ff0000000000001), F(0)}, F(1)},
    {OP_FMA, TYPE_F32, {F(4097), F(4097), F(-16785408)}, F(1)},

    {OP_CAST, TYPE_I32, {F(1e308)}, I(INT32_MAX), TYPE_F64},
    {OP_CAST, TYPE_I64, {F(0x1p63)}, I(INT64_MAX), TYPE_F64},
    {OP_CAST, TYPE_U64, {F(0x1p63)}, U(UINT64_C(1) << 63), TYPE_F64},
    {OP_CAST, TYPE_U8, {F(-3)}, U(0), TYPE_F32},
    {OP_CAST, TYPE_I8, {F(-1.9)}, I(-1), TYPE_F64},
    {OP_CAST, TYPE_I8, {F(NAN)}, I(0), TYPE_F32},
    {OP_CAST, TYPE_BOOL, {F(NAN)}, U(1), TYPE_F32},
    {OP_CAST, TYPE_F16, {F(65519.99)}, F(65504), TYPE_F64},
    {OP_CAST, TYPE_F16, {F(65520)}, F(INFINITY), TYPE_F64},
    {OP_CAST, TYPE_F16, {F(-0x1p-25)}, F(-0.0), TYPE_F64},
    /* Each of these is just past a tie, which rounding twice would lose. */
    {OP_CAST, TYPE_F16, {F(2049 + 0x1p-30)}, F(2050), TYPE_F64},
    {OP_CAST, TYPE_F32, {I(0x1000001000000001)}, F(0x1.000002p60), TYPE_I64},
    {OP_CAST, TYPE_BF16, {U(0x8080000000000001)}, F(0x1.02p63), TYPE_U64},
    {OP_BITCAST, TYPE_I16, {F(-2)}, I(-16384), TYPE_F16},
};

START_TEST(operations_follow_the_rules_at_their_edges)
{
    enum type operand_type = results[_i].operand_type ? results[_i].operand_type : results[_i].type;
    union scalar got = op_apply(results[_i].op, results[_i].type, operand_type, results[_i].args);
    ck_assert_msg(got.u == results[_i].expected.u, "%s gave %" PRId64 " or %a",
                  op_name(results[_i].op), got.i, got.f);
}
END_TEST

START_TEST(every_operation_has_a_row)
{
    for (enum op op = 0; op < OP_COUNT; op++)
        ck_assert_msg(op_name(op) && op_arity(op) > 0, "operation %d has none", op);
}
END_TEST

START_TEST(float_bits_survive_a_load_and_a_store)
{
    int changed = 0;
    for (uint64_t bits = 0; bits <= UINT16_MAX; bits++) {
        uint64_t wide = bits << 16 | 1;
        changed += scalar_to_bits(TYPE_F16, scalar_from_bits(TYPE_F16, bits)) != bits;
        changed += scalar_to_bits(TYPE_BF16, scalar_from_bits(TYPE_BF16, bits)) != bits;
        changed += scalar_to_bits(TYPE_F32, scalar_from_bits(TYPE_F32, wide)) != wide;
        double as_f32 = scalar_from_bits(TYPE_F32, bits << 16).f;
        changed += !isnan(as_f32) && scalar_from_bits(TYPE_BF16, bits).f != as_f32;
    }
    ck_assert_int_eq(changed, 0);
}
END_TEST

/* The numbers of the next line that begins with `prefix`, in hexadecimal. */
static bool next_known_answer(char **text, const char *prefix, uint64_t *numbers, size_t count)
{
    char *line = strstr(*text, prefix);
    if (!line)
        return false;
    *text = line + strlen(prefix);
    for (size_t i = 0; i < count; i++)
        numbers[i] = strtoull(*text, text, 16);
    return true;
}

START_TEST(philox_gives_the_published_answers)
{
    const char *path = data_path("kat/philox4x32.txt");
    if (!path)
        return;
    char *text = file_read(path, NULL);
    uint64_t row[10]; /* counter, key, answer */
    int cases = 0;
    for (; next_known_answer(&text, "philox4x32 10", row, ARRAY_LEN(row)); cases++) {
        struct philox_block counter = {{row[0], row[1], row[2], row[3]}};
        struct philox_block block = philox(counter, row[5] << 32 | row[4]);
        for (int word = 0; word < 4; word++)
            ck_assert_uint_eq(block.words[word], row[6 + word]);
    }
    ck_assert_int_eq(cases, 3);
}
END_TEST

START_TEST(random_bits_are_the_words_of_each_block_in_order)
{
    uint64_t seed = 0x0123456789abcdef;
    uint64_t number = UINT64_C(7) << 32 | 5;
    struct philox_block block = philox((struct philox_block){{5, 7}}, seed);
    for (uint64_t word = 0; word < 4; word++) {
        const union scalar args[] = {U(4 * number + word), U(seed)};
        ck_assert_uint_eq(op_apply(OP_RANDOM_BITS, TYPE_U32, TYPE_U64, args).u, block.words[word]);
    }
    const union scalar args[] = {U(2 * number + 1), U(seed)};
    ck_assert_uint_eq(op_apply(OP_RANDOM_BITS, TYPE_U64, TYPE_U64, args).u,
                      (uint64_t)block.words[3] << 32 | block.words[2]);
}
END_TEST

START_TEST(random_normals_have_unit_variance)
{
    const int count = 100000;
    double sum = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        const union scalar args[] = {I(i), U(1)};
        double value = op_apply(OP_RANDOM_NORMAL, _i ? TYPE_F64 : TYPE_F32, TYPE_U64, args).f;
        sum += value;
        squares += value * value;
    }
    ck_assert_double_eq_tol(sum / count, 0, 0.02);
    ck_assert_double_eq_tol(squares / count, 1, 0.02);
}
END_TEST

START_TEST(hash_gives_the_published_answers)
{
    const char *path = data_path("kat/xxhash.txt");
    if (!path)
        return;
    union scalar input = {0};
    uint64_t state = 2654435761;
    for (int byte = 0; byte < 4; byte++, state *= UINT64_C(11400714785074694797))
        input.u |= state >> 56 << (8 * byte);
    enum type type = _i ? TYPE_U32 : TYPE_U8;
    char *text = file_read(path, NULL);
    uint64_t expected;
    ck_assert(next_known_answer(&text, test_format("XXH64 %zu 0000000000000000", type_size(type)),
                                &expected, 1));
    ck_assert_uint_eq(op_apply(OP_HASH, TYPE_U64, type, &input).u, expected);
}
END_TEST

START_TEST(step_bytes_count_a_broadcast_operand_once)
{
    const struct instr code[] = {{INSTR_LOAD, .slot = 0, .ref = 0},
                                 {INSTR_LOAD, .slot = 1, .ref = 1}};
    const struct access accesses[] = {{.strides = {7, 1}}, {.strides = {0, -1}}};
    const struct slot slots[] = {{TYPE_F32}, {TYPE_U8}, {TYPE_F64, SLOT_WRITE}};
    const struct store store = {.slot = 2};
    const struct step step = {.rank = 2,
                              .row_rank = 2,
                              .dims = {5, 7},
                              .n_code = 2,
                              .code = code,
                              .accesses = accesses,
                              .n_slots = 3,
                              .slots = slots,
                              .n_stores = 1,
                              .stores = &store};
    ck_assert_uint_eq(step_bytes(&step), 35 * 4 + 7 + 35 * 8);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("ops");
    TCase *tests = tcase_create("ops");
    tcase_add_loop_test(tests, operations_follow_the_rules_at_their_edges, 0, ARRAY_LEN(results));
    tcase_add_test(tests, every_operation_has_a_row);
    tcase_add_test(tests, float_bits_survive_a_load_and_a_store);
    tcase_add_test(tests, philox_gives_the_published_answers);
    tcase_add_test(tests, random_bits_are_the_words_of_each_block_in_order);
    tcase_add_loop_test(tests, random_normals_have_unit_variance, 0, 2);
    tcase_add_loop_test(tests, hash_gives_the_published_answers, 0, 2);
    tcase_add_test(tests, step_bytes_count_a_broadcast_operand_once);
    suite_add_tcase(suite, tests);
    return suite;
}
