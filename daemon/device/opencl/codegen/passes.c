/* Writes the functions that evaluate a step at one unit of a row: for each pass, and for its
 * stores.
 */
#include <stdlib.h>

#include "device/opencl/codegen/arguments.h"
#include "device/opencl/codegen/operation.h"
#include "device/opencl/codegen/accumulators.h"

/* Gives the body the `results` of the passes before `pass`. */
static void give_results(struct body *body, int pass, int width)
{
    const struct step *step = body->source->step;
    struct phrase where = value_type(index_type(step, &body->source->tuning), width);
    for (int i = 0; i < step->n_accumulators && step->accumulators[i].pass < pass; i++) {
        struct phrase result =
            phrase("convert_%s(results.fold%d)",
                   value_type(step->code[step->accumulators[i].value].type, width).text, i);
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

/* What a point gives an accumulator, in the type of its field. */
static struct value write_term(struct body *body, int number)
{
    struct source *source = body->source;
    const struct step *step = source->step;
    int instr = step->accumulators[number].value;
    if (sums_small_terms(step, number))
        instr = step->code[instr].args[0];
    struct value given = body_value(body, instr);
    struct phrase text = phrase("%s", given.name);
    if (step->code[instr].kind == INSTR_LOAD && type_is_integer(given.type) &&
        type_size(given.type) == 1 && given.width >= 4 && source_has_ptx(source, 30)) {
        source_need(source, "ops/widen_nvidia.cl", given.type, given.width);
        text = phrase("%s_widen(%s)", value_type(given.type, given.width).text, given.name);
    }
    struct value term =
        value_named(state_field_type(source, number), given.width, "term%d", number);
    value_set(source, term, "convert_%s(%s)", value_type(term.type, term.width).text, text.text);
    return term;
}

static void write_lifted(struct body *body, int number)
{
    struct source *source = body->source;
    const struct accumulator *accumulator = &source->step->accumulators[number];
    write_kept(body, accumulator, phrase("fold%d", number).text, write_term(body, number));
    if (!keeps_position(accumulator))
        return;
    int width = body->axis < source->step->row_rank ? 1 : body->width;
    struct value position =
        value_named(index_type(source->step, &source->tuning), width, "position%d", number);
    value_set_lanes(source, position, "position_in_row(s, p)%s", width > 1 ? " + lane" : "");
    write_kept(body, accumulator, phrase("where%d", number).text, position);
}

/* What the functions below are written for. */
struct walk {
    struct source *source;
    int width, axis, results_width;
    /* By instruction, whether an earlier pass has left its value in `*unit`. NULL if functions have
     * no such parameter. */
    bool *carried;
};

static const char *prefix_of(const struct walk *walk)
{
    return walk->carried ? "carrying" : width_name(walk->width);
}

static struct phrase last_params(const struct walk *walk)
{
    return phrase("%s_state results%s", width_name(walk->results_width),
                  walk->carried ? ", carried *unit" : "");
}

static bool can_be_carried(const struct instr *instr)
{
    return instr->kind != INSTR_RESULT && instr->kind != INSTR_SCALAR;
}

static struct body begin_body(const struct walk *walk)
{
    struct body body = body_begin(walk->source, walk->width, walk->axis);
    body.last_axis_apart = walk->source->step->kind == STEP_REDUCE;
    return body;
}

static void give_known(const struct walk *walk, struct body *body, int pass)
{
    give_results(body, pass, walk->results_width);
    for (int i = 0; walk->carried && i < walk->source->step->n_code; i++)
        if (walk->carried[i])
            body_give(body, i, walk->width, phrase("unit->v%d", i).text);
}

/* Carries every value. The compiler drops those that nothing later uses. */
static void write_carries(const struct walk *walk, struct body *body)
{
    const struct step *step = walk->source->step;
    for (int i = 0; walk->carried && body->widths && i < step->n_code; i++) {
        if (walk->carried[i] || body->widths[i] != walk->width || !can_be_carried(&step->code[i]))
            continue;
        source_line(walk->source, "    unit->v%d = %s;", i, body_value(body, i).name);
        walk->carried[i] = true;
    }
}

static void write_pass(const struct walk *walk, int pass)
{
    struct source *source = walk->source;
    const char *state = width_name(walk->width);
    struct body body = begin_body(walk);
    source_line(source, "INLINE %s_state %s_pass%d(const step_t *s, point p, bool wanted, %s)",
                state, prefix_of(walk), pass, last_params(walk).text);
    source_line(source, "{\n    %s_state out = %s_state_nothing();", state, state);
    give_known(walk, &body, pass);
    for (int i = 0; i < source->step->n_accumulators; i++)
        if (source->step->accumulators[i].pass == pass)
            write_lifted(&body, i);
    write_carries(walk, &body);
    source_line(source, "    return out;");
    body_end(&body);
}

static void write_lift(const struct walk *walk)
{
    struct source *source = walk->source;
    const char *state = width_name(walk->width);
    for (int pass = 0; pass < state_passes(source->step); pass++)
        write_pass(walk, pass);
    source_line(source,
                "\nINLINE %s_state %s_state_lift(const step_t *s, point p, int pass, bool wanted,\n"
                "    %s)\n{",
                state, prefix_of(walk), last_params(walk).text);
    for (int pass = 0; pass < state_passes(source->step); pass++)
        source_line(source,
                    "    if (pass == %d)\n        return %s_pass%d(s, p, wanted, results%s);", pass,
                    prefix_of(walk), pass, walk->carried ? ", unit" : "");
    source_line(source, "    return %s_state_nothing();\n}", state);
}

static void write_stores(const struct walk *walk, const char *name, bool per_row)
{
    struct body body = begin_body(walk);
    source_line(walk->source, "INLINE void %s_%s(const step_t *s, point p, %s)\n{", prefix_of(walk),
                name, last_params(walk).text);
    give_known(walk, &body, state_passes(walk->source->step));
    body_stores(&body, per_row);
    body_end(&body);
}

void state_write_lift(struct source *source, int width, int axis, int row_width)
{
    write_lift(&(struct walk){source, width, axis, row_width});
}

void state_write_stores(struct source *source, const char *name, bool per_row, int width, int axis,
                        int results_width)
{
    write_stores(&(struct walk){source, width, axis, results_width}, name, per_row);
}

void state_write_carrying(struct source *source, int width)
{
    const struct step *step = source->step;
    source_line(source, "\ntypedef struct {");
    for (int i = 0; i < step->n_code; i++)
        if (can_be_carried(&step->code[i]))
            source_line(source, "    %s v%d;", value_type(step->code[i].type, width).text, i);
    source_line(source, "    char none;\n} carried;");

    const struct walk walk = {source, width, step->rank - 1, 1,
                              calloc((size_t)step->n_code, sizeof(bool))};
    source->text.failed |= !walk.carried;
    write_lift(&walk);
    write_stores(&walk, "store_point", false);
    free(walk.carried);
}
