/* The flat method of a map (kernels/map/flat.cl), for a device whose vectors must be aligned.
 *
 * An input is dense if it lies as the outputs do, so that a vector of it is contiguous even across
 * the end of a line. Any other that varies, such as a broadcast row, is strided. */
#include "device/opencl/steps/map/map.h"
#include "kernels/map/shape.h"

enum {
    MOST_ACCESSES = 64
};

static bool lies_densely(const struct step *step, int access)
{
    int64_t stride = 1;
    for (int axis = step->rank - 1; axis >= 0; stride *= step->dims[axis--])
        if (step->accesses[access].strides[axis] != stride)
            return false;
    return true;
}

static bool varies(const struct step *step, int access)
{
    for (int axis = 0; axis < step->rank; axis++)
        if (stride_class(step, access, axis) != STRIDE_ZERO)
            return true;
    return false;
}

void flat_choose(const struct step *step, struct map_method *method, int batch)
{
    if (step->n_accesses > MOST_ACCESSES)
        return;
    for (int i = 0; i < step->n_code; i++)
        if (step->code[i].kind == INSTR_FETCH)
            return;
    for (int i = 0; i < step->n_stores; i++)
        if (!lies_densely(step, step->stores[i].access))
            return;
    for (int i = 0; i < step->n_accesses; i++)
        method->dense |= (uint64_t)lies_densely(step, i) << i;
    method->flat_batch = batch;
}

bool flat_is_strided(const struct step *step, const struct map_method *method, int instr)
{
    const struct instr *in = &step->code[instr];
    return (in->kind == INSTR_LOAD || in->kind == INSTR_INDEX) && !(method->dense >> in->ref & 1) &&
           varies(step, in->ref);
}

/* Writes strided_`instr`, which reads the input as a vector if that stays within one line, and else
 * point by point. */
static void write_strided(struct source *source, int instr, int width)
{
    const struct step *step = source->step;
    enum type type = memory_type(step->code[instr].type);
    int last = step->rank - 1;
    struct body body = body_begin(source, 1, last);
    body.shifted = true;
    source_line(source, "INLINE %s strided_%d_point(const step_t *s, point p)\n{",
                variable_type(type, 1).text, instr);
    source_line(source, "    return %s;", body_bits(&body, instr).name);
    body_end(&body);

    body = body_begin(source, width, last);
    body.shifted = true;
    source_line(source, "INLINE %s strided_%d(const step_t *s, point p)\n{",
                variable_type(type, width).text, instr);
    if (stride_class(step, step->code[instr].ref, last) != STRIDE_OTHER) {
        source_line(source, "    if (p.at[%d] + %d <= DIM(s, %d)) {", last, width, last);
        source_line(source, "    return %s;\n    }",
                    variable_spread(body_bits(&body, instr), width).text);
    }
    struct variable lanes = variable_named(type, width, "lanes");
    variable_declare_by_lane(source, lanes, "strided_%d_point(s, take_point(s, &p))", instr);
    source_line(source, "    return lanes;");
    body_end(&body);
}

void flat_write(struct source *source, const struct map_method *method)
{
    for (int i = 0; i < source->step->n_code; i++)
        if (flat_is_strided(source->step, method, i))
            write_strided(source, i, method->width);
    map_write_loader(source, &(struct input_loader){"flat_inputs", method->width, method});
}

enum status flat_enqueue(struct launch *launch, const struct prepared *prepared, const char *kernel,
                         const struct flat_shape *shape, int batch)
{
    int64_t items = prepared->tuning.group_size;
    int64_t groups = divide_up(shape->vectors, items * batch) + 1;
    struct kernel_call call = step_call(launch, prepared->program, kernel);
    kernel_call_bytes(&call, shape, sizeof(*shape));
    return kernel_call_enqueue(&call, (size_t)groups, (size_t)items);
}

enum status flat_run(struct launch *launch, const struct prepared *prepared, int phase)
{
    const struct map_method *method = (const void *)prepared->method;
    int64_t points = step_rows(launch->step);
    int64_t head = MIN((method->width - phase) % method->width, points);
    struct flat_shape shape = {head, (points - head) / method->width,
                               (points - head) % method->width};
    return flat_enqueue(launch, prepared, "map_flat", &shape, method->flat_batch);
}
