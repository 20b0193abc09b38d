/* Makes a device behave as one that lacks the features of --hide-features. The facts stop listing
 * them, and a program that uses one all the same fails to compile, as it would on such a device.
 * launch.c likewise refuses a work-group that is larger than the facts allow. */
#include "device/opencl/opencl.h"

enum {
    SMALL_GROUP_SIZE = 256
};

void hidden_apply(struct opencl *cl)
{
    struct opencl_facts *facts = &cl->facts;
    if (cl->hidden_features & FEATURE_F64)
        facts->has_fp64 = false;
    if (cl->hidden_features & FEATURE_INT64_ATOMICS)
        facts->has_int64_atomics = false;
    if (cl->hidden_features & FEATURE_LARGE_GROUPS) {
        facts->max_group_size = MIN(facts->max_group_size, SMALL_GROUP_SIZE);
        for (size_t axis = 0; axis < ARRAY_LEN(facts->max_group_dims); axis++)
            facts->max_group_dims[axis] = MIN(facts->max_group_dims[axis], SMALL_GROUP_SIZE);
    }
}

/* A driver may have defined any of these names as a macro. Its compiler's message will show the
 * name that takes their place. */
static void forbid_f64(struct text *source)
{
    static const char *const NAMES[] = {"double", "as_double", "convert_double"};
    static const char *const WIDTHS[] = {"", "2", "3", "4", "8", "16"};
    text_printf(source, "#undef cl_khr_fp64\n");
    for (size_t name = 0; name < ARRAY_LEN(NAMES); name++)
        for (size_t width = 0; width < ARRAY_LEN(WIDTHS); width++)
            text_printf(source, "#undef %s%s\n#define %s%s f64_is_hidden\n", NAMES[name],
                        WIDTHS[width], NAMES[name], WIDTHS[width]);
}

/* atom_add and its kin take 32 bits too. Any other size gives an array of a negative length. */
static void forbid_int64_atomics(struct text *source)
{
    static const struct {
        const char *name, *operands;
    } ATOMICS[] = {{"add", ", a"}, {"sub", ", a"}, {"xchg", ", a"},      {"inc", ""},
                   {"dec", ""},    {"min", ", a"}, {"max", ", a"},       {"and", ", a"},
                   {"or", ", a"},  {"xor", ", a"}, {"cmpxchg", ", a, b"}};
    text_printf(source, "#undef cl_khr_int64_base_atomics\n#undef cl_khr_int64_extended_atomics\n"
                        "#define int64_atomics_are_hidden(p) "
                        "((p) + 0 * sizeof(char[sizeof *(p) == 4 ? 1 : -1]))\n");
    for (size_t i = 0; i < ARRAY_LEN(ATOMICS); i++) {
        const char *name = ATOMICS[i].name, *operands = ATOMICS[i].operands;
        text_printf(
            source,
            "#undef atom_%s\n#define atom_%s(p%s) atomic_%s(int64_atomics_are_hidden(p)%s)\n", name,
            name, operands, name, operands);
    }
}

void hidden_write_guard(const struct opencl *cl, struct text *source)
{
    if (cl->hidden_features & FEATURE_F64)
        forbid_f64(source);
    if (cl->hidden_features & FEATURE_INT64_ATOMICS)
        forbid_int64_atomics(source);
}
