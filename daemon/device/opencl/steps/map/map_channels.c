/* The flat method's variant for very short lines (kernels/map/channels.cl). Their length is part of
 * the program, so only a step that is large enough to repay a compile gets it. */
#include "device/opencl/steps/map/map.h"
#include "kernels/map/shape.h"

enum {
    MOST_CHANNELS = 4,
    LEAST_WIDTH = 8, /* with fewer lanes, reading each by itself is as fast */
    SCRATCH_VECTOR_BYTES = 16,
};

void channels_choose(const struct step *step, const struct tuning *tuning,
                     struct map_method *method)
{
    int64_t length = step->dims[step->rank - 1];
    if (step->rank > 1 && length <= MOST_CHANNELS && method->width >= LEAST_WIDTH &&
        step_rows(step) >= tuning->channel_points && tuning->vector_bytes <= SCRATCH_VECTOR_BYTES &&
        tuning->group_size * length * SCRATCH_VECTOR_BYTES <= tuning->local_bytes)
        method->channels = (int)length;
}

static bool is_dense_load(const struct map_method *method, const struct instr *instr)
{
    return instr->kind == INSTR_LOAD && method->dense >> instr->ref & 1;
}

/* Brings in the functions for vectors of `type` as it lies in memory, and gives their type. */
static struct snippet need_vectors(const struct body *body, enum type type)
{
    bool permutes =
        source_has_ptx(body->source, 30) && variable_goes_in_words(body->source, type, body->width);
    body_need_shifted(body->source, memory_type(type), body->width);
    source_need_vector(body->source, permutes ? "map/shuffle_nvidia.cl" : "map/shuffle.cl",
                       memory_type(type), body->width);
    source_need_vector(body->source, "map/channel.cl", memory_type(type), body->width);
    return variable_type(memory_type(type), body->width);
}

static void write_dense_load(struct body *body, int instr)
{
    const struct step *step = body->source->step;
    const struct instr *in = &step->code[instr];
    struct snippet type = need_vectors(body, in->type);
    struct snippet from = body_address(body, snippet("lines%d_at", instr).text, in->slot, in->ref);
    source_line(body->source,
                "    %s lines%d[CHANNELS];\n    FOR_EACH (channel, CHANNELS)\n"
                "        lines%d[channel] = %s_read_shifted(%s + channel * VECTOR_WIDTH, "
                "VECTOR_WIDTH - 1, %d);",
                type.text, instr, instr, type.text, from.text,
                step->slots[in->slot].use == SLOT_READ);
}

static void write_each_channel(struct body *body, const struct map_method *method)
{
    struct source *source = body->source;
    const struct step *step = source->step;
    source_line(source, "    FOR_EACH (channel, CHANNELS) {\n    p.at[RANK - 1] = channel;");
    for (int i = 0; i < step->n_code; i++)
        if (is_dense_load(method, &step->code[i]))
            body_give_loaded(body, i, body->width,
                             snippet("%s_channel_of(lines%d, channel)",
                                     need_vectors(body, step->code[i].type).text, i)
                                 .text);
    for (int i = 0; i < step->n_stores; i++)
        source_line(source, "    out%d[channel] = %s;", i,
                    variable_spread(body_bits(body, step->stores[i].value), body->width).text);
    source_line(source, "    }");
}

void channels_write(struct source *source, const struct map_method *method)
{
    const struct step *step = source->step;
    struct body body = body_begin(source, method->width, step->rank - 2);
    body.shifted = true;

    source_line(source, "INLINE void channels_map(const step_t *s, point p, point group_start, "
                        "int count, local uint4 *scratch)\n{");
    for (int i = 0; i < step->n_code; i++)
        if (is_dense_load(method, &step->code[i]))
            write_dense_load(&body, i);
    for (int i = 0; i < step->n_stores; i++)
        source_line(source, "    %s out%d[CHANNELS];",
                    need_vectors(&body, step->code[step->stores[i].value].type).text, i);
    write_each_channel(&body, method);
    source_line(source, "    p = group_start;");
    for (int i = 0; i < step->n_stores; i++) {
        const struct store *store = &step->stores[i];
        struct snippet to =
            body_address(&body, snippet("out%d_at", i).text, store->slot, store->access);
        source_line(source, "    %s_write_channels(%s, out%d, count, scratch);",
                    need_vectors(&body, step->code[store->value].type).text, to.text, i);
    }
    body_end(&body);
}

bool channels_fit(const struct step *step, const struct map_method *method)
{
    return method->channels > 0 &&
           (step->rank == 2 || step->dims[step->rank - 2] % method->width == 0);
}

enum status channels_run(struct launch *launch, const struct prepared *prepared)
{
    const struct map_method *method = (const void *)prepared->method;
    int64_t points = step_rows(launch->step);
    int64_t item_points = (int64_t)method->channels * method->width;
    struct flat_shape shape = {.vectors = points / item_points * method->channels,
                               .tail = points % item_points};
    return flat_enqueue(launch, prepared, "map_channels", &shape, method->channels);
}
