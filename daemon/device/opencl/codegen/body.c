/* Turns instructions into statements, each at most once in a function. Instruction 7 becomes the
 * variable v7. */
#include "device/opencl/codegen/body.h"

#include <assert.h>
#include <stdlib.h>

#include "device/opencl/codegen/arguments.h"
#include "device/opencl/codegen/operation.h"
#include "device/opencl/codegen/vectors.h"

enum {
    WANTED = -1 /* in `widths`, between the two sweeps of body_variable */
};

struct body body_begin(struct source *source, int width, int axis)
{
    size_t count = (size_t)source->step->n_code + 1;
    struct body body = {source, width, axis, calloc(count, 2)};
    body.has_bits = body.widths ? body.widths + count : NULL;
    source->text.failed |= !body.widths;
    text_append(&source->text, "\n", 1);
    return body;
}

void body_end(struct body *body)
{
    source_line(body->source, "}");
    free(body->widths);
}

static struct variable instr_variable(const struct body *body, int instr, int width)
{
    return variable_named(body->source->step->code[instr].type, width, "v%d", instr);
}

static int access_width(const struct body *body, int access)
{
    return stride_class(body->source->step, access, body->axis) == STRIDE_ZERO ? 1 : body->width;
}

/* Declares the access's element number at p. Only its offset needs more bits than index_t has. */
static void write_element(const struct body *body, const char *name, int access)
{
    const struct step *step = body->source->step;
    struct text *out = &body->source->text;
    text_printf(out, "    const long %s = s->sizes->offset[%d]", name, access);
    int last = step->rank - 1, terms = 0;
    bool apart = body->last_axis_apart && stride_class(step, access, last) == STRIDE_ONE;
    for (int axis = 0; axis < step->rank - apart; axis++) {
        if (stride_class(step, access, axis) == STRIDE_ZERO)
            continue;
        text_printf(out, " + %sp.at[%d]", terms++ ? "" : "(", axis);
        if (stride_class(step, access, axis) == STRIDE_OTHER)
            text_printf(out, " * %s", argument_stride(step, access, axis).text);
    }
    text_printf(out, "%s%s;\n", terms ? ")" : "", apart ? snippet(" + p.at[%d]", last).text : "");
}

struct snippet body_address(const struct body *body, const char *name, int slot, int access)
{
    write_element(body, name, access);
    return snippet("s->slot%d + %s", slot, name);
}

/* The element number for the lane that a loop over `lane` has reached. */
static struct snippet lane_element(const struct body *body, const char *first, int access)
{
    if (access_width(body, access) == 1)
        return snippet("%s", first);
    return snippet("%s + lane * %s", first,
                   argument_stride(body->source->step, access, body->axis).text);
}

void body_need_moves(struct source *source, enum type type, int width)
{
    size_t size_bytes = type_size(type) * (size_t)width;
    bool packed = source_has_ptx(source, 35) && source->tuning.aligned_vectors && size_bytes >= 4 &&
                  size_bytes <= 16;
    source_need_vector(source, packed ? "common/memory_nvidia.cl" : "common/memory.cl", type,
                       width);
}

void body_need_shifted(struct source *source, enum type type, int width)
{
    body_need_moves(source, type, width);
    source_need_vector(source, "common/shifted.cl", type, width);
}

/* Whether the lanes lie side by side. If so, the functions that move them are brought in. */
static bool need_whole_vector(const struct body *body, int access, enum type type)
{
    struct source *source = body->source;
    if (body->width == 1 || stride_class(source->step, access, body->axis) != STRIDE_ONE)
        return false;
    body_need_moves(source, memory_type(type), body->width);
    return true;
}

/* The variable that receives the elements as they lie in memory. */
static struct variable raw_variable(struct variable result)
{
    if (result.type != TYPE_BOOL && memory_type(result.type) == result.type)
        return result;
    return variable_named(memory_type(result.type), result.width, "%s_raw", result.name);
}

static void write_from_raw(struct source *source, struct variable result)
{
    struct variable raw = raw_variable(result);
    if (result.type == TYPE_BOOL || raw.type != result.type)
        variable_declare(source, result, "%s",
                         variable_from_memory(source, result.type, result.width, raw.name).text);
}

