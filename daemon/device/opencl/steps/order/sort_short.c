/* Launches kernels/order/sort_short.cl, for rows that are too short for radix passes to pay. */
#include "device/opencl/steps/order/sort.h"

enum {
    RUN_LENGTH = 1024,
    /* Merging takes a search of each run for each point, so it pays only up to these limits. */
    MOST_RUNS = 32,
    MOST_MERGED_POINTS = 1 << 16,
    /* With more entries for each item, radix passes beat a bitonic network. */
    ITEM_ENTRIES = 8,
    /* A work-group of one item sorts longer rows sooner by radix passes. */
    SERIAL_MOST_ENTRIES = 256,
};

static int most_entries(const struct tuning *tuning, int entry_bytes)
{
    int group = order_group_size(tuning);
    return group == 1 ? SERIAL_MOST_ENTRIES
                      : MIN(tuning->local_bytes / entry_bytes, ITEM_ENTRIES * group);
}

static int entry_bytes_of(const struct sort *sort)
{
    return order_entry_bytes(order_code_bytes(sort->arrays.format), sort->index);
}

bool sort_rows_fit(const struct sort *sort)
{
    return sort->length <= most_entries(&sort->tuning, entry_bytes_of(sort));
}

bool sort_runs_fit(const struct sort *sort)
{
    int64_t group = order_group_size(&sort->tuning);
    return group > 1 && sort->length > RUN_LENGTH &&
           sort->length <= (int64_t)MOST_RUNS * RUN_LENGTH &&
           sort->rows * sort->length <= MOST_MERGED_POINTS / ORDER_MOST_GROUP * group;
}

/* The method is the size of a code. */
static void write_program(struct source *source, const void *method)
{
    int code_bytes = *(const int *)method;
    int entry_bytes = order_entry_bytes(code_bytes, index_type(source->step, &source->tuning));
    source_set_program(source, "order/sort_short.cl");
    order_write(source, code_bytes);
    source_define(source, "MOST_ENTRIES", most_entries(&source->tuning, entry_bytes));
    source_define(source, "RUN_LENGTH", RUN_LENGTH);
}

static struct short_sort_shape shape_of(const struct sort *sort)
{
    int64_t group_points = MIN(most_entries(&sort->tuning, entry_bytes_of(sort)), RUN_LENGTH);
    return (struct short_sort_shape){
        .arrays = sort->arrays,
        .length = divisor_of(sort->length, sort->index),
        .runs = divisor_of(divide_up(sort->length, RUN_LENGTH), sort->index),
        .rows = sort->rows,
        .group_rows = MAX(group_points / sort->length, 1),
    };
}

static enum status run_kernel(const struct sort *sort, const char *name,
                              const struct short_sort_shape *shape, cl_mem runs, int64_t n_groups)
{
    static const struct generator generator = {.method_bytes = sizeof(int), .write = write_program};
    const int code_bytes = order_code_bytes(sort->arrays.format);
    struct compiled_program *program;
    TRY(generator_shared_program(sort->launch, &generator, &code_bytes, STEP_SORT, sort->index,
                                 &program));
    struct kernel_call call = kernel_call_begin(sort->launch, program, name);
    kernel_call_bytes(&call, shape, sizeof(*shape));
    const cl_mem buffers[] = {sort->keys, sort->tags, sort->sorted_keys, sort->sorted_tags, runs};
    for (size_t i = 0; i < ARRAY_LEN(buffers); i++)
        kernel_call_memory(&call, buffers[i]);
    return kernel_call_enqueue(&call, (size_t)n_groups, (size_t)order_group_size(&sort->tuning));
}

enum status sort_rows(const struct sort *sort)
{
    const struct short_sort_shape shape = shape_of(sort);
    return run_kernel(sort, "sort_rows", &shape, NULL, divide_up(shape.rows, shape.group_rows));
}

enum status sort_runs(const struct sort *sort)
{
    const struct short_sort_shape shape = shape_of(sort);
    int64_t n_runs = shape.rows * shape.runs.value;
    cl_mem runs = NULL;
    TRY(launch_scratch(sort->launch, (uint64_t)(n_runs * RUN_LENGTH * entry_bytes_of(sort)),
                       &runs));
    TRY(run_kernel(sort, "sort_runs", &shape, runs, n_runs));
    return run_kernel(sort, "merge_runs", &shape, runs,
                      divide_up(sort->rows * sort->length, order_group_size(&sort->tuning)));
}
