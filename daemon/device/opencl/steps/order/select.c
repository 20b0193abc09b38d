/* STEP_SELECT, by the tournament in kernels/order/select.cl: a launch for each level, and one that
 * comes down again. */
#include <inttypes.h>

#include "device/opencl/codegen/body.h"
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/order/order.h"
#include "kernels/order/shape.h"

enum {
    /* An item that looks for a chunk's winner keeps this many loads in flight. */
    LOADS = 16,
    /* An item offers at most this many entries as candidates at once. */
    MOST_OFFERS = 4,
    /* The room for a work-group's offers. With the candidates kept, it fits any local memory. */
    OFFERS_BYTES = 8192,
};

static struct key_format format_of(const struct step *step)
{
    return order_format(step->code[step->fused_inputs[0]].type, step->params.order.descending);
}

static int entry_bytes(const struct step *step, const struct tuning *tuning)
{
    return order_entry_bytes(order_code_bytes(format_of(step)), index_type(step, tuning));
}

static void write_key(struct source *source)
{
    const struct step *step = source->step;
    const struct key_format format = format_of(step);
    order_write(source, order_code_bytes(format));
    source_line(source, "#define RAW %s",
                variable_type(unsigned_type((size_t)format.size_bytes), 1).text);
    source_line(source, "#define INFINITY_BITS 0x%" PRIx64 "U", format.infinity);
    body_write_function(source, "load_key", step->fused_inputs[0], 1, step->rank - 1, true);
}

/* Defines `name(s)` as the step's whole array number `array`, seen as elements of `type`. */
static void write_output(struct source *source, const char *name, const char *type, int array)
{
    source_line(source, "#define %s(s) ((global %s *)(s)->slot%d)", name, type,
                source->step->whole_arrays[array]);
}

static void write_program(struct source *source, const void *memory)
{
    (void)memory;
    const struct step *step = source->step;
    int most_offered = OFFERS_BYTES / entry_bytes(step, &source->tuning);
    source_set_program(source, "order/select.cl");
    write_key(source);
    write_output(source, "FOUND_KEYS", "raw_t", 0);
    write_output(source, "FOUND_POSITIONS", "long", 1);
    write_output(source, "FOUND_COUNTS", "long", 2);
    if (step->n_fused_inputs > 1)
        body_write_function(source, "is_wanted", step->fused_inputs[1], 1, step->rank - 1, false);
    source_line(source, "#define IS_WANTED(s, p) %s",
                step->n_fused_inputs > 1 ? "is_wanted(s, p)" : "1");
    source_define(source, "LOADS", LOADS);
    source_define(source, "OFFERS",
                  MIN(most_offered / order_group_size(&source->tuning), MOST_OFFERS));
    source_define(source, "MOST_ENTRIES", SELECT_MAX_COUNT + most_offered);
}

static int64_t count_chunks(int64_t count, const struct tuning *tuning)
{
    int64_t subgroup = order_subgroup_size(tuning);
    return divide_up(count, subgroup * SELECT_FAN) * subgroup;
}

/* A level is worth making while it is much longer than the chunks that would be searched. */
static struct select_shape shape_of(const struct step *step, const struct tuning *tuning)
{
    struct select_shape shape = {.length = step_row_length(step),
                                 .wanted =
                                     step->slots[step->whole_arrays[0]].count / step_rows(step),
                                 .flip = (long)format_of(step).flip};
    int64_t most =
        MAX(2 * shape.wanted * SELECT_FAN, (int64_t)MOST_OFFERS * order_group_size(tuning));
    for (int64_t count = shape.length; count > most; shape.height++) {
        count = count_chunks(count, tuning);
        shape.row_winners += count;
    }
    return shape;
}

static struct kernel_call begin_call(struct launch *launch, const struct prepared *prepared,
                                     const char *name, const struct select_shape *shape,
                                     cl_mem winners)
{
    struct kernel_call call = step_call(launch, prepared->program, name);
    kernel_call_bytes(&call, shape, sizeof(*shape));
    kernel_call_memory(&call, winners);
    return call;
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {.write = write_program};
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    const struct tuning *tuning = &prepared->tuning;
    struct select_shape shape = shape_of(launch->step, tuning);
    int64_t rows = step_rows(launch->step), count = shape.length;
    size_t group_size = (size_t)order_group_size(tuning);
    cl_mem winners = NULL;
    int64_t row_bytes = shape.row_winners * entry_bytes(launch->step, tuning);
    TRY(launch_scratch(launch, (uint64_t)(rows * row_bytes), &winners));
    for (int height = 0; height < shape.height; height++) {
        count = count_chunks(count, tuning);
        struct divisor groups = divisor_of(divide_up(count, SELECT_GROUP_CHUNKS), prepared->index);
        struct kernel_call call = begin_call(launch, prepared, "hold_round", &shape, winners);
        kernel_call_int(&call, height);
        kernel_call_bytes(&call, &groups, sizeof(groups));
        TRY(kernel_call_enqueue(&call, (size_t)(rows * groups.value), group_size));
    }
    struct kernel_call call = begin_call(launch, prepared, "select_first", &shape, winners);
    return kernel_call_enqueue(&call, (size_t)rows, group_size);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    text_printf(out, "tournament, %ld high", shape_of(step, &tuning).height);
}

const struct launcher select_launcher = {run, describe};
