/* Writes the functions that join a step's accumulators. Each join is commutative to the bit. */
#include "device/opencl/codegen/accumulators.h"

#include <inttypes.h>

#include "device/opencl/codegen/arguments.h"
#include "device/opencl/codegen/operation.h"
#include "device/opencl/codegen/softfloat.h"
#include "ops/scalar.h"

static enum type reduced_type(const struct step *step, int number)
{
    return step->code[step->accumulators[number].value].type;
}

static enum type in_register(enum type type)
{
    return variable_size(type) < sizeof(int32_t) ? TYPE_I32 : type;
}

/* An argmin or argmax of softfloats compares their ranks. */
static enum type term_type(const struct source *source, int number)
{
    enum type type = reduced_type(source->step, number);
    bool ranks = is_softfloat(source, type) && keeps_position(&source->step->accumulators[number]);
    return ranks ? TYPE_I64 : type;
}

enum type accumulators_field_type(const struct source *source, int number)
{
    enum type type = term_type(source, number);
    return source->tuning.group_size > 1 ? in_register(type) : type;
}

size_t accumulators_size(const struct step *step, enum type index, int width)
{
    size_t fields = 0;
    size_t widest = 1;
    for (int i = 0; i < step->n_accumulators; i++) {
        bool positioned = keeps_position(&step->accumulators[i]);
        fields += 1 + positioned;
        widest = MAX(widest, variable_size(in_register(reduced_type(step, i))));
        widest = MAX(widest, positioned ? type_size(index) : 0);
    }
    return MAX(fields, 1) * widest * (size_t)width;
}

/* The plan may skip a pass's number, which then is a walk that does nothing. */
int accumulators_passes(const struct step *step)
{
    return step->n_accumulators ? step->accumulators[step->n_accumulators - 1].pass + 1 : 0;
}

enum op reduce_operation(enum reduce_op op)
{
    static const enum op ops[] = {[REDUCE_SUM] = OP_ADD,
                                  [REDUCE_PROD] = OP_MUL,
                                  [REDUCE_MIN] = OP_MIN,
                                  [REDUCE_MAX] = OP_MAX};
    return ops[op];
}

struct snippet reduce_identity(const struct source *source, enum reduce_op op, enum type type)
{
    static const char *const softfloats[] = {[REDUCE_SUM] = "0UL",
                                             [REDUCE_PROD] = "SOFT_ONE",
                                             [REDUCE_MIN] = "SOFT_INFINITY",
                                             [REDUCE_MAX] = "(SOFT_SIGN | SOFT_INFINITY)"};
    if (is_softfloat(source, type))
        return snippet("%s", softfloats[op]);
    struct snippet name = variable_type(type, 1);
    if (op == REDUCE_SUM || op == REDUCE_PROD)
        return snippet("(%s)%d", name.text, op == REDUCE_PROD);
    bool highest = op == REDUCE_MIN || op == REDUCE_ARGMIN;
    if (type_is_float(type))
        return snippet("(%s)%sINFINITY", name.text, highest ? "" : "-");
    union scalar end = highest ? scalar_highest(type) : scalar_lowest(type);
    return snippet("(%s)0x%" PRIx64 "UL", name.text, scalar_to_bits(type, end));
}

/* What the functions below are written for. */
struct accumulators_writer {
    struct source *source;
    const struct step *step;
    int width;
    const char *prefix;
    enum type index;
    struct snippet where_type;
};

static struct accumulators_writer writer_of(struct source *source, int width)
{
    enum type index = index_type(source->step, &source->tuning);
    return (struct accumulators_writer){
        source, source->step, width, width_name(width), index, variable_type(index, width)};
}

static void write_type(const struct accumulators_writer *writer)
{
    const struct step *step = writer->step;
    source_line(writer->source, "\ntypedef struct {");
    for (int i = 0; i < step->n_accumulators; i++) {
        source_line(writer->source, "    %s value%d;",
                    variable_type(accumulators_field_type(writer->source, i), writer->width).text,
                    i);
        if (keeps_position(&step->accumulators[i]))
            source_line(writer->source, "    %s where%d;", writer->where_type.text, i);
    }
    source_line(writer->source, "%s} %s_accumulators;",
                step->n_accumulators ? "" : "    char none;\n", writer->prefix);
}

