/* STEP_COMPACT, by the kernels in kernels/compact/: mark and count the kept points of each part,
 * then move them. */
#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/capped.h"
#include "device/opencl/steps/launchers.h"

enum {
    MOST_BATCH = 4 /* the counts that counts.cl packs in a word */
};

struct compact_method {
    int width, batch;
    int scratch_bytes; /* holds a batch of any one output, or a count from each item */
};

static void choose(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct compact_method *method = memory;
    int widest = 1;
    for (int i = 0; i < step->n_whole_arrays; i++)
        widest = MAX(widest, (int)type_size(step->slots[step->whole_arrays[i]].type));
    method->width = vector_width(step, tuning, step->rank - 1);
    int unit_bytes = tuning->group_size * method->width * widest;
    method->batch = MAX(MIN(MIN(tuning->batch, MOST_BATCH), tuning->local_bytes / unit_bytes), 1);
    method->scratch_bytes =
        MAX(unit_bytes * method->batch, tuning->group_size * (int)sizeof(uint64_t));
}

static int mark_bytes(const struct compact_method *method, int width)
{
    return (int)divide_up((int64_t)method->batch * width, 8);
}

static void write_functions(struct source *source, const struct compact_method *method, int width)
{
    const struct step *step = source->step;
    const char *prefix = width_name(width);
    source_line(source, "typedef %s %s_mark;",
                variable_type(unsigned_type((size_t)mark_bytes(method, width)), 1).text, prefix);
    body_write_function(source, snippet("%s_keeps", prefix).text, step->fused_inputs[0], width,
                        step->rank - 1, false);
    for (int i = 0; i < step->n_whole_arrays; i++)
        body_write_function(source, snippet("%s_output%d", prefix, i).text,
                            step->fused_inputs[i + 1], width, step->rank - 1, true);
}

static void write_output_list(struct source *source)
{
    static const char rest[] = "s, points, flags, places, kept, done, scratch";
    const struct step *step = source->step;
    source_line(source, "#define EACH_OUTPUT(DO, %s) \\", rest);
    for (int i = 0; i < step->n_whole_arrays; i++)
        source_line(source, "    DO(%s, output%d, slot%d, %s) \\",
                    variable_type(memory_type(step->slots[step->whole_arrays[i]].type), 1).text, i,
                    step->whole_arrays[i], rest);
    source_line(source, "    /* end of the outputs */");
}

static void write_program(struct source *source, const void *memory)
{
    const struct compact_method *method = memory;
    source_set_program(source, "compact/compact.cl");
    source_define(source, "GROUP", source->tuning.group_size);
    source_define(source, "VECTOR_WIDTH", method->width);
    source_define(source, "BATCH", method->batch);
    source_define(source, "SCRATCH_WORDS", method->scratch_bytes / (int)sizeof(uint64_t));
    write_output_list(source);
    write_functions(source, method, 1);
    if (method->width > 1)
        write_functions(source, method, method->width);
}

static int64_t cut_parts(const struct launch *launch, const struct prepared *prepared,
                         struct unit_spans *spans)
{
    const struct compact_method *method = (const void *)prepared->method;
    const struct tuning *tuning = &prepared->tuning;
    int last = launch->step->rank - 1;
    int width = vectors_fit(launch, tuning, last, method->width) ? method->width : 1;
    *spans = spans_in_order(launch->step, prepared->index, 0, last, width);
    int64_t granule = (int64_t)tuning->group_size * method->batch;
    int64_t most = (spans->vector.count + spans->scalar.count) / (granule * tuning->part_batches);
    int64_t wanted = (int64_t)launch->facts->compute_units * tuning->groups_per_unit;
    return spans_cut(spans, MIN(wanted, most), granule);
}

struct compaction {
    struct launch *launch;
    const struct prepared *prepared;
    struct unit_spans spans;
    int64_t parts;
    cl_mem counts, vector_marks, scalar_marks;
};

static enum status take_marks(const struct compaction *work, const struct unit_span *span,
                              int width, cl_mem *marks)
{
    const struct compact_method *method = (const void *)work->prepared->method;
    int64_t granule = (int64_t)work->prepared->tuning.group_size * method->batch;
    int64_t batches = work->parts * round_up(span->share, granule) / method->batch;
    if (span->count == 0)
        return OK;
    return launch_scratch(work->launch, (uint64_t)(batches * mark_bytes(method, width)), marks);
}

static enum status run_kernel(const struct compaction *work, const char *name)
{
    struct kernel_call call = step_call(work->launch, work->prepared->program, name);
    kernel_call_bytes(&call, &work->spans, sizeof(work->spans));
    kernel_call_memory(&call, work->counts);
    kernel_call_memory(&call, work->vector_marks);
    kernel_call_memory(&call, work->scalar_marks);
    return kernel_call_enqueue(&call, (size_t)work->parts,
                               (size_t)work->prepared->tuning.group_size);
}

static enum status run(struct launch *launch)
{
    const struct tuning tuning = tuning_of(launch->facts);
    const struct snippet options =
        capped_options(launch->facts, tuning.compact_registers, tuning.group_size);
    const struct generator generator = {sizeof(struct compact_method), choose, write_program,
                                        .options = options.text};
    struct compaction work = {launch};
    TRY(generator_prepare(launch, &generator, &work.prepared));
    const struct compact_method *method = (const void *)work.prepared->method;
    work.parts = cut_parts(launch, work.prepared, &work.spans);
    TRY(launch_scratch(launch, (uint64_t)work.parts * sizeof(uint64_t), &work.counts));
    TRY(take_marks(&work, &work.spans.vector, method->width, &work.vector_marks));
    TRY(take_marks(&work, &work.spans.scalar, 1, &work.scalar_marks));
    TRY(run_kernel(&work, "mark_parts"));
    return run_kernel(&work, "compact");
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    text_printf(out, "mark and move, %d wide", vector_width(step, &tuning, step->rank - 1));
}

const struct launcher compact_launcher = {run, describe};
