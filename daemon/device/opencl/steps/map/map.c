/* STEP_MAP, by the kernels in kernels/map/: the choice among its methods, and the plainest of them,
 * a sweep in the outputs' order. */
#include "device/opencl/steps/map/map.h"

#include "device/opencl/steps/launchers.h"

enum {
    LONGEST_BATCHED_CODE = 96, /* longer code hides its own loads, and is not bound by memory */
    /* In instructions times lanes. With less, memory is fastest at one vector for each item. */
    LEAST_BATCHED_WORK = 48,
};

static bool is_input(const struct instr *instr)
{
    return instr->kind == INSTR_LOAD || instr->kind == INSTR_FETCH;
}

static void choose(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct map_method *method = memory;
    int inputs = 0;
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++)
        inputs +=
            in->kind == INSTR_LOAD && stride_class(step, in->ref, step->rank - 1) != STRIDE_ZERO;
    bool batched = tuning->group_size > 1 && step->n_code <= LONGEST_BATCHED_CODE;
    method->width = vector_lanes(step, tuning, step->rank - 1);
    method->sweep_width = vector_width(step, tuning, step->rank - 1);
    int batch = batched ? MAX(tuning->map_loads / MAX(inputs, 2), 1) : 1;
    method->vector_batch = step->n_code * method->width >= LEAST_BATCHED_WORK ? batch : 1;
    method->scalar_batch = batched ? MAX(2 * tuning->map_loads / MAX(inputs, 2), 1) : 1;
    if (batched && tuning->aligned_vectors && method->width > 1)
        flat_choose(step, method, method->vector_batch);
    if (method->flat_batch > 0)
        channels_choose(step, tuning, method);
    tiles_choose(step, tuning, method);
}

static bool is_preloaded(const struct step *step, const struct input_loader *loader, int instr)
{
    return is_input(&step->code[instr]) &&
           !(loader->flat && flat_is_strided(step, loader->flat, instr));
}

static struct variable preloaded_variable(const struct step *step,
                                          const struct input_loader *loader, int instr)
{
    const struct instr *in = &step->code[instr];
    bool uniform =
        in->kind == INSTR_LOAD && stride_class(step, in->ref, step->rank - 1) == STRIDE_ZERO;
    return variable_named(memory_type(in->type), uniform ? 1 : loader->width, "given.v%d", instr);
}

static void write_inputs_type(struct source *source, const struct input_loader *loader)
{
    int fields = 0;
    source_line(source, "\ntypedef struct {");
    for (int i = 0; i < source->step->n_code; i++) {
        if (is_preloaded(source->step, loader, i)) {
            struct variable value = preloaded_variable(source->step, loader, i);
            source_line(source, "    %s v%d;", variable_type(value.type, value.width).text, i);
            fields++;
        }
    }
    source_line(source, "%s} %s;", fields ? "" : "    char none;\n", loader->type);
}

static struct body loader_body(struct source *source, const struct input_loader *loader)
{
    struct body body = body_begin(source, loader->width, source->step->rank - 1);
    body.shifted = loader->flat != NULL;
    return body;
}

void map_write_loader(struct source *source, const struct input_loader *loader)
{
    const struct step *step = source->step;
    const char *type = loader->type;
    write_inputs_type(source, loader);

    struct body body = loader_body(source, loader);
    source_line(source, "INLINE %s %s_load(const step_t *s, point p)\n{\n    %s given;", type, type,
                type);
    for (int i = 0; i < step->n_code; i++)
        if (is_preloaded(step, loader, i))
            source_line(source, "    given.v%d = %s;", i, body_bits(&body, i).name);
    source_line(source, "    return given;");
    body_end(&body);

    body = loader_body(source, loader);
    source_line(source, "INLINE void %s_finish(const step_t *s, point p, %s given)\n{", type, type);
    for (int i = 0; i < step->n_code; i++) {
        if (is_preloaded(step, loader, i)) {
            struct variable value = preloaded_variable(step, loader, i);
            body_give_bits(&body, i, value.width, value.name);
        } else if (loader->flat && flat_is_strided(step, loader->flat, i)) {
            body_give_bits(&body, i, loader->width, snippet("strided_%d(s, p)", i).text);
        }
    }
    body_stores(&body, false);
    body_end(&body);
}

static void write_sweep(struct source *source, int width)
{
    map_write_loader(source,
                     &(struct input_loader){snippet("%s_inputs", width_name(width)).text, width});
}

