/* STEP_COMPACT, by the kernels in kernels/compact/: count the kept points of each part, then move
 * them. */
#include "device/opencl/steps/launchers.h"
#include "device/opencl/steps/rows.h"

enum {
    MOST_BATCH = 4 /* the counts that counts.cl packs in a word */
};

struct compact_method {
    int width, batch;
    int board_bytes; /* holds a batch of any one output, or a count from each item */
};

static void choose(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct compact_method *method = memory;
    int widest = 1;
    for (int i = 0; i < step->n_dense; i++)
        widest = MAX(widest, (int)type_size(step->slots[step->dense[i]].type));
    method->width = vector_width(step, tuning, step->rank - 1);
    int unit_bytes = tuning->group_size * method->width * widest;
    method->batch = MAX(MIN(MIN(tuning->batch, MOST_BATCH), tuning->local_bytes / unit_bytes), 1);
    method->board_bytes =
        MAX(unit_bytes * method->batch, tuning->group_size * (int)sizeof(uint64_t));
}

static void write_span(struct source *source, int width)
{
    const struct step *step = source->step;
    const char *prefix = width_name(width);
    body_write_value_function(source, phrase("%s_keeps", prefix).text, step->roots[0], width,
                              step->rank - 1, false);
    for (int i = 0; i < step->n_dense; i++)
        body_write_value_function(source, phrase("%s_output%d", prefix, i).text, step->roots[i + 1],
                                  width, step->rank - 1, true);
    source_include_sized(source, "compact/span.cl", width);
}

static void write_program(struct source *source, const void *memory)
{
    const struct compact_method *method = memory;
    const struct step *step = source->step;
    crew_write(source, source->tuning.group_size);
    source_define(source, "WIDE", method->width);
    source_define(source, "BATCH", method->batch);
    source_define(source, "BOARD_WORDS", method->board_bytes / (int)sizeof(uint64_t));
    source_line(source, "#define EACH_OUTPUT(DO) \\");
    for (int i = 0; i < step->n_dense; i++)
        source_line(source, "    DO(%s, output%d, slot%d) \\",
                    value_type(memory_type(step->slots[step->dense[i]].type), 1).text, i,
                    step->dense[i]);
    source_include(source, "compact/counts.cl");
    source_include_typed(source, "common/lanes.cl", "ulong");
    write_span(source, 1);
    if (method->width > 1)
        write_span(source, method->width);
    source_include(source, "compact/compact.cl");
}

static int64_t cut_parts(const struct launch *launch, const struct prepared *prepared,
                         struct spans *spans)
{
    const struct compact_method *method = (const void *)prepared->method;
    const struct tuning *tuning = &prepared->tuning;
    int last = launch->step->rank - 1;
    int width = vectors_fit(launch, tuning, last, method->width) ? method->width : 1;
    *spans = spans_in_order(launch->step, prepared->index, 0, last, width);
    int64_t granule = (int64_t)tuning->group_size * method->batch;
    int64_t most = (spans->wide.count + spans->narrow.count) / (granule * tuning->part_batches);
    int64_t wanted = (int64_t)launch->facts->compute_units * tuning->groups_per_unit;
    return spans_cut(spans, MIN(wanted, most), granule);
}

static enum status run_kernel(struct launch *launch, const struct prepared *prepared,
                              const char *name, const struct spans *spans, cl_mem counts,
                              int64_t parts)
{
    struct call call = step_call(launch, prepared->program, name);
    call_bytes(&call, spans, sizeof(*spans));
    call_memory(&call, counts);
    return call_enqueue(&call, (size_t)parts, (size_t)prepared->tuning.group_size);
}

static enum status run(struct launch *launch)
{
    static const struct generator generator = {sizeof(struct compact_method), choose,
                                               write_program};
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    struct spans spans;
    int64_t parts = cut_parts(launch, prepared, &spans);
    cl_mem counts = NULL;
    if (parts > 1) {
        TRY(launch_scratch(launch, (uint64_t)parts * sizeof(uint64_t), &counts));
        TRY(run_kernel(launch, prepared, "count_parts", &spans, counts, parts));
    }
    return run_kernel(launch, prepared, "compact", &spans, counts, parts);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    text_printf(out, "count and move, %d wide", vector_width(step, &tuning, step->rank - 1));
}

const struct launcher compact_launcher = {run, describe};
