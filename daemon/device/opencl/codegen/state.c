/* Writes the functions that fold a step's accumulators. Each join is commutative to the bit. */
#include "device/opencl/codegen/state.h"

#include <inttypes.h>

#include "device/opencl/codegen/arguments.h"
#include "device/opencl/codegen/operation.h"
#include "ops/scalar.h"

static bool keeps_position(const struct accumulator *accumulator)
{
    return accumulator->fold == FOLD_ARGMIN || accumulator->fold == FOLD_ARGMAX;
}

static enum type folded_type(const struct step *step, int number)
{
    return step->code[step->accumulators[number].value].type;
}

size_t state_size(const struct step *step, enum type index, int width)
{
    size_t fields = 0;
    size_t widest = 1;
    for (int i = 0; i < step->n_accumulators; i++) {
        bool positioned = keeps_position(&step->accumulators[i]);
        fields += 1 + positioned;
        widest = MAX(widest, value_size(folded_type(step, i)));
        widest = MAX(widest, positioned ? type_size(index) : 0);
    }
    return MAX(fields, 1) * widest * (size_t)width;
}

/* The plan may skip a pass's number, which then is a walk that does nothing. */
int state_passes(const struct step *step)
{
    return step->n_accumulators ? step->accumulators[step->n_accumulators - 1].pass + 1 : 0;
}

enum op fold_operation(enum fold fold)
{
    static const enum op ops[] = {
        [FOLD_SUM] = OP_ADD, [FOLD_PROD] = OP_MUL, [FOLD_MIN] = OP_MIN, [FOLD_MAX] = OP_MAX};
    return ops[fold];
}

struct phrase fold_identity(enum fold fold, enum type type, int width)
{
    struct phrase name = value_type(type, width);
    if (fold == FOLD_SUM || fold == FOLD_PROD)
        return phrase("(%s)%d", name.text, fold == FOLD_PROD);
    bool highest = fold == FOLD_MIN || fold == FOLD_ARGMIN;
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
    struct phrase where_type;
};

static struct state state_of(struct source *source, int width)
{
    enum type index = index_type(source->step, &source->tuning);
    return (struct state){source, source->step, width, width_name(width), value_type(index, width)};
}

static void write_type(const struct state *state)
{
    const struct step *step = state->step;
    source_line(state->source, "\ntypedef struct {");
    for (int i = 0; i < step->n_accumulators; i++) {
        source_line(state->source, "    %s fold%d;",
                    value_type(folded_type(step, i), state->width).text, i);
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
        source_line(
            state->source, "    out.fold%d = %s;", i,
            fold_identity(step->accumulators[i].fold, folded_type(step, i), state->width).text);
        if (keeps_position(&step->accumulators[i]))
            source_line(state->source, "    out.where%d = INDEX_MAX;", i);
    }
    source_line(state->source, "    return out;\n}");
}

static void write_positioned_join(const struct state *state, int i)
{
    struct source *source = state->source;
    const char *where = state->where_type.text;
    enum type mask = signed_type(value_size(folded_type(state->step, i)));
    source_line(source, "    const %s wins%d = convert_%s(BEATS(b.fold%d, %c, a.fold%d)) |", where,
                i, where, i, state->step->accumulators[i].fold == FOLD_ARGMIN ? '<' : '>', i);
    source_line(source, "        (convert_%s(TIES(b.fold%d, a.fold%d)) & (b.where%d < a.where%d));",
                where, i, i, i, i);
    source_line(source, "    a.fold%d = convert_%s(wins%d) ? b.fold%d : a.fold%d;", i,
                value_type(mask, state->width).text, i, i, i);
    source_line(source, "    a.where%d = wins%d ? b.where%d : a.where%d;", i, i, i, i);
}

static void write_join(const struct state *state)
{
    const char *prefix = state->prefix;
    source_line(state->source, "\nINLINE %s_state %s_state_join(%s_state a, %s_state b)\n{", prefix,
                prefix, prefix, prefix);
    for (int i = 0; i < state->step->n_accumulators; i++) {
        const struct accumulator *accumulator = &state->step->accumulators[i];
        if (keeps_position(accumulator)) {
            write_positioned_join(state, i);
            continue;
        }
        enum type type = folded_type(state->step, i);
        const struct value pair[] = {value_named(type, state->width, "a.fold%d", i),
                                     value_named(type, state->width, "b.fold%d", i)};
        operation_write(state->source, value_named(type, state->width, "joined%d", i),
                        fold_operation(accumulator->fold), pair);
        source_line(state->source, "    a.fold%d = joined%d;", i, i);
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
        enum type type = folded_type(state->step, i);
        if (state->step->accumulators[i].fold != FOLD_SUM || !type_is_float(type))
            continue;
        source_need(source, "rows/compensate.cl", type, state->width);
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
                    value_type(folded_type(state->step, i), 1).text, i);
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
    write_absorb(&state);
    if (width > 1)
        write_lane(&state);
}

