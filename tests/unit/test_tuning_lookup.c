/* Which built-in tuning values a device gets, on devices that are only described. */
#include <fnmatch.h>

#include "device/opencl/codegen/tuning.h"
#include "support.h"

static const struct opencl_facts GPU = {
    .is_gpu = true, .max_group_size = 1024, .local_memory_bytes = 1 << 20};

static void assert_allowed(const char *name, int value)
{
    struct error err = {0};
    if (value == 0)
        return; /* also what a kind of device has for a setting that it never uses */
    ck_assert_msg(
        tunables_change(OPENCL_TUNABLES, name, value, &(struct tuning_changes){0}, &err) == OK,
        "%s", error_message(&err));
}

START_TEST(every_built_in_value_is_one_that_its_setting_allows)
{
#define SETTING(name, lowest, highest, gpu, cpu, simulator) \
    assert_allowed(#name, gpu), assert_allowed(#name, cpu), assert_allowed(#name, simulator);
#define FOR_VENDOR(vendor, name, value) assert_allowed(#name, value);
#define FOR_MODEL(pattern, name, value) assert_allowed(#name, value);
#include "device/opencl/codegen/settings/all.def"
}

static struct tunable_state state_on(enum opencl_vendor vendor, const char *model, int number)
{
    struct opencl_facts facts = GPU;
    struct tuning_lookup lookup = {0};
    facts.vendor = vendor;
    tuning_look_up(&lookup, &facts, model);
    return lookup.states[number];
}

static void assert_state(struct tunable_state state, int value, enum tuning_source source)
{
    ck_assert_int_eq(state.value, value);
    ck_assert_int_eq(state.source, source);
}

static void assert_model_gets(const char *pattern, int number, int value)
{
    static const char *const hoppers[] = {"NVIDIA H100 80GB HBM3", "NVIDIA H200 NVL",
                                          "NVIDIA GH200 480GB"};
    for (size_t i = 0; i < ARRAY_LEN(hoppers); i++)
        if (strcmp(pattern, HOPPER_MODELS) == 0 || fnmatch(pattern, hoppers[i], 0) == 0)
            assert_state(state_on(VENDOR_NVIDIA, hoppers[i], number), value, TUNING_MODEL);
}

START_TEST(a_model_comes_before_its_vendor_and_that_before_the_default)
{
    (void)assert_model_gets;
#define SETTING(name, lowest, highest, gpu, ...) \
    assert_state(state_on(VENDOR_OTHER, "unheard of", SETTING_##name), gpu, TUNING_DEFAULT);
#define FOR_VENDOR(vendor, name, value) \
    assert_state(state_on(VENDOR_##vendor, "unheard of", SETTING_##name), value, TUNING_VENDOR);
#define FOR_MODEL(pattern, name, value) assert_model_gets(pattern, SETTING_##name, value);
#include "device/opencl/codegen/settings/all.def"
}

START_TEST(a_value_is_cut_to_what_the_device_allows)
{
    struct opencl_facts facts = GPU;
    struct tuning_lookup lookup = {0};
    struct error err = {0};
    facts.max_group_size = 384;
    ck_assert_int_eq(tunables_change(OPENCL_TUNABLES, "group_size", 1024, &lookup.tuned, &err), OK);
    ck_assert_int_eq(tuning_look_up(&lookup, &facts, "unheard of").group_size, 256);
    assert_state(lookup.states[SETTING_group_size], 256, TUNING_LIMIT);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("tuning lookup");
    TCase *tests = tcase_create("lookup");
    tcase_add_test(tests, every_built_in_value_is_one_that_its_setting_allows);
    tcase_add_test(tests, a_model_comes_before_its_vendor_and_that_before_the_default);
    tcase_add_test(tests, a_value_is_cut_to_what_the_device_allows);
    suite_add_tcase(suite, tests);
    return suite;
}
