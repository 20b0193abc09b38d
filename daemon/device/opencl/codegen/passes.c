/* Writes the functions that evaluate a step at one unit of a row: one for each pass, and one for
 * the stores. */
#include <stdlib.h>

#include "device/opencl/codegen/accumulators.h"
#include "device/opencl/codegen/arguments.h"
#include "device/opencl/codegen/operation.h"
#include "device/opencl/codegen/softfloat.h"

/* Gives the body the `results` of the passes before `pass`. */
static void give_results(struct body *body, int pass, int width)
{
    const struct step *step = body->source->step;
    struct snippet where = variable_type(index_type(step, &body->source->tuning), width);
    for (int i = 0; i < step->n_accumulators && step->accumulators[i].pass < pass; i++) {
        struct snippet result =
            snippet("convert_%s(results.value%d)",
                    variable_type(step->code[step->accumulators[i].value].type, width).text, i);
        if (keeps_position(&step->accumulators[i]))
            result = snippet("convert_%s(results.where%d == INDEX_MAX ? (%s)-1 : results.where%d)",
                             variable_type(TYPE_I64, width).text, i, where.text, i);
        body_give_result(body, i, width, result.text);
    }
}

/* Sets a field of `out`, which holds the identity, at the points that count. */
static void write_kept(struct body *body, const struct accumulator *accumulator, const char *field,
                       struct variable value)
{
    if (accumulator->predicate != NO_INSTR) {
        const struct variable choice[] = {body_variable(body, accumulator->predicate), value,
                                          variable_named(value.type, body->width, "out.%s", field)};
        value = variable_named(value.type, body->width, "kept_%s", field);
        operation_write(body->source, value, OP_SELECT, choice);
    }
    source_line(body->source, "    out.%s = wanted ? %s : out.%s;", field,
                variable_spread(value, body->width).text, field);
}

/* What a point gives an accumulator, in the type of its field. */
static struct variable write_term(struct body *body, int number)
{
    struct source *source = body->source;
    const struct step *step = source->step;
    int instr = step->accumulators[number].value;
    if (sums_small_terms(step, number))
        instr = step->code[instr].args[0];
    struct variable given = body_variable(body, instr);
    struct snippet text = snippet("%s", given.name);
    if (step->code[instr].kind == INSTR_LOAD && type_is_integer(given.type) &&
        type_size(given.type) == 1 && given.width >= 4 && source_has_ptx(source, 30)) {
        source_need_vector(source, "ops/widen_nvidia.cl", given.type, given.width);
        text = snippet("%s_widen(%s)", variable_type(given.type, given.width).text, given.name);
    }
    struct variable term =
        variable_named(accumulators_field_type(source, number), given.width, "term%d", number);
    if (is_softfloat(source, given.type) && keeps_position(&step->accumulators[number]))
        variable_declare_by_lane(source, term, "softfloat_rank(%s, LONG_%s)",
                                 variable_lane(given).text,
                                 step->accumulators[number].op == REDUCE_ARGMIN ? "MIN" : "MAX");
    else
        variable_declare(source, term, "convert_%s(%s)", variable_type(term.type, term.width).text,
                         text.text);
    return term;
}

static void write_lifted(struct body *body, int number)
{
    struct source *source = body->source;
    const struct accumulator *accumulator = &source->step->accumulators[number];
    write_kept(body, accumulator, snippet("value%d", number).text, write_term(body, number));
    if (!keeps_position(accumulator))
        return;
    int width = body->axis < source->step->row_rank ? 1 : body->width;
    struct variable position =
        variable_named(index_type(source->step, &source->tuning), width, "position%d", number);
    variable_declare_by_lane(source, position, "position_in_row(s, p)%s",
                             width > 1 ? " + lane" : "");
    write_kept(body, accumulator, snippet("where%d", number).text, position);
}

/* What the functions below are written for. */
struct row_functions {
    struct source *source;
    int width, axis, results_width;
    /* By instruction, whether an earlier pass has left its value in `*unit`. NULL if functions have
     * no such parameter. */
    bool *carried;
};

static const char *prefix_of(const struct row_functions *functions)
{
    return functions->carried ? "carrying" : width_name(functions->width);
}

static struct snippet last_params(const struct row_functions *functions)
{
    return snippet("%s_accumulators results%s", width_name(functions->results_width),
                   functions->carried ? ", carried *unit" : "");
}

