/* Measures each inexact function against the C library's long double one, in units in the last
 * place, and holds it to the bound in docs/functions.md. A 16-bit type is tried at every value. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "ops/scalar.h"
#include "parity.h"

enum {
    N_HALF_VALUES = 1 << 16,
    N_QUICK_SAMPLES = 1 << 14,
    N_FULL_SAMPLES = 1 << 19,
};

/* They are computed in f32 and rounded once. */
#define HALF_BOUND 0.51

static long double sigmoid(long double x)
{
    return 1 / (1 + expl(-x));
}

static long double gelu(long double x)
{
    return x == -INFINITY ? 0 : x * (erfcl(-x * sqrtl(0.5L)) / 2);
}

static long double power(long double x, long double y)
{
    return powl(fabsl(x), y);
}

static const struct function {
    const char *text;
    double bound;
    long double (*of_x)(long double);
    long double (*of_both)(long double, long double);
    bool in_units_of_x;
} functions[] = {
    {"exp(x)", 3, expl},        {"exp2(x)", 3, exp2l},
    {"log(x)", 3, logl},        {"log2(x)", 3, log2l},
    {"log10(x)", 3, log10l},    {"log1p(x)", 3, log1pl},
    {"sin(x)", 4, sinl},        {"cos(x)", 4, cosl},
    {"tan(x)", 5, tanl},        {"tanh(x)", 5, tanhl},
    {"erf(x)", 16, erfl},       {"abs(x) ** y", 16, .of_both = power},
    {"sigmoid(x)", 8, sigmoid}, {"gelu(x)", 16, gelu, .in_units_of_x = true},
};

static const struct format {
    enum type type;
    int n_digits, min_exponent, max_exponent; /* as in float.h */
} formats[] = {
    {TYPE_F16, 11, -13, 16},
    {TYPE_BF16, 8, FLT_MIN_EXP, FLT_MAX_EXP},
    {TYPE_F32, FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP},
    {TYPE_F64, DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP},
};

const size_t n_accuracy_cases = ARRAY_LEN(formats);

static double element_at(const gpuc_array *array, int64_t index)
{
    return scalar_load((enum type)array->type,
                       (const char *)array->data + (size_t)index * gpuc_type_size(array->type))
        .f;
}

/* In turn any bits, and magnitudes from 2^-12 to 2^10, where these functions bend and overflow. */
static union scalar sample(enum type type, int64_t index, uint64_t *state)
{
    if (index % 4 == 0)
        return scalar_from_bits(type, random_next(state));
    double fraction = ldexp((double)(int64_t)random_next(state), -63);
    return (union scalar){
        .f = scalar_round(type, ldexp(fraction, 10 - (int)random_below(state, 22)))};
}

static gpuc_array put_samples(const char *name, enum type type, bool every_value, uint64_t *state)
{
    size_t size_bytes = type_size(type);
    int64_t count = size_bytes == 2                ? N_HALF_VALUES
                    : settings.level == LEVEL_FULL ? N_FULL_SAMPLES
                                                   : N_QUICK_SAMPLES;
    char *data = test_keep(calloc((size_t)count, size_bytes));
    for (int64_t i = 0; i < count; i++)
        scalar_store(type, data + (size_t)i * size_bytes,
                     every_value ? scalar_from_bits(type, (uint64_t)i) : sample(type, i, state));
    gpuc_array array = {.type = (gpuc_type)type, .rank = 1, .shape = {count}, .data = data};
    put_array(name, &array);
    return array;
}

/* Infinity stands for the first power of two that the type cannot hold, and for all beyond. */
static double error_ulps(const struct format *format, long double got, long double exact,
                         long double scale)
{
    if (isnan(got) || isnan(exact))
        return isnan(got) && isnan(exact) ? 0 : INFINITY;
    long double limit = ldexpl(1, format->max_exponent);
    long double difference = fmaxl(-limit, fminl(got, limit)) - fmaxl(-limit, fminl(exact, limit));
    int exponent = scale == 0 ? format->min_exponent : ilogbl(fminl(fabsl(scale), limit)) + 1;
    exponent = MAX(format->min_exponent, MIN(exponent, format->max_exponent));
    return (double)ldexpl(fabsl(difference), format->n_digits - exponent);
}

static double largest_error(const struct format *format, const struct function *function,
                            const gpuc_array *inputs, const gpuc_array *got, int64_t *worst)
{
    double largest = -1;
    for (int64_t i = 0; i < got->shape[0]; i++) {
        double x = element_at(&inputs[0], i);
        long double exact =
            function->of_x ? function->of_x(x) : function->of_both(x, element_at(&inputs[1], i));
        double error =
            error_ulps(format, element_at(got, i), exact, function->in_units_of_x ? x : exact);
        *worst = error > largest ? i : *worst;
        largest = fmax(largest, error);
    }
    return largest;
}

static gpuc_job *run_functions(struct target target)
{
    const char *text = "let x, y = to(accuracy_x, device), to(accuracy_y, device)";
    for (size_t i = 0; i < ARRAY_LEN(functions); i++)
        text = test_format("%s; %s", text, functions[i].text);
    gpuc_arg device = gpuc_arg_string("device", target.device);
    gpuc_request request = {sizeof(request), .text = text, .args = &device, .n_args = 1};
    gpuc_job *job;
    assert_ok(gpuc_run(target.conn, &request, &job, &session.err));
    return job;
}

void accuracy_check(size_t index, struct target target)
{
    const struct format *format = &formats[index];
    bool is_half = type_size(format->type) == 2;
    uint64_t state = settings.seed;
    gpuc_array inputs[2];
    inputs[0] = put_samples("accuracy_x", format->type, is_half, &state);
    inputs[1] = put_samples("accuracy_y", format->type, false, &state);
    gpuc_job *job = run_functions(target);
    const char *errors = "", *faults = "";
    for (size_t i = 0; i < ARRAY_LEN(functions); i++) {
        gpuc_value *got;
        int64_t worst = 0;
        assert_ok(gpuc_job_download(job, i, NULL, &got, &session.err));
        double error = largest_error(format, &functions[i], inputs, got->arrays, &worst);
        errors = test_format("%s%s %s %.2f", errors, i ? "," : "", functions[i].text, error);
        if (error > (is_half ? HALF_BOUND : functions[i].bound))
            faults =
                test_format("%s\n  %s is %.17g at x=%.17g, y=%.17g: off by %.2f units", faults,
                            functions[i].text, element_at(got->arrays, worst),
                            element_at(&inputs[0], worst), element_at(&inputs[1], worst), error);
        gpuc_value_free(got);
    }
    gpuc_job_free(job);
    const char *label = test_format("%s on %s", gpuc_type_name(inputs[0].type), target.device);
    printf("Largest errors of %s:%s\n", label, errors);
    ck_assert_msg(!*faults, "%s:%s", label, faults);
}
