/* STEP_MAP, by the kernels in kernels/map/: a sweep in the outputs' order, or tiles where an input
 * is transposed. */
#include "device/opencl/codegen/body.h"
#include "device/opencl/codegen/vectors.h"
#include "device/opencl/steps/launchers.h"

enum {
    NO_AXIS = -1,
    LONGEST_BATCHED_CODE = 96, /* longer code hides its own loads */
    LEAST_TILED_DIM = 16,
    MOST_TURNED_BYTES = 24, /* of a point, for all of its transposed inputs */
};

struct map_method {
    int width;
    int wide_batch, narrow_batch;
    int turned_axis; /* that the transposed inputs run along */
    int turned_end;  /* only instructions before this one go through the tile */
    int tile;
};

static bool is_input(const struct instr *instr)
{
    return instr->kind == INSTR_LOAD || instr->kind == INSTR_FETCH;
}

static bool runs_along(const struct step *step, const struct instr *instr, int axis)
{
    return instr->kind == INSTR_LOAD && stride_class(step, instr->ref, axis) == STRIDE_ONE &&
           stride_class(step, instr->ref, step->rank - 1) == STRIDE_OTHER;
}

static int find_turned_axis(const struct step *step)
{
    for (int i = 0; i < step->n_code; i++)
        for (int axis = step->rank - 2; axis >= 0; axis--)
            if (runs_along(step, &step->code[i], axis))
                return axis;
    return NO_AXIS;
}

static void choose_tile(const struct step *step, const struct tuning *tuning,
                        struct map_method *method)
{
    size_t widest = 0;
    size_t count = 0; /* with `widest`, bounds the struct's size whatever its padding */
    for (int i = 0; i < step->n_code; i++) {
        if (!runs_along(step, &step->code[i], method->turned_axis))
            continue;
        size_t size_bytes = MAX(widest, value_size(step->code[i].type));
        if (size_bytes * (count + 1) > MOST_TURNED_BYTES)
            break;
        widest = size_bytes;
        count++;
        method->turned_end = i + 1;
    }
    method->tile = tuning->tile;
    while (method->tile * (method->tile + 1) * (int)(widest * count) > tuning->local_bytes)
        method->tile /= 2;
    if (method->tile * method->tile < tuning->group_size)
        method->turned_axis = NO_AXIS;
}

static void choose(const struct step *step, const struct tuning *tuning, void *memory)
{
    struct map_method *method = memory;
    int inputs = 0;
    for (const struct instr *in = step->code; in < step->code + step->n_code; in++)
        inputs +=
            in->kind == INSTR_LOAD && stride_class(step, in->ref, step->rank - 1) != STRIDE_ZERO;
    bool batched = tuning->group_size > 1 && step->n_code <= LONGEST_BATCHED_CODE;
    method->width = vector_width(step, tuning, step->rank - 1);
    method->wide_batch = batched ? MAX(tuning->map_loads / MAX(inputs, 2), 1) : 1;
    method->narrow_batch = batched ? MAX(2 * tuning->map_loads / MAX(inputs, 2), 1) : 1;
    method->turned_axis = find_turned_axis(step);
    if (method->turned_axis != NO_AXIS)
        choose_tile(step, tuning, method);
}

/* Values that are loaded by one function and handed, as a struct, to another that does the rest. */
struct handover {
    const char *type;
    int width;
    const struct map_method *tiled; /* only its transposed loads; NULL for every input */
};

static bool is_handed_over(const struct step *step, const struct handover *handover, int instr)
{
    const struct map_method *tiled = handover->tiled;
    if (!tiled)
        return is_input(&step->code[instr]);
    return instr < tiled->turned_end && runs_along(step, &step->code[instr], tiled->turned_axis);
}

static struct value handed_value(const struct step *step, const struct handover *handover,
                                 int instr)
{
    const struct instr *in = &step->code[instr];
    bool uniform =
        in->kind == INSTR_LOAD && stride_class(step, in->ref, step->rank - 1) == STRIDE_ZERO;
    return value_named(in->type, uniform ? 1 : handover->width, "given.v%d", instr);
}

static void write_handover_type(struct source *source, const struct handover *handover)
{
    int fields = 0;
    source_line(source, "\ntypedef struct {");
    for (int i = 0; i < source->step->n_code; i++) {
        if (is_handed_over(source->step, handover, i)) {
            struct value value = handed_value(source->step, handover, i);
            source_line(source, "    %s v%d;", value_type(value.type, value.width).text, i);
            fields++;
        }
    }
    source_line(source, "%s} %s;", fields ? "" : "    char none;\n", handover->type);
}