static bool can_be_carried(const struct instr *instr)
{
    return instr->kind != INSTR_RESULT && instr->kind != INSTR_SCALAR;
}

static struct body begin_body(const struct row_functions *functions)
{
    struct body body = body_begin(functions->source, functions->width, functions->axis);
    body.last_axis_apart = functions->source->step->kind == STEP_REDUCE;
    return body;
}

static void give_known(const struct row_functions *functions, struct body *body, int pass)
{
    give_results(body, pass, functions->results_width);
    for (int i = 0; functions->carried && i < functions->source->step->n_code; i++)
        if (functions->carried[i])
            body_give(body, i, functions->width, snippet("unit->v%d", i).text);
}

/* Carries every value. The compiler drops those that nothing later uses. */
static void write_carries(const struct row_functions *functions, struct body *body)
{
    const struct step *step = functions->source->step;
    for (int i = 0; functions->carried && body->widths && i < step->n_code; i++) {
        if (functions->carried[i] || body->widths[i] != functions->width ||
            !can_be_carried(&step->code[i]))
            continue;
        source_line(functions->source, "    unit->v%d = %s;", i, body_variable(body, i).name);
        functions->carried[i] = true;
    }
}

static void write_pass(const struct row_functions *functions, int pass)
{
    struct source *source = functions->source;
    const char *prefix = width_name(functions->width);
    struct body body = begin_body(functions);
    source_line(source,
                "INLINE %s_accumulators %s_pass%d(const step_t *s, point p, bool wanted, %s)",
                prefix, prefix_of(functions), pass, last_params(functions).text);
    source_line(source, "{\n    %s_accumulators out = %s_accumulators_nothing();", prefix, prefix);
    give_known(functions, &body, pass);
    for (int i = 0; i < source->step->n_accumulators; i++)
        if (source->step->accumulators[i].pass == pass)
            write_lifted(&body, i);
    write_carries(functions, &body);
    source_line(source, "    return out;");
    body_end(&body);
}

static void write_lift(const struct row_functions *functions)
{
    struct source *source = functions->source;
    const char *prefix = width_name(functions->width);
    for (int pass = 0; pass < accumulators_passes(source->step); pass++)
        write_pass(functions, pass);
    source_line(source,
                "\nINLINE %s_accumulators %s_accumulators_lift(const step_t *s, point p, int pass, "
                "bool wanted,\n"
                "    %s)\n{",
                prefix, prefix_of(functions), last_params(functions).text);
    for (int pass = 0; pass < accumulators_passes(source->step); pass++)
        source_line(source,
                    "    if (pass == %d)\n        return %s_pass%d(s, p, wanted, results%s);", pass,
                    prefix_of(functions), pass, functions->carried ? ", unit" : "");
    source_line(source, "    return %s_accumulators_nothing();\n}", prefix);
}

static void write_stores(const struct row_functions *functions, const char *name, bool per_row)
{
    struct body body = begin_body(functions);
    source_line(functions->source, "INLINE void %s_%s(const step_t *s, point p, %s)\n{",
                prefix_of(functions), name, last_params(functions).text);
    give_known(functions, &body, accumulators_passes(functions->source->step));
    body_stores(&body, per_row);
    body_end(&body);
}

void accumulators_write_lift(struct source *source, int width, int axis, int row_width)
{
    write_lift(&(struct row_functions){source, width, axis, row_width});
}

void accumulators_write_stores(struct source *source, const char *name, bool per_row, int width,
                               int axis, int results_width)
{
    write_stores(&(struct row_functions){source, width, axis, results_width}, name, per_row);
}

void accumulators_write_carrying(struct source *source, int width)
{
    const struct step *step = source->step;
    source_line(source, "\ntypedef struct {");
    for (int i = 0; i < step->n_code; i++)
        if (can_be_carried(&step->code[i]))
            source_line(source, "    %s v%d;", variable_type(step->code[i].type, width).text, i);
    source_line(source, "    char none;\n} carried;");

    const struct row_functions functions = {source, width, step->rank - 1, 1,
                                            calloc((size_t)step->n_code, sizeof(bool))};
    source->text.failed |= !functions.carried;
    write_lift(&functions);
    write_stores(&functions, "store_point", false);
    free(functions.carried);
}