static void write_load(const struct body *body, struct variable result, const struct instr *instr)
{
    struct source *source = body->source;
    struct variable raw = raw_variable(result);
    struct snippet at = snippet("%s_at", result.name);
    write_element(body, at.text, instr->ref);
    bool read_only = source->step->slots[instr->slot].use == SLOT_READ;
    struct snippet type = variable_type(raw.type, raw.width);
    struct snippet array = snippet("s->slot%d", instr->slot);
    if (body->shifted && source_has_ptx(source, 30)) {
        source_need_typed(source, "common/anchor_nvidia.cl", variable_type(raw.type, 1).text);
        array = snippet("%s_anchored(%s + s->sizes->offset[%d])", variable_type(raw.type, 1).text,
                        array.text, instr->ref);
        at = snippet("(%s - s->sizes->offset[%d])", at.text, instr->ref);
    }
    if (!need_whole_vector(body, instr->ref, result.type)) {
        variable_declare_by_lane(source, raw, "%s[%s]", array.text,
                                 lane_element(body, at.text, instr->ref).text);
    } else if (body->shifted) {
        body_need_shifted(source, memory_type(result.type), raw.width);
        variable_declare(source, raw, "%s_read_shifted(%s + %s, %d, %d)", type.text, array.text,
                         at.text, raw.width - 1, read_only);
    } else {
        variable_declare(source, raw, "%s_%s(s->slot%d + %s)", type.text,
                         read_only ? "read_constant" : "read", instr->slot, at.text);
    }
    write_from_raw(source, result);
}

static void write_fetch(const struct body *body, struct variable result, const struct instr *instr,
                        struct variable position)
{
    struct source *source = body->source;
    struct variable raw = raw_variable(result);
    if (raw.width > 1 && fetches_neighbours(source->step, instr, body->axis)) {
        body_need_moves(source, memory_type(result.type), raw.width);
        source_need_vector(source, "common/unaligned.cl", memory_type(result.type), raw.width);
        variable_declare(source, raw, "%s_read_unaligned(s->slot%d + %s.s0)",
                         variable_type(raw.type, raw.width).text, instr->slot, position.name);
    } else {
        variable_declare_by_lane(source, raw, "s->slot%d[%s]", instr->slot,
                                 variable_lane(position).text);
    }
    write_from_raw(source, result);
}

static void write_index(const struct body *body, struct variable result, int access)
{
    struct snippet at = snippet("%s_at", result.name);
    write_element(body, at.text, access);
    if (result.width == 1)
        variable_declare(body->source, result, "%s", at.text);
    else
        variable_declare(body->source, result, "%s + (long%d)(COUNT_TO_%d) * (long)%s", at.text,
                         result.width, result.width,
                         argument_stride(body->source->step, access, body->axis).text);
}

static void write_check(struct source *source, struct variable result, int check,
                        const struct variable *args)
{
    int width = MAX(args[1].width, args[2].width);
    if (width > 1)
        source_line(source, "    FOR_EACH (lane, %d)", width);
    source_line(source, "    %sCHECK(s, %s, %dUL << %d, %s);", width > 1 ? "    " : "",
                variable_lane(args[1]).text, check, CHECK_POSITION_BITS,
                variable_lane(args[2]).text);
    variable_declare(source, result, "%s", variable_spread(args[0], result.width).text);
}

/* Draws each block of random words once, for all of the lanes that take from it. */
static void write_random_blocks(struct source *source, struct variable result, enum op op,
                                const struct variable *args)
{
    int per_block = RANDOM_BLOCK_BYTES / (int)type_size(result.type);
    struct variable bits =
        variable_named(unsigned_type(type_size(result.type)), result.width, "%s_bits", result.name);
    struct snippet block = variable_type(bits.type, per_block);
    source_need(source, "ops/random.cl");
    source_line(source, "    %s %s;", variable_type(bits.type, bits.width).text, bits.name);
    source_line(source, "    FOR_EACH (lane, %d)", bits.width / per_block);
    source_line(source, "        LANE(%s, %s, lane) = %s_random_bits(%s.s0 / %d + lane, %s);",
                block.text, bits.name, block.text, args[0].name, per_block, args[1].name);
    if (op == OP_RANDOM_BITS) {
        variable_declare(source, result, "%s", bits.name);
        return;
    }
    variable_declare(source, result, "%s",
                     operation_normals(source, result.type, result.width, bits.name).text);
}

static void write_statements(const struct body *body, struct variable result,
                             const struct instr *instr, const struct variable *args)
{
    struct source *source = body->source;
    switch (instr->kind) {
    case INSTR_SCALAR:
        variable_declare(source, result, "%s", argument_scalar(source->step, instr->ref).text);
        break;
    case INSTR_INDEX:
        write_index(body, result, instr->ref);
        break;
    case INSTR_LOAD:
        write_load(body, result, instr);
        break;
    case INSTR_FETCH:
        write_fetch(body, result, instr, args[0]);
        break;
    case INSTR_OP:
        if (random_block_access(source->step, instr, body->axis, body->width) >= 0 &&
            args[0].width > 1 && args[1].width == 1 && !body->shifted)
            write_random_blocks(source, result, instr->op, args);
        else
            operation_write(source, result, instr->op, args);
        break;
    case INSTR_CHECK:
        write_check(source, result, instr->ref, args);
        break;
    case INSTR_RESULT:
        assert(!"a result is given before it is used");
    }
}

