/* Runs kernels/self_test/self_test.cl, and compares its answers with the host's. */
#include "device/opencl/self_test.h"

#include <inttypes.h>

#include "device/opencl/codegen/includes.h"
#include "kernels/self_test/self_test.h"

enum {
    GPU_GROUP_SIZE = 64, /* more than a subgroup, so that both levels of the scan have work */
    N_INPUTS = SELF_TEST_ITEMS * SELF_TEST_BATCH,
};

static const char *const CHECK_NAMES[SELF_TEST_CHECKS] = {
    [SELF_TEST_SUM] = "a sum",
    [SELF_TEST_ARGMAX] = "an argmax",
    [SELF_TEST_FLOATS] = "a sum of floats",
    [SELF_TEST_SCAN] = "a work-group's scan",
    [SELF_TEST_TOTAL] = "a work-group's sum",
};

struct self_test {
    size_t group_size;
    int64_t inputs[N_INPUTS];
    int64_t answers[SELF_TEST_CHECKS][SELF_TEST_ITEMS];
    cl_program program;
    cl_kernel kernel;
    cl_mem inputs_memory, answers_memory;
};

static size_t group_size(const struct opencl *cl)
{
    return cl->facts.is_gpu && cl->facts.max_group_size >= GPU_GROUP_SIZE ? GPU_GROUP_SIZE : 1;
}

void self_test_write_source(const struct opencl *cl, struct text *source)
{
    text_printf(source,
                "#define GROUP %zu\n#define SERIAL %d\n#define LONG_INDICES 0\n"
                "#define PTX_CAPABILITY 0\n",
                group_size(cl), group_size(cl) == 1);
    includes_expand(source, "self_test/self_test.cl", NULL);
}

/* In no order, of both signs, and wider than 32 bits. */
static int64_t input_at(int64_t position)
{
    return (position * 7919 % 1009 - 500) * 100000007;
}

static int64_t sum_of(const int64_t *values, size_t count)
{
    int64_t sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += values[index];
    return sum;
}

static void expect_answers(const struct self_test *test, size_t item,
                           int64_t expected[SELF_TEST_CHECKS])
{
    const int64_t *batch = &test->inputs[item * SELF_TEST_BATCH];
    size_t n_earlier = item % test->group_size * SELF_TEST_BATCH;
    int64_t argmax = 0, squares = 0;
    for (int index = 0; index < SELF_TEST_BATCH; index++) {
        argmax = batch[index] > batch[argmax] ? index : argmax;
        squares += (batch[index] & 0xFF) * (batch[index] & 0xFF);
    }
    expected[SELF_TEST_SUM] = sum_of(batch, SELF_TEST_BATCH);
    expected[SELF_TEST_ARGMAX] = argmax;
    expected[SELF_TEST_FLOATS] = squares;
    expected[SELF_TEST_SCAN] = sum_of(batch - n_earlier, n_earlier);
    expected[SELF_TEST_TOTAL] = sum_of(batch - n_earlier, test->group_size * SELF_TEST_BATCH);
}

static enum status check_answers(const struct self_test *test, struct error *err)
{
    for (size_t item = 0; item < SELF_TEST_ITEMS; item++) {
        int64_t expected[SELF_TEST_CHECKS];
        expect_answers(test, item, expected);
        for (int check = 0; check < SELF_TEST_CHECKS; check++)
            if (test->answers[check][item] != expected[check])
                return FAIL(err, E_VALUE, "%s came to %" PRId64 ", not %" PRId64,
                            CHECK_NAMES[check], test->answers[check][item], expected[check]);
    }
    return OK;
}

/* Makes a buffer that holds `data` the kernel's argument `number`. */
static enum status pass_buffer(struct opencl *cl, cl_kernel kernel, cl_uint number, void *data,
                               size_t size_bytes, cl_mem *memory, struct error *err)
{
    cl_int code;
    *memory =
        object_counted(clCreateBuffer(cl->context, CL_MEM_COPY_HOST_PTR, size_bytes, data, &code));
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel, number, sizeof(cl_mem), memory);
    return opencl_check(cl, code, "allocate memory", err);
}

static enum status compute_answers(struct opencl *cl, const struct text *source,
                                   struct self_test *test, struct error *err)
{
    TRY(compile_source(cl, source, "-cl-std=CL1.2 -w", &test->program, err));
    cl_int code;
    test->kernel = object_counted(clCreateKernel(test->program, "self_test", &code));
    TRY(opencl_check(cl, code, "find a kernel in its program", err));
    TRY(pass_buffer(cl, test->kernel, 0, test->inputs, sizeof test->inputs, &test->inputs_memory,
                    err));
    TRY(pass_buffer(cl, test->kernel, 1, test->answers, sizeof test->answers, &test->answers_memory,
                    err));
    const size_t n_items = SELF_TEST_ITEMS;
    code = clEnqueueNDRangeKernel(cl->side_queue, test->kernel, 1, NULL, &n_items,
                                  &test->group_size, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(cl->side_queue, test->answers_memory, CL_TRUE, 0,
                                   sizeof test->answers, test->answers, 0, NULL, NULL);
    return opencl_check(cl, code, "run a kernel", err);
}

enum status self_test_run(struct opencl *cl, const struct text *source, struct error *err)
{
    struct self_test test = {.group_size = group_size(cl)};
    for (int position = 0; position < N_INPUTS; position++)
        test.inputs[position] = input_at(position);
    enum status status = compute_answers(cl, source, &test, err);
    release_memory(test.answers_memory);
    release_memory(test.inputs_memory);
    release_kernel(test.kernel);
    release_program(test.program);
    return status == OK ? check_answers(&test, err) : status;
}
