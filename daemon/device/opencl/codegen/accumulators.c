/* Writes the functions that fold a step's accumulators. Each join is commutative to the bit. */
#include "device/opencl/codegen/accumulators.h"

#include <inttypes.h>

#include "device/opencl/codegen/arguments.h"
#include "device/opencl/codegen/operation.h"
#include "ops/scalar.h"

static enum type folded_type(const struct step *step, int number)
{
    return step->code[step->accumulators[number].value].type;
}

static enum type in_register(enum type type)
{
    return value_size(type) < sizeof(int32_t) ? TYPE_I32 : type;
}

enum type state_field_type(const struct source *source, int number)
{
    enum type type = folded_type(source->step, number);
    return source->tuning.group_size > 1 ? in_register(type) : type;
}

size_t state_size(const struct step *step, enum type index, int width)
{
    size_t fields = 0;
    size_t widest = 1;
    for (int i = 0; i < step->n_accumulators; i++) {
        bool positioned = keeps_position(&step->accumulators[i]);
        fields += 1 + positioned;
        widest = MAX(widest, value_size(in_register(folded_type(step, i))));
        widest = MAX(widest, positioned ? type_size(index) : 0);
    }
    return MAX(fields, 1) * widest * (size_t)width;
}

/* The plan may skip a pass's number, which then is a walk that does nothing. */
int state_passes(const struct step *step)
{
    return step->n_accumulators ? step->accumulators[step->n_accumulators - 1].pass + 1 : 0;
}

enum op fold_operation(enum reduce_op op)
{
    static const enum op ops[] = {[REDUCE_SUM] = OP_ADD,
                                  [REDUCE_PROD] = OP_MUL,
                                  [REDUCE_MIN] = OP_MIN,
                                  [REDUCE_MAX] = OP_MAX};
    return ops[op];
}

struct phrase fold_identity(enum reduce_op op, enum type type, int width)
{
    struct phrase name = value_type(type, width);
    if (op == REDUCE_SUM || op == REDUCE_PROD)
        return phrase("(%s)%d", name.text, op == REDUCE_PROD);
    bool highest = op == REDUCE_MIN || op == REDUCE_ARGMIN;
    if (type_is_float(type))
        return phrase("(%s)%sINFINITY", name.text, highest ? "" : "-");
    union scalar end = highest ? scalar_highest(type) : scalar_lowest(type);
    return phrase("(%s)(%s)0x%" PRIx64 "UL", name.text, value_type(type, 1).text,
                  scalar_to_bits(type, end));
}

/* What the functions below are written for. */
struct state {
    struct source *source;
    const struct step *step;
    int width;
    const char *prefix;
    enum type index;
    struct phrase where_type;
};

static struct state state_of(struct source *source, int width)
{
    enum type index = index_type(source->step, &source->tuning);
    return (struct state){
        source, source->step, width, width_name(width), index, value_type(index, width)};
}

static void write_type(const struct state *state)
{
    const struct step *step = state->step;
    source_line(state->source, "\ntypedef struct {");
    for (int i = 0; i < step->n_accumulators; i++) {
        source_line(state->source, "    %s fold%d;",
                    value_type(state_field_type(state->source, i), state->width).text, i);
        if (keeps_position(&step->accumulators[i]))
            source_line(state->source, "    %s where%d;", state->where_type.text, i);
    }
    source_line(state->source, "%s} %s_state;", step->n_accumulators ? "" : "    char none;\n",
                state->prefix);
}

static void write_nothing(const struct state *state)
{
    const struct step *step = state->step;
    const char *prefix = state->prefix;
    source_line(state->source, "\nINLINE %s_state %s_state_nothing(void)\n{\n    %s_state out;",
                prefix, prefix, prefix);
    for (int i = 0; i < step->n_accumulators; i++) {
        source_line(state->source, "    out.fold%d = %s;", i,
                    fold_identity(step->accumulators[i].op, folded_type(step, i), 1).text);
        if (keeps_position(&step->accumulators[i]))
            source_line(state->source, "    out.where%d = INDEX_MAX;", i);
    }
    source_line(state->source, "    return out;\n}");
}

static void write_positioned_join(const struct state *state, int i)
{
    struct source *source = state->source;
    const char *where = state->where_type.text;
    enum type mask = signed_type(value_size(state_field_type(state->source, i)));
    source_line(source, "    const %s wins%d = convert_%s(BEATS(b.fold%d, %c, a.fold%d)) |", where,
                i, where, i, state->step->accumulators[i].op == REDUCE_ARGMIN ? '<' : '>', i);
    source_line(source, "        (convert_%s(TIES(b.fold%d, a.fold%d)) & (b.where%d < a.where%d));",
                where, i, i, i, i);
    source_line(source, "    a.fold%d = convert_%s(wins%d) ? b.fold%d : a.fold%d;", i,
                value_type(mask, state->width).text, i, i, i);
    source_line(source, "    a.where%d = wins%d ? b.where%d : a.where%d;", i, i, i, i);
}

static void write_plain_join(const struct state *state, int i)
{
    enum type type = state_field_type(state->source, i);
    const struct value pair[] = {value_named(type, state->width, "a.fold%d", i),
                                 value_named(type, state->width, "b.fold%d", i)};
    operation_write(state->source, value_named(type, state->width, "joined%d", i),
                    fold_operation(state->step->accumulators[i].op), pair);
    source_line(state->source, "    a.fold%d = joined%d;", i, i);
}