static void write_instr(struct body *body, int number)
{
    const struct instr *instr = &body->source->step->code[number];
    bool has_access = instr->kind == INSTR_LOAD || instr->kind == INSTR_INDEX;
    int width = has_access ? access_width(body, instr->ref) : 1;
    struct variable args[3] = {0};
    for (int i = 0; i < instr_arity(instr); i++) {
        args[i] = instr_variable(body, instr->args[i], body->widths[instr->args[i]]);
        width = MAX(width, args[i].width);
    }
    write_statements(body, instr_variable(body, number, width), instr, args);
    body->widths[number] = (int8_t)width;
    body->has_bits[number] = instr->kind == INSTR_LOAD || instr->kind == INSTR_FETCH ||
                             (instr->kind == INSTR_OP && operation_rounds(instr->op));
}

struct variable body_variable(struct body *body, int instr)
{
    const struct instr *code = body->source->step->code;
    int8_t *widths = body->widths;
    if (!widths)
        return instr_variable(body, instr, body->width);
    if (widths[instr] == 0)
        widths[instr] = WANTED;
    for (int i = instr; i >= 0; i--)
        for (int k = 0; widths[i] == WANTED && k < instr_arity(&code[i]); k++)
            if (widths[code[i].args[k]] == 0)
                widths[code[i].args[k]] = WANTED;
    for (int i = 0; i <= instr; i++)
        if (widths[i] == WANTED)
            write_instr(body, i);
    return instr_variable(body, instr, widths[instr]);
}

void body_give(struct body *body, int instr, int width, const char *expression)
{
    variable_declare(body->source, instr_variable(body, instr, width), "%s", expression);
    if (body->widths)
        body->widths[instr] = (int8_t)width;
}

struct variable body_bits(struct body *body, int instr)
{
    struct variable value = body_variable(body, instr);
    if (memory_type(value.type) == value.type)
        return value;
    struct variable bits = raw_variable(value);
    if (body->widths && !body->has_bits[instr]) {
        variable_declare(body->source, bits, "%s",
                         variable_to_memory(body->source, value, value.width).text);
        body->has_bits[instr] = true;
    }
    return bits;
}

void body_give_bits(struct body *body, int instr, int width, const char *expression)
{
    struct variable value = instr_variable(body, instr, width);
    if (memory_type(value.type) == value.type || !body->widths) {
        body_give(body, instr, width, expression);
        return;
    }
    variable_declare(body->source, raw_variable(value), "%s", expression);
    write_from_raw(body->source, value);
    body->widths[instr] = (int8_t)width;
    body->has_bits[instr] = true;
}

void body_give_loaded(struct body *body, int instr, int width, const char *expression)
{
    if (body->source->step->code[instr].type == TYPE_BOOL)
        body_give(body, instr, width,
                  variable_from_memory(body->source, TYPE_BOOL, width, expression).text);
    else
        body_give_bits(body, instr, width, expression);
}

void body_give_result(struct body *body, int accumulator, int width, const char *expression)
{
    const struct step *step = body->source->step;
    for (int i = 0; i < step->n_code; i++)
        if (step->code[i].kind == INSTR_RESULT && step->code[i].ref == accumulator)
            body_give(body, i, width, expression);
}

static void write_store(struct body *body, int number)
{
    struct source *source = body->source;
    const struct store *store = &source->step->stores[number];
    struct variable value = body_bits(body, store->value);
    struct variable raw = variable_named(value.type, body->width, "out%d", number);
    struct snippet at = snippet("%s_at", raw.name);
    variable_declare(source, raw, "%s", variable_spread(value, raw.width).text);
    write_element(body, at.text, store->access);
    if (need_whole_vector(body, store->access, value.type)) {
        source_line(source, "    %s_write(s->slot%d + %s, %s);",
                    variable_type(raw.type, raw.width).text, store->slot, at.text, raw.name);
        return;
    }
    if (raw.width > 1)
        text_printf(&source->text, "    FOR_EACH (lane, %d)\n    ", raw.width);
    source_line(source, "    s->slot%d[%s] = %s;", store->slot,
                lane_element(body, at.text, store->access).text, variable_lane(raw).text);
}

void body_stores(struct body *body, bool per_row)
{
    const struct step *step = body->source->step;
    bool all = step->kind == STEP_MAP; /* whose rows are single points */
    /* Every load comes before the first store, which may be to a slot that is also read. */
    for (int i = 0; i < step->n_stores; i++)
        if (all || step->stores[i].per_row == per_row)
            body_variable(body, step->stores[i].value);
    for (int i = 0; i < step->n_stores; i++)
        if (all || step->stores[i].per_row == per_row)
            write_store(body, i);
}

void body_write_function(struct source *source, const char *name, int instr, int width, int axis,
                         bool as_memory)
{
    enum type type = source->step->code[instr].type;
    struct body body = body_begin(source, width, axis);
    source_line(source, "INLINE %s %s(const step_t *s, point p)\n{",
                variable_type(as_memory ? memory_type(type) : type, width).text, name);
    struct variable value = as_memory ? body_bits(&body, instr) : body_variable(&body, instr);
    source_line(source, "    return %s;", variable_spread(value, width).text);
    body_end(&body);
}