static void write_nothing(const struct accumulators_writer *writer)
{
    const struct step *step = writer->step;
    const char *prefix = writer->prefix;
    source_line(
        writer->source,
        "\nINLINE %s_accumulators %s_accumulators_nothing(void)\n{\n    %s_accumulators out;",
        prefix, prefix, prefix);
    for (int i = 0; i < step->n_accumulators; i++) {
        source_line(
            writer->source, "    out.value%d = %s;", i,
            reduce_identity(writer->source, step->accumulators[i].op, term_type(writer->source, i))
                .text);
        if (keeps_position(&step->accumulators[i]))
            source_line(writer->source, "    out.where%d = INDEX_MAX;", i);
    }
    source_line(writer->source, "    return out;\n}");
}

static void write_positioned_join(const struct accumulators_writer *writer, int i)
{
    struct source *source = writer->source;
    const char *where = writer->where_type.text;
    enum type mask = signed_type(variable_size(accumulators_field_type(writer->source, i)));
    source_line(source, "    const %s wins%d = convert_%s(BEATS(b.value%d, %c, a.value%d)) |",
                where, i, where, i, writer->step->accumulators[i].op == REDUCE_ARGMIN ? '<' : '>',
                i);
    source_line(source,
                "        (convert_%s(TIES(b.value%d, a.value%d)) & (b.where%d < a.where%d));",
                where, i, i, i, i);
    source_line(source, "    a.value%d = convert_%s(wins%d) ? b.value%d : a.value%d;", i,
                variable_type(mask, writer->width).text, i, i, i);
    source_line(source, "    a.where%d = wins%d ? b.where%d : a.where%d;", i, i, i, i);
}

static void write_plain_join(const struct accumulators_writer *writer, int i)
{
    enum type type = accumulators_field_type(writer->source, i);
    const struct variable pair[] = {variable_named(type, writer->width, "a.value%d", i),
                                    variable_named(type, writer->width, "b.value%d", i)};
    operation_write(writer->source, variable_named(type, writer->width, "joined%d", i),
                    reduce_operation(writer->step->accumulators[i].op), pair);
    source_line(writer->source, "    a.value%d = joined%d;", i, i);
}

static void begin_pairing(const struct accumulators_writer *writer, const char *name,
                          const char *more_params)
{
    const char *prefix = writer->prefix;
    source_line(
        writer->source,
        "\nINLINE %s_accumulators %s_accumulators_%s(%s_accumulators a, %s_accumulators b%s)\n{",
        prefix, prefix, name, prefix, prefix, more_params);
}

static void write_join(const struct accumulators_writer *writer)
{
    begin_pairing(writer, "join", "");
    for (int i = 0; i < writer->step->n_accumulators; i++)
        if (keeps_position(&writer->step->accumulators[i]))
            write_positioned_join(writer, i);
        else
            write_plain_join(writer, i);
    source_line(writer->source, "    return a;\n}");
}