/* Gives the body the `results` of the passes before `pass`. */
static void give_results(struct body *body, int pass, int width)
{
    const struct step *step = body->source->step;
    struct phrase where = value_type(index_type(step, &body->source->tuning), width);
    for (int i = 0; i < step->n_accumulators && step->accumulators[i].pass < pass; i++) {
        struct phrase result = phrase("results.fold%d", i);
        if (keeps_position(&step->accumulators[i]))
            result = phrase("convert_%s(results.where%d == INDEX_MAX ? (%s)-1 : results.where%d)",
                            value_type(TYPE_I64, width).text, i, where.text, i);
        body_give_result(body, i, width, result.text);
    }
}

/* Sets a field of `out`, which holds the identity, at the points that count. */
static void write_kept(struct body *body, const struct accumulator *accumulator, const char *field,
                       struct value value)
{
    if (accumulator->predicate != NO_INSTR) {
        const struct value choice[] = {body_value(body, accumulator->predicate), value,
                                       value_named(value.type, body->width, "out.%s", field)};
        value = value_named(value.type, body->width, "kept_%s", field);
        operation_write(body->source, value, OP_SELECT, choice);
    }
    source_line(body->source, "    out.%s = wanted ? %s : out.%s;", field,
                value_spread(value, body->width).text, field);
}

static void write_lifted(struct body *body, int number)
{
    struct source *source = body->source;
    const struct accumulator *accumulator = &source->step->accumulators[number];
    write_kept(body, accumulator, phrase("fold%d", number).text,
               body_value(body, accumulator->value));
    if (!keeps_position(accumulator))
        return;
    int width = body->axis < source->step->row_rank ? 1 : body->width;
    struct value position =
        value_named(index_type(source->step, &source->tuning), width, "position%d", number);
    value_set_lanes(source, position, "position_in_row(s, p)%s", width > 1 ? " + lane" : "");
    write_kept(body, accumulator, phrase("where%d", number).text, position);
}

static void write_pass(struct source *source, int pass, int width, int axis, int row_width)
{
    const char *prefix = width_name(width);
    struct body body = body_begin(source, width, axis);
    source_line(
        source,
        "INLINE %s_state %s_pass%d(const step_t *s, point p, bool wanted, %s_state results)",
        prefix, prefix, pass, width_name(row_width));
    source_line(source, "{\n    %s_state out = %s_state_nothing();", prefix, prefix);
    give_results(&body, pass, row_width);
    for (int i = 0; i < source->step->n_accumulators; i++)
        if (source->step->accumulators[i].pass == pass)
            write_lifted(&body, i);
    source_line(source, "    return out;");
    body_end(&body);
}

void state_write_lift(struct source *source, int width, int axis, int row_width)
{
    const char *prefix = width_name(width);
    for (int pass = 0; pass < state_passes(source->step); pass++)
        write_pass(source, pass, width, axis, row_width);
    source_line(source,
                "\nINLINE %s_state %s_state_lift(const step_t *s, point p, int pass, bool wanted,\n"
                "    %s_state results)\n{",
                prefix, prefix, width_name(row_width));
    for (int pass = 0; pass < state_passes(source->step); pass++)
        source_line(source, "    if (pass == %d)\n        return %s_pass%d(s, p, wanted, results);",
                    pass, prefix, pass);
    source_line(source, "    return %s_state_nothing();\n}", prefix);
}

void state_write_stores(struct source *source, const char *name, bool per_row, int width, int axis,
                        int results_width)
{
    struct body body = body_begin(source, width, axis);
    source_line(source, "INLINE void %s_%s(const step_t *s, point p, %s_state results)\n{",
                width_name(width), name, width_name(results_width));
    give_results(&body, state_passes(source->step), results_width);
    body_stores(&body, per_row);
    body_end(&body);
}
