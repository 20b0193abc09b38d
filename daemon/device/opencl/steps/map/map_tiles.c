/* The tiled method of a map (kernels/map/tiles.cl), for inputs that are transposed. */
#include "device/opencl/steps/map/map.h"
#include "kernels/map/shape.h"

enum {
    LEAST_LINE_VECTORS = 4,     /* in shorter lines too many points are left over */
    LEAST_FILL = 8,             /* a matrix fills at least one part in this many of a tile */
    MOST_TRANSPOSED_BYTES = 24, /* of a point, for all of its transposed inputs */
    LINE_VECTORS_MULTIPLE = 8,
};

static bool runs_along(const struct step *step, const struct instr *instr, int axis)
{
    return instr->kind == INSTR_LOAD && stride_class(step, instr->ref, axis) == STRIDE_ONE &&
           stride_class(step, instr->ref, step->rank - 1) == STRIDE_OTHER;
}

static bool is_transposed(const struct step *step, const struct map_method *method, int instr)
{
    return instr < method->transposed_end &&
           runs_along(step, &step->code[instr], method->transposed_axis);
}

static int find_transposed_axis(const struct step *step)
{
    for (int i = 0; i < step->n_code; i++)
        for (int axis = step->rank - 2; axis >= 0; axis--)
            if (runs_along(step, &step->code[i], axis))
                return axis;
    return NO_AXIS;
}

void tiles_choose(const struct step *step, const struct tuning *tuning, struct map_method *method)
{
    bool possible = method->width > 1 && (tuning->group_size > 1 || !tuning->aligned_vectors);
    int axis = possible ? find_transposed_axis(step) : NO_AXIS;
    int point_bytes = 0;
    int room_bytes = 0; /* for a vector of each input, with its share of the gaps */
    for (int i = 0; i < step->n_code && axis != NO_AXIS; i++) {
        int size_bytes = (int)type_size(step->code[i].type);
        if (!runs_along(step, &step->code[i], axis) ||
            point_bytes + size_bytes > MOST_TRANSPOSED_BYTES)
            continue;
        point_bytes += size_bytes;
        room_bytes += size_bytes * method->width + MAX(size_bytes, 4) / 2;
        method->transposed_end = i + 1;
    }
    int vectors = tuning->tile * tuning->tile / 4;
    if (tuning->group_size > 1)
        vectors *= MAX(method->width / 4, 1);
    int most_bytes = tuning->tile_bytes > 0 ? tuning->tile_bytes : tuning->local_bytes;
    while (tuning->group_size > 1 && vectors * room_bytes > most_bytes)
        vectors /= 2;
    bool fits = point_bytes > 0 && vectors >= MAX(tuning->group_size, 2 * method->width);
    method->tile_vectors = vectors;
    method->least_height = tuning->group_size > 1 ? 2 : method->width;
    method->transposed_axis = fits ? axis : NO_AXIS;
}

static void write_tile_type(struct source *source, const struct map_method *method)
{
    const struct step *step = source->step;
    source_line(source, "\ntypedef struct {");
    for (int i = 0; i < step->n_code; i++) {
        if (!is_transposed(step, method, i))
            continue;
        enum type type = memory_type(step->code[i].type);
        body_need_shifted(source, type, method->width);
        source_need_vector(source,
                           source->tuning.group_size > 1 ? "map/tile.cl" : "map/tile_serial.cl",
                           type, method->width);
        source_line(source, "    %s v%d[TILE_ROOM(%s)] __attribute__((aligned(%d)));",
                    variable_type(type, 1).text, i, variable_type(type, 1).text,
                    source->tuning.vector_bytes < 8 ? 8 : source->tuning.vector_bytes);
    }
    source_line(source, "} tile_t;");
}

static void write_fill(struct source *source, const struct map_method *method)
{
    const struct step *step = source->step;
    struct body body = body_begin(source, method->width, method->transposed_axis);
    source_line(source, "INLINE void tile_fill(const step_t *s, point p, int last, bool aligned,\n"
                        "                      local tile_t *tile, int vector, int block)\n{");
    for (int i = 0; i < step->n_code; i++) {
        if (!is_transposed(step, method, i))
            continue;
        const struct instr *in = &step->code[i];
        struct snippet type = variable_type(memory_type(in->type), method->width);
        struct snippet from = body_address(&body, snippet("v%d_at", i).text, in->slot, in->ref);
        bool unchanging = step->slots[in->slot].use == SLOT_READ;
        source_line(source,
                    "    %s_tile_put(tile->v%d, vector, block,\n"
                    "        aligned ? %s_read%s(%s) : %s_read_shifted(%s, last, %d));",
                    type.text, i, type.text, unchanging ? "_constant" : "", from.text, type.text,
                    from.text, unchanging);
    }
    body_end(&body);
}

static void write_transpose(struct source *source, const struct map_method *method)
{
    const struct step *step = source->step;
    source_line(source, "\nINLINE void tile_transpose(local tile_t *tile)\n{");
    for (int i = 0; i < step->n_code; i++)
        if (is_transposed(step, method, i))
            source_line(source, "    %s_tile_transpose(tile->v%d);",
                        variable_type(memory_type(step->code[i].type), method->width).text, i);
    source_line(source, "}");
}

