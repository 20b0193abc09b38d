/* Compares two answers, and describes the first difference well enough to reproduce it. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "ops/scalar.h"
#include "parity.h"

/* Half types are computed in f32 and rounded, so they are never far off in their own epsilons. */
#define MAX_HALF_EPSILONS 4.0

static const struct {
    double epsilon, least_normal;
} precisions[] = {
    [TYPE_F16] = {0x1p-10, 0x1p-14},
    [TYPE_BF16] = {0x1p-7, FLT_MIN},
    [TYPE_F32] = {FLT_EPSILON, FLT_MIN},
    [TYPE_F64] = {DBL_EPSILON, DBL_MIN},
};

const char *trial_label(const struct trial *trial)
{
    return test_format("%s of %s, m=%" PRId64 " n=%" PRId64 " k=%" PRId64 ", seed %" PRIu64,
                       trial->row->name, gpuc_type_name(trial->type), trial->sizes.m,
                       trial->sizes.n, trial->sizes.k, settings.seed);
}

static enum type storage_of(const gpuc_array *array)
{
    return type_storage((enum type)array->type);
}

/* Not scalar_load, which would hide a bool that is neither 0 nor 1. */
static union scalar element_at(const gpuc_array *array, int64_t index)
{
    size_t size_bytes = gpuc_type_size(array->type);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)array->data + (size_t)index * size_bytes, size_bytes);
    return scalar_from_bits(storage_of(array), bits);
}

static const char *element_text(const gpuc_array *array, int64_t index)
{
    union scalar value = element_at(array, index);
    if (!gpuc_array_is_valid(array, index))
        return "null";
    if (type_is_float(storage_of(array)))
        return test_format("%.17g", value.f);
    return array->type == GPUC_U64 ? test_format("%" PRIu64, value.u)
                                   : test_format("%" PRId64, value.i);
}

static bool floats_agree(const struct parity_case *row, enum type type, double got, double expected)
{
    if (isnan(got) || isnan(expected))
        return isnan(got) && isnan(expected);
    if (row->epsilons == 0 || isinf(expected))
        return false;
    double epsilons = type_size(type) == 2 ? fmin(row->epsilons, MAX_HALF_EPSILONS) : row->epsilons;
    double scale = fmax(fabs(expected), fmax(row->scale, precisions[type].least_normal));
    return fabs(got - expected) <= epsilons * precisions[type].epsilon * scale;
}

static bool elements_agree(const struct parity_case *row, const gpuc_array *got,
                           const gpuc_array *expected, int64_t index)
{
    bool valid = gpuc_array_is_valid(expected, index);
    if (valid != gpuc_array_is_valid(got, index))
        return false;
    union scalar a = element_at(got, index), b = element_at(expected, index);
    if (!valid || a.u == b.u)
        return true;
    if (type_is_float(storage_of(got)))
        return floats_agree(row, storage_of(got), a.f, b.f);
    return MIN(a.u - b.u, b.u - a.u) <= (uint64_t)row->slack;
}

/* The inputs' elements at the same index, which are the operands if the result is element-wise. */
static const char *inputs_text(const struct trial *trial, const gpuc_array *result, int64_t index)
{
    const char *text = "";
    for (int i = 0; i < trial->n_inputs; i++)
        if (gpuc_array_count(&trial->inputs[i]) == gpuc_array_count(result))
            text = test_format("%s, %s=%s", text, trial->row->inputs[i].name,
                               element_text(&trial->inputs[i], index));
    return text;
}

/* NULL if there is none. */
static const char *difference(const struct trial *trial, const gpuc_value *got,
                              const gpuc_value *expected)
{
    if (strcmp(type_text(got), type_text(expected)) != 0)
        return test_format("%s, not %s", type_text(got), type_text(expected));
    for (size_t column = 0; column < got->n_arrays; column++) {
        const gpuc_array *a = &got->arrays[column], *b = &expected->arrays[column];
        for (int64_t i = 0, count = gpuc_array_count(a); i < count; i++)
            if (!elements_agree(trial->row, a, b, i))
                return test_format("%s, not %s (element %" PRId64 " of %s%s)", element_text(a, i),
                                   element_text(b, i), i, a->name ? a->name : type_text(got),
                                   inputs_text(trial, a, i));
    }
    return NULL;
}

static const char *outcome_text(const struct answer *answer)
{
    return answer->err.status ? answer->err.message : "no error";
}

void answers_compare(const struct trial *trial, const struct answer *got,
                     const struct answer *expected)
{
    if (got->err.status != expected->err.status)
        ck_abort_msg("%s: %s gave\n%.2000s\nbut %s gave\n%.900s", trial_label(trial), got->source,
                     outcome_text(got), expected->source, outcome_text(expected));
    if (got->err.status)
        return;
    ck_assert_uint_eq(got->n_results, expected->n_results);
    const char *report = "";
    for (size_t i = 0; i < got->n_results; i++) {
        const char *found = difference(trial, got->results[i], expected->results[i]);
        if (found)
            report = test_format("%s\n  %s is %s", report, result_statement(trial->text, i), found);
    }
    if (*report)
        ck_abort_msg("%s: %s differs from %s%.1800s\n  in %.1500s", trial_label(trial), got->source,
                     expected->source, report, trial->text);
}
