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

/* Turns every use of the name into a syntax error. A driver may have defined it as a macro. */
static void forbid(struct text *source, const char *start, const char *end)
{
    text_printf(source, "#undef %s%s\n#define %s%s @hidden_feature\n", start, end, start, end);
}

void hidden_write_guard(const struct opencl *cl, struct text *source)
{
    static const char *const F64_NAMES[] = {"double", "as_double", "convert_double"};
    static const char *const WIDTHS[] = {"", "2", "4", "8", "16"};
    /* gpuc's kernels use this family for 64 bits only, and atomic_add and so on for 32. */
    static const char *const ATOMICS[] = {"add", "sub", "xchg", "inc", "dec", "cmpxchg",
                                          "min", "max", "and",  "or",  "xor"};
    if (cl->hidden_features & FEATURE_F64) {
        text_printf(source, "#undef cl_khr_fp64\n");
        for (size_t name = 0; name < ARRAY_LEN(F64_NAMES); name++)
            for (size_t width = 0; width < ARRAY_LEN(WIDTHS); width++)
                forbid(source, F64_NAMES[name], WIDTHS[width]);
    }
    if (cl->hidden_features & FEATURE_INT64_ATOMICS) {
        text_printf(source, "#undef cl_khr_int64_base_atomics\n"
                            "#undef cl_khr_int64_extended_atomics\n");
        for (size_t name = 0; name < ARRAY_LEN(ATOMICS); name++)
            forbid(source, "atom_", ATOMICS[name]);
    }
}