static void write_finish(struct source *source, const struct map_method *method, int width)
{
    const struct step *step = source->step;
    struct body body = body_begin(source, width, step->rank - 1);
    body.shifted = true;
    source_line(source,
                "INLINE void %s_tile_finish(const step_t *s, point p, local const tile_t *tile,\n"
                "                           int height, int down, int across)\n{",
                width_name(width));
    for (int i = 0; i < step->n_code; i++) {
        if (!is_transposed(step, method, i))
            continue;
        enum type type = step->code[i].type;
        struct snippet raw =
            snippet("%s%s_tile_%s(tile->v%d, height, down, across)", width > 1 ? "" : "*",
                    variable_type(memory_type(type), method->width).text,
                    width > 1 ? "vector" : "place", i);
        body_give_loaded(&body, i, width, raw.text);
    }
    body_stores(&body, false);
    body_end(&body);
}

static void write_first_output(struct source *source)
{
    const struct store *store = &source->step->stores[0];
    struct body body = body_begin(source, 1, source->step->rank - 1);
    source_line(source, "INLINE global %s *first_output(const step_t *s, point p)\n{",
                variable_type(memory_type(source->step->slots[store->slot].type), 1).text);
    source_line(source, "    return %s;",
                body_address(&body, "at", store->slot, store->access).text);
    body_end(&body);
}

/* The height that makes a tile about square, unless `columns` are too few for that. */
static int tile_height(const struct map_method *method, int64_t columns)
{
    int points = method->tile_vectors * method->width;
    int height = method->width;
    while (4 * height * height <= points || columns <= points / (2 * height))
        height *= 2;
    return MIN(height, method->tile_vectors / 2);
}

void tiles_write(struct source *source, const struct map_method *method)
{

    write_tile_type(source, method);
    write_fill(source, method);
    if (source->tuning.group_size == 1)
        write_transpose(source, method);
    write_finish(source, method, 1);
    write_finish(source, method, method->width);
    write_first_output(source);
}

bool tiles_are_worthwhile(const struct step *step, const struct map_method *method)
{
    if (method->transposed_axis == NO_AXIS)
        return false;
    int64_t width = step->dims[step->rank - 1];
    int64_t height = step->dims[method->transposed_axis];
    return height >= method->least_height && width / LEAST_LINE_VECTORS >= method->width &&
           width * height >= method->tile_vectors * method->width / LEAST_FILL;
}

/* Whether an access's strides, but for that along `axis`, are all multiples of `width`. */
static bool steps_by_vectors(const struct step *step, int access, int axis, int other, int width)
{
    for (int each = 0; each < step->rank; each++)
        if (each != axis && each != other && step->accesses[access].strides[each] % width != 0)
            return false;
    return true;
}

/* Whether each column of every transposed input follows the one before it in memory. */
static bool columns_adjoin(const struct step *step, const struct map_method *method)
{
    for (int i = 0; i < step->n_code; i++)
        if (is_transposed(step, method, i) &&
            step->accesses[step->code[i].ref].strides[step->rank - 1] !=
                step->dims[method->transposed_axis])
            return false;
    return true;
}

static bool inputs_are_aligned(const struct launch *launch, const struct map_method *method,
                               bool spans_columns)
{
    const struct step *step = launch->step;
    for (int i = 0; i < step->n_code; i++) {
        const struct instr *in = &step->code[i];
        if (is_transposed(step, method, i) &&
            (map_phase(launch, in->slot, in->ref, method->width) != 0 ||
             !steps_by_vectors(step, in->ref, method->transposed_axis,
                               spans_columns ? step->rank - 1 : NO_AXIS, method->width)))
            return false;
    }
    return true;
}

enum status tiles_run(struct launch *launch, const struct prepared *prepared, int phase)
{
    const struct step *step = launch->step;
    const struct map_method *method = (const void *)prepared->method;
    int last = step->rank - 1;
    int64_t width = step->dims[last];
    int64_t rows = step->dims[method->transposed_axis];
    bool lines_aligned =
        phase == 0 && steps_by_vectors(step, step->stores[0].access, last, NO_AXIS, method->width);
    int64_t margin = lines_aligned || !prepared->tuning.aligned_vectors ? 0 : method->width;

    int64_t height = tile_height(method, width + 2 * margin);
    bool spans_columns =
        prepared->tuning.group_size > 1 && rows <= height && columns_adjoin(step, method);
    height = spans_columns ? rows : MIN(height, round_up(rows, method->width));
    int64_t line_vectors = method->tile_vectors / height - margin / method->width;
    if (line_vectors > 4 * LINE_VECTORS_MULTIPLE)
        line_vectors -= line_vectors % LINE_VECTORS_MULTIPLE;
    int64_t reach = width + MAX(margin - 1, 0);
    line_vectors = MIN(line_vectors, divide_up(reach, method->width));

    struct tile_shape shape = {
        .across = divisor_of(divide_up(reach, line_vectors * method->width), prepared->index),
        .down = divisor_of(divide_up(rows, height), prepared->index),
        .height = divisor_of(height, prepared->index),
        .line_vectors = divisor_of(line_vectors, prepared->index),
        .columns = divide_up((int64_t)method->tile_vectors * method->width, height),
        .margin = margin,
        .spans_columns = spans_columns,
        .aligned_inputs = inputs_are_aligned(launch, method, spans_columns),
    };
    int64_t tiles = step_rows(step) / (width * rows) * shape.across.value * shape.down.value;
    struct kernel_call call = step_call(launch, prepared->program, "map_tiles");
    kernel_call_bytes(&call, &shape, sizeof(shape));
    return kernel_call_enqueue(&call, (size_t)tiles, (size_t)prepared->tuning.group_size);
}