static void write_program(struct source *source, const void *memory)
{
    const struct map_method *method = memory;
    source_set_program(source, "map/map.cl");
    source_define(source, "GROUP", source->tuning.group_size);
    source_define(source, "VECTOR_WIDTH", method->width);
    source_define(source, "VECTOR_SWEEP", method->sweep_width > 1);
    source_define(source, "VECTOR_BATCH", method->vector_batch);
    source_define(source, "SCALAR_BATCH", method->scalar_batch);
    source_define(source, "FLAT_BATCH", method->flat_batch);
    source_define(source, "CHANNELS", method->channels);
    source_define(source, "TRANSPOSED_AXIS", method->transposed_axis);
    source_define(source, "TILE_VECTORS",
                  method->transposed_axis == NO_AXIS ? 0 : method->tile_vectors);
    write_sweep(source, 1);
    if (method->sweep_width > 1)
        write_sweep(source, method->width);

    if (method->flat_batch > 0)
        flat_write(source, method);
    if (method->channels > 0)
        channels_write(source, method);
    if (method->transposed_axis != NO_AXIS)
        tiles_write(source, method);
}

static const struct generator generator = {sizeof(struct map_method), choose, write_program};

int map_phase(const struct launch *launch, int slot, int access, int width)
{
    int64_t first = launch->slots[slot].offset + launch->step->accesses[access].offset;
    return (int)(first & (width - 1));
}

/* The map_phase that all stores share, on every line; -1 if there is none. */
static int store_phase(const struct launch *launch, int width)
{
    const struct step *step = launch->step;
    const struct store *first = &step->stores[0];
    int phase = map_phase(launch, first->slot, first->access, width);
    for (const struct store *store = first + 1; store < first + step->n_stores; store++) {
        if (map_phase(launch, store->slot, store->access, width) != phase)
            return -1;
        for (int axis = 0; axis < step->rank; axis++)
            if (step->accesses[store->access].strides[axis] !=
                step->accesses[first->access].strides[axis])
                return -1;
    }
    return phase;
}

static enum status run_sweep(struct launch *launch, const struct prepared *prepared, int width)
{
    const struct map_method *method = (const void *)prepared->method;
    const struct tuning *tuning = &prepared->tuning;
    struct unit_spans spans =
        spans_of(launch->step, prepared->index, 0, launch->step->rank - 1, width);
    int64_t items = tuning->group_size;
    int64_t points = items > 1 ? 1 : tuning->group_points;
    span_deal(&spans.vector, round_up(divide_up(points, width), items * method->vector_batch));
    span_deal(&spans.scalar, round_up(points, items * method->scalar_batch));

    struct kernel_call call = step_call(launch, prepared->program, "map");
    kernel_call_bytes(&call, &spans, sizeof(spans));
    return kernel_call_enqueue(&call, (size_t)(spans.vector.shares + spans.scalar.shares),
                               (size_t)items);
}

static enum status run(struct launch *launch)
{
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    const struct step *step = launch->step;
    const struct map_method *method = (const void *)prepared->method;
    if (method->sweep_width > 1 && method->transposed_axis == NO_AXIS &&
        vectors_fit(launch, &prepared->tuning, step->rank - 1, method->width))
        return run_sweep(launch, prepared, method->width);

    int phase = step->n_stores > 0 ? store_phase(launch, method->width) : -1;
    if (phase >= 0 && tiles_are_worthwhile(step, method))
        return tiles_run(launch, prepared, phase);
    if (phase == 0 && channels_fit(step, method))
        return channels_run(launch, prepared);
    if (phase >= 0 && method->flat_batch > 0)
        return flat_run(launch, prepared, phase);
    bool in_vectors = method->sweep_width > 1 &&
                      vectors_fit(launch, &prepared->tuning, step->rank - 1, method->width);
    return run_sweep(launch, prepared, in_vectors ? method->width : 1);
}

/* Where the arrays start is not known yet, and may turn a sweep into the flat method. */
static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    struct map_method method = {0};
    choose(step, &tuning, &method);
    bool ragged = step->rank > 1 && step->dims[step->rank - 1] % method.width != 0;
    if (tiles_are_worthwhile(step, &method))
        text_printf(out, "tiles of %d points", method.tile_vectors * method.width);
    else if (channels_fit(step, &method) && (ragged || method.sweep_width == 1))
        text_printf(out, "%d channels, %d wide", method.channels, method.width);
    else if (method.flat_batch > 0 && (ragged || method.sweep_width == 1))
        text_printf(out, "flat sweep, %d wide", method.width);
    else
        text_printf(out, "sweep, %d wide", method.sweep_width);
}

const struct launcher map_launcher = {run, describe};