static void write_handover(struct source *source, const struct handover *handover)
{
    const struct step *step = source->step;
    const char *type = handover->type;
    write_handover_type(source, handover);

    struct body body = body_begin(source, handover->width, step->rank - 1);
    source_line(source, "INLINE %s %s_load(const step_t *s, point p)\n{\n    %s given;", type, type,
                type);
    for (int i = 0; i < step->n_code; i++)
        if (is_handed_over(step, handover, i))
            source_line(source, "    given.v%d = %s;", i, body_value(&body, i).name);
    source_line(source, "    return given;");
    body_end(&body);

    body = body_begin(source, handover->width, step->rank - 1);
    source_line(source, "INLINE void %s_finish(const step_t *s, point p, %s given)\n{", type, type);
    for (int i = 0; i < step->n_code; i++) {
        if (is_handed_over(step, handover, i)) {
            struct value value = handed_value(step, handover, i);
            body_give(&body, i, value.width, value.name);
        }
    }
    body_stores(&body, false);
    body_end(&body);
}

static void write_sweep(struct source *source, int width)
{
    write_handover(source, &(struct handover){phrase("%s_inputs", width_name(width)).text, width});
    source_include_sized(source, "map/sweep.cl", width);
}

static void write_program(struct source *source, const void *memory)
{
    const struct map_method *method = memory;
    source_define(source, "GROUP", source->tuning.group_size);
    source_define(source, "WIDE", method->width);
    source_define(source, "WIDE_BATCH", method->wide_batch);
    source_define(source, "NARROW_BATCH", method->narrow_batch);
    write_sweep(source, 1);
    if (method->width > 1)
        write_sweep(source, method->width);
    source_include(source, "map/map.cl");
    if (method->turned_axis == NO_AXIS)
        return;
    source_define(source, "TURNED_AXIS", method->turned_axis);
    source_define(source, "TILE", method->tile);
    write_handover(source, &(struct handover){"turned", 1, method});
    source_include(source, "map/tiles.cl");
}

static const struct generator generator = {sizeof(struct map_method), choose, write_program};

static bool takes_tiles(const struct step *step, const struct map_method *method)
{
    return method->turned_axis != NO_AXIS &&
           MIN(step->dims[method->turned_axis], step->dims[step->rank - 1]) >= LEAST_TILED_DIM;
}

static enum status run_tiles(struct launch *launch, const struct prepared *prepared)
{
    const struct step *step = launch->step;
    const struct map_method *method = (const void *)prepared->method;
    int64_t width = step->dims[step->rank - 1];
    int64_t height = step->dims[method->turned_axis];
    struct tile_shape shape = {divisor_of(divide_up(width, method->tile), prepared->index),
                               divisor_of(divide_up(height, method->tile), prepared->index)};
    int64_t tiles = step_rows(step) / (width * height) * shape.across.value * shape.down.value;
    struct call call = step_call(launch, prepared->program, "map_tiles");
    call_bytes(&call, &shape, sizeof(shape));
    return call_enqueue(&call, (size_t)tiles, (size_t)prepared->tuning.group_size);
}

static enum status run_sweep(struct launch *launch, const struct prepared *prepared)
{
    const struct map_method *method = (const void *)prepared->method;
    const struct tuning *tuning = &prepared->tuning;
    int last = launch->step->rank - 1;
    int width = vectors_fit(launch, tuning, last, method->width) ? method->width : 1;
    struct spans spans = spans_of(launch->step, prepared->index, 0, last, width);
    int64_t items = tuning->group_size;
    span_deal(&spans.wide,
              round_up(divide_up(tuning->group_points, width), items * method->wide_batch));
    span_deal(&spans.narrow, round_up(tuning->group_points, items * method->narrow_batch));

    struct call call = step_call(launch, prepared->program, "map");
    call_bytes(&call, &spans, sizeof(spans));
    return call_enqueue(&call, (size_t)(spans.wide.shares + spans.narrow.shares), (size_t)items);
}

static enum status run(struct launch *launch)
{
    const struct prepared *prepared = NULL;
    TRY(generator_prepare(launch, &generator, &prepared));
    if (takes_tiles(launch->step, (const void *)prepared->method))
        return run_tiles(launch, prepared);
    return run_sweep(launch, prepared);
}

static void describe(const struct opencl_facts *facts, const struct step *step, struct text *out)
{
    struct tuning tuning = tuning_of(facts);
    struct map_method method = {0};
    choose(step, &tuning, &method);
    if (takes_tiles(step, &method))
        text_printf(out, "tiles of %d x %d", method.tile, method.tile);
    else
        text_printf(out, "sweep, %d wide", method.width);
}

const struct launcher map_launcher = {run, describe};
