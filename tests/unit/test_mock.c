/* The mock's guards against faulty plans, which no pipeline should be able to reach. */
#include <stdlib.h>

#include "device/mock/fault.h"
#include "device/mock/steps.h"
#include "support.h"

enum {
    LENGTH = 4
};

static int64_t input[LENGTH], output[LENGTH + 1];
static struct error err;

/* Runs output[i + store_offset] = input[input[i + load_offset]]. */
static enum status run_gather(int64_t load_offset, int64_t store_offset)
{
    const struct instr code[] = {{INSTR_LOAD, .type = TYPE_I64}, {INSTR_FETCH, .type = TYPE_I64}};
    const struct access accesses[] = {{load_offset, {1}}, {store_offset, {1}}};
    const struct slot slots[] = {{TYPE_I64, SLOT_READ}, {TYPE_I64, SLOT_WRITE}};
    const struct store store = {.value = 1, .slot = 1, .access = 1};
    const struct step step = {STEP_MAP,
                              1,
                              1,
                              {LENGTH},
                              .n_code = 2,
                              .code = code,
                              .accesses = accesses,
                              .n_slots = 2,
                              .slots = slots,
                              .n_stores = 1,
                              .stores = &store};
    const struct mock_slot bound[] = {{(char *)input, sizeof(input)},
                                      {(char *)output, sizeof(input)}};
    uint64_t status_word = CHECK_CLEAN;
    error_clear(&err);
    return mock_step_run(&step, bound, NULL, &status_word, &err);
}

START_TEST(reaching_outside_a_buffer_is_an_internal_error)
{
    memcpy(input, (int64_t[]){1, 2, 3, 1}, sizeof(input));
    ck_assert_int_eq(run_gather(0, 0), OK);
    ck_assert_mem_eq(output, ((int64_t[]){2, 3, 1, 2, 0}), sizeof(output));

    ck_assert_int_eq(run_gather(-1, 0), E_INTERNAL);
    assert_contains(error_message(&err), "element -1 of slot 0, which has 4");
    ck_assert_int_eq(run_gather(0, 1), E_INTERNAL);
    assert_contains(error_message(&err), "element 4 of slot 1");
    ck_assert_int_eq(output[LENGTH], 0);
    input[2] = 9;
    ck_assert_int_eq(run_gather(0, 0), E_INTERNAL);
    assert_contains(error_message(&err), "element 9 of slot 0");
}
END_TEST

static struct mock_fault fault_from(const char *setting)
{
    struct mock_fault fault;
    setenv("GPUC_MOCK_FAULT", setting, 1);
    ck_assert_int_eq(fault_init(&fault, &err), OK);
    return fault;
}

START_TEST(a_memory_fault_strikes_the_allocations_named)
{
    struct mock_fault fault = fault_from("memory:1:2");
    const enum status expected[] = {OK, E_MEMORY, E_MEMORY, OK};
    for (size_t i = 0; i < ARRAY_LEN(expected); i++) {
        ck_assert_int_eq(fault_on_step(&fault, &err), OK);
        ck_assert_int_eq(fault_on_allocate(&fault, &err), expected[i]);
    }
}
END_TEST

START_TEST(a_vanished_device_stays_gone)
{
    struct mock_fault fault = fault_from("vanish:1");
    ck_assert_int_eq(fault_on_step(&fault, &err), OK);
    ck_assert_int_eq(fault_on_transfer(&fault, &err), OK);
    ck_assert_int_eq(fault_on_step(&fault, &err), E_DEVICE_LOST);
    ck_assert_int_eq(fault_on_transfer(&fault, &err), E_DEVICE_LOST);
    ck_assert_int_eq(fault_on_allocate(&fault, &err), E_DEVICE_LOST);
}
END_TEST

START_TEST(a_stall_holds_up_a_step)
{
    struct mock_fault fault = fault_from("stall:0:20");
    uint64_t start_ns = now_ns();
    ck_assert_int_eq(fault_on_step(&fault, &err), OK);
    ck_assert_uint_ge(now_ns() - start_ns, 20 * 1000000);
}
END_TEST

START_TEST(a_misspelt_fault_is_refused)
{
    for (const char *const *setting = ARGS("explode:1", "stall", "stall:-1", "memory:1:x");
         *setting; setting++) {
        struct mock_fault fault;
        setenv("GPUC_MOCK_FAULT", *setting, 1);
        ck_assert_int_eq(fault_init(&fault, &err), E_INVALID);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("mock");
    TCase *tests = tcase_create("mock");
    tcase_add_test(tests, reaching_outside_a_buffer_is_an_internal_error);
    tcase_add_test(tests, a_memory_fault_strikes_the_allocations_named);
    tcase_add_test(tests, a_vanished_device_stays_gone);
    tcase_add_test(tests, a_stall_holds_up_a_step);
    tcase_add_test(tests, a_misspelt_fault_is_refused);
    suite_add_tcase(suite, tests);
    return suite;
}