static void begin_pairing(const struct state *state, const char *name, const char *more_params)
{
    const char *prefix = state->prefix;
    source_line(state->source, "\nINLINE %s_state %s_state_%s(%s_state a, %s_state b%s)\n{", prefix,
                prefix, name, prefix, prefix, more_params);
}

static void write_join(const struct state *state)
{
    begin_pairing(state, "join", "");
    for (int i = 0; i < state->step->n_accumulators; i++)
        if (keeps_position(&state->step->accumulators[i]))
            write_positioned_join(state, i);
        else
            write_plain_join(state, i);
    source_line(state->source, "    return a;\n}");
}

/* b is the later, so it loses every tie: except to a left-out point, which has no position. */
static void write_positioned_append(const struct state *state, int i)
{
    struct source *source = state->source;
    const struct accumulator *accumulator = &state->step->accumulators[i];
    struct value a = value_named(state_field_type(state->source, i), state->width, "a.fold%d", i);
    struct value b = value_named(a.type, state->width, "b.fold%d", i);
    struct value a_at = value_named(state->index, state->width, "a.where%d", i);
    struct value b_at = value_named(state->index, state->width, "b.where%d", i);
    source_line(source, "    EACH_LANE (%d) {", state->width);
    source_line(source, "        bool wins = BEATS(%s, %c, %s);", value_lane(b).text,
                accumulator->op == REDUCE_ARGMIN ? '<' : '>', value_lane(a).text);
    if (accumulator->predicate != NO_INSTR)
        source_line(source, "        wins |= %s == INDEX_MAX;", value_lane(a_at).text);
    source_line(source, "        %s = wins ? %s : %s;", value_lane(a).text, value_lane(b).text,
                value_lane(a).text);
    source_line(source, "        %s = wins ? %s : %s;\n    }", value_lane(a_at).text,
                value_lane(b_at).text, value_lane(a_at).text);
}

bool sums_small_terms(const struct step *step, int number)
{
    const struct instr *term = &step->code[step->accumulators[number].value];
    if (step->accumulators[number].op != REDUCE_SUM || !type_is_integer(term->type) ||
        term->kind != INSTR_OP || term->op != OP_CAST)
        return false;
    enum type from = step->code[term->args[0]].type;
    return type_size(term->type) == 8 && !type_is_float(from) && type_size(from) <= 2;
}

static void write_append(const struct state *state)
{
    const struct step *step = state->step;
    struct phrase small = value_type(TYPE_I32, state->width);
    begin_pairing(state, "append", "");
    for (int i = 0; i < step->n_accumulators; i++) {
        if (keeps_position(&step->accumulators[i]))
            write_positioned_append(state, i);
        else if (sums_small_terms(step, i))
            source_line(state->source,
                        "    a.fold%d = convert_%s(convert_%s(a.fold%d) + convert_%s(b.fold%d));",
                        i, value_type(state_field_type(state->source, i), state->width).text,
                        small.text, i, small.text, i);
        else
            write_plain_join(state, i);
    }
    source_line(state->source, "    return a;\n}");
}

static void write_keep(const struct state *state)
{
    begin_pairing(state, "keep", ", int pass");
    for (int i = 0; i < state->step->n_accumulators; i++) {
        const struct accumulator *accumulator = &state->step->accumulators[i];
        source_line(
            state->source, "    if (pass == %d)\n        a.fold%d = b.fold%d%s;", accumulator->pass,
            i, i, keeps_position(accumulator) ? phrase(", a.where%d = b.where%d", i, i).text : "");
    }
    source_line(state->source, "    return a;\n}");
}

static void write_absorb(const struct state *state)
{
    struct source *source = state->source;
    const char *prefix = state->prefix;
    source_line(source,
                "\nINLINE %s_state %s_state_absorb(%s_state total, %s_state more, %s_state *lost)",
                prefix, prefix, prefix, prefix, prefix);
    source_line(source, "{\n    %s_state out = %s_state_join(total, more);", prefix, prefix);
    for (int i = 0; i < state->step->n_accumulators; i++) {
        enum type type = state_field_type(state->source, i);
        if (state->step->accumulators[i].op != REDUCE_SUM || !type_is_float(type))
            continue;
        source_need(source, "ops/compensate.cl", type, state->width);
        source_line(
            source,
            "    out.fold%d = %s_add_compensated(total.fold%d, more.fold%d, &lost->fold%d);", i,
            value_type(type, state->width).text, i, i, i);
    }
    source_line(source, "    return out;\n}");
}

static void write_lane(const struct state *state)
{
    struct source *source = state->source;
    source_line(source, "\nINLINE narrow_state wide_state_lane(wide_state all, int lane)\n{\n"
                        "    narrow_state out;");
    for (int i = 0; i < state->step->n_accumulators; i++) {
        source_line(source, "    out.fold%d = LANE(%s, all.fold%d);", i,
                    value_type(state_field_type(state->source, i), 1).text, i);
        if (keeps_position(&state->step->accumulators[i]))
            source_line(source, "    out.where%d = LANE(index_t, all.where%d);", i, i);
    }
    source_line(source, "    return out;\n}");
}

void state_write(struct source *source, int width)
{
    const struct state state = state_of(source, width);
    write_type(&state);
    write_nothing(&state);
    write_join(&state);
    write_append(&state);
    write_keep(&state);
    write_absorb(&state);
    if (width > 1)
        write_lane(&state);
}