/* b is the later, so it loses every tie: except to a left-out point, which has no position. */
static void write_positioned_append(const struct accumulators_writer *writer, int i)
{
    struct source *source = writer->source;
    const struct accumulator *accumulator = &writer->step->accumulators[i];
    struct variable a =
        variable_named(accumulators_field_type(writer->source, i), writer->width, "a.value%d", i);
    struct variable b = variable_named(a.type, writer->width, "b.value%d", i);
    struct variable a_at = variable_named(writer->index, writer->width, "a.where%d", i);
    struct variable b_at = variable_named(writer->index, writer->width, "b.where%d", i);
    source_line(source, "    FOR_EACH (lane, %d) {", writer->width);
    source_line(source, "        bool wins = BEATS(%s, %c, %s);", variable_lane(b).text,
                accumulator->op == REDUCE_ARGMIN ? '<' : '>', variable_lane(a).text);
    if (accumulator->predicate != NO_INSTR)
        source_line(source, "        wins |= %s == INDEX_MAX;", variable_lane(a_at).text);
    source_line(source, "        %s = wins ? %s : %s;", variable_lane(a).text,
                variable_lane(b).text, variable_lane(a).text);
    source_line(source, "        %s = wins ? %s : %s;\n    }", variable_lane(a_at).text,
                variable_lane(b_at).text, variable_lane(a_at).text);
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

static void write_append(const struct accumulators_writer *writer)
{
    const struct step *step = writer->step;
    struct snippet small = variable_type(TYPE_I32, writer->width);
    begin_pairing(writer, "append", "");
    for (int i = 0; i < step->n_accumulators; i++) {
        if (keeps_position(&step->accumulators[i]))
            write_positioned_append(writer, i);
        else if (sums_small_terms(step, i))
            source_line(
                writer->source,
                "    a.value%d = convert_%s(convert_%s(a.value%d) + convert_%s(b.value%d));", i,
                variable_type(accumulators_field_type(writer->source, i), writer->width).text,
                small.text, i, small.text, i);
        else
            write_plain_join(writer, i);
    }
    source_line(writer->source, "    return a;\n}");
}

static void write_keep(const struct accumulators_writer *writer)
{
    begin_pairing(writer, "keep", ", int pass");
    for (int i = 0; i < writer->step->n_accumulators; i++) {
        const struct accumulator *accumulator = &writer->step->accumulators[i];
        source_line(writer->source, "    if (pass == %d)\n        a.value%d = b.value%d%s;",
                    accumulator->pass, i, i,
                    keeps_position(accumulator) ? snippet(", a.where%d = b.where%d", i, i).text
                                                : "");
    }
    source_line(writer->source, "    return a;\n}");
}

static void write_compensated_sum(const struct accumulators_writer *writer, int i, enum type type)
{
    struct source *source = writer->source;
    if (is_softfloat(source, type)) {
        source_line(
            source,
            "    FOR_EACH (lane, %d)\n"
            "        LANE(ulong, out.value%d, lane) = softfloat_add_compensated(\n"
            "            LANE(ulong, total.value%d, lane), LANE(ulong, more.value%d, lane),\n"
            "            &LANE(ulong, lost->value%d, lane));",
            writer->width, i, i, i, i);
        return;
    }
    source_need_vector(source, "ops/compensate.cl", type, writer->width);
    source_line(
        source,
        "    out.value%d = %s_add_compensated(total.value%d, more.value%d, &lost->value%d);", i,
        variable_type(type, writer->width).text, i, i, i);
}

static void write_absorb(const struct accumulators_writer *writer)
{
    struct source *source = writer->source;
    const char *prefix = writer->prefix;
    source_line(source,
                "\nINLINE %s_accumulators %s_accumulators_absorb(%s_accumulators total, "
                "%s_accumulators more, %s_accumulators *lost)",
                prefix, prefix, prefix, prefix, prefix);
    source_line(source, "{\n    %s_accumulators out = %s_accumulators_join(total, more);", prefix,
                prefix);
    for (int i = 0; i < writer->step->n_accumulators; i++) {
        enum type type = accumulators_field_type(writer->source, i);
        if (writer->step->accumulators[i].op == REDUCE_SUM && type_is_float(type))
            write_compensated_sum(writer, i, type);
    }
    source_line(source, "    return out;\n}");
}

static void write_lane(const struct accumulators_writer *writer)
{
    struct source *source = writer->source;
    source_line(source, "\nINLINE scalar_accumulators vector_accumulators_lane(vector_accumulators "
                        "all, int lane)\n{\n"
                        "    scalar_accumulators out;");
    for (int i = 0; i < writer->step->n_accumulators; i++) {
        source_line(source, "    out.value%d = LANE(%s, all.value%d, lane);", i,
                    variable_type(accumulators_field_type(writer->source, i), 1).text, i);
        if (keeps_position(&writer->step->accumulators[i]))
            source_line(source, "    out.where%d = LANE(index_t, all.where%d, lane);", i, i);
    }
    source_line(source, "    return out;\n}");
}

void accumulators_write(struct source *source, int width)
{
    const struct accumulators_writer writer = writer_of(source, width);
    write_type(&writer);
    write_nothing(&writer);
    write_join(&writer);
    write_append(&writer);
    write_keep(&writer);
    write_absorb(&writer);
    if (width > 1)
        write_lane(&writer);
}
