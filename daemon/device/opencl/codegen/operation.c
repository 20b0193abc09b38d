/* The OpenCL form of each element-wise operation, as one table row. ops/op.c is the reference. */
#include "device/opencl/codegen/operation.h"

#include <string.h>

#include "device/opencl/codegen/softfloat.h"

enum manner {
    PLAIN,    /* valid for single values and for vectors */
    WRAPS,    /* the same, done in an unsigned type, where overflow is defined */
    COMPARES, /* the same, giving OpenCL's truth value: 1, or -1 in a vector's lane */
    BY_LANE,  /* valid for single values only */
    IN_WORDS, /* valid for bytes, taken four at a time as uint */
};

/* In `text`, $0 to $2 are the operands and $T is their type. $I is the signed integer type of that
 * shape, $B its bits, and $A reduces a comparison to "in all lanes". `file` defines functions for
 * $C, the type in which C computes: the operands', but at least 32 bits wide. */
struct form {
    const char *text;
    enum manner manner;
    const char *file;
    /* For BY_LANE on a CPU: a PLAIN text that serves when the condition holds in every lane. */
    const char *shortcut, *shortcut_if;
};

/* With equal operands the bits are merged, which picks between the zeros; with a NaN they stay a
 * NaN. */
#define FLOAT_MIN "$0 < $1 ? $0 : $1 < $0 ? $1 : as_$T(as_$I($0) | as_$I($1))"
#define FLOAT_MAX "$0 > $1 ? $0 : $1 > $0 ? $1 : -as_$T(as_$I(-$0) | as_$I(-$1))"
#define FLOAT_SIGN "$0 > ($T)0 ? ($T)1 : $0 < ($T)0 ? ($T)-1 : $0 == ($T)0 ? ($T)0 : $0"
/* A CPU's library may round these otherwise for a single value than for a vector's lane. A result
 * must not depend on where its element lies, or on the tier, so a single value goes in a vector. */
#define IN_A_VECTOR(name) name "(($T4)($0)).s0"
#define ALWAYS_IN_VECTORS(name) {name "($0)"}, .lone = IN_A_VECTOR(name)
/* PoCL 3.1 gets every lane of these wrong when one lane is large, so large angles stay single. */
#define SMALL_ANGLE "fabs($0) < ($T)0x1p20f"
#define TRIGONOMETRIC(name)                                                      \
    {name "($0)", BY_LANE, .shortcut = name "($0)", .shortcut_if = SMALL_ANGLE}, \
        .lone = SMALL_ANGLE " ? " IN_A_VECTOR(name) " : " name "($0)"
#define POW "$1 == ($T)2 ? $0 * $0 : pow($0, $1)"
/* The low 7 bits of each byte cannot carry into the next, and the top one is worked out apart. */
#define BYTES_ADD "(($0 & 0x7f7f7f7fU) + ($1 & 0x7f7f7f7fU)) ^ (($0 ^ $1) & 0x80808080U)"
#define BYTES_SUB "(($0 | 0x80808080U) - ($1 & 0x7f7f7f7fU)) ^ (($0 ^ ~$1) & 0x80808080U)"
#define ALL_TYPES(text, manner) .floats = {text, manner}, .integers = {text, manner}

static const struct operation_row {
    struct form floats, integers;
    struct form unsigneds, bools; /* where they differ from `integers` */
    struct form doubles;          /* where it differs from `floats` */
    struct form ampere;           /* for floats narrower than f64, from compute capability 8.0 */
    const char *lone;             /* for a single float on a CPU */
    const char *bytes;            /* IN_WORDS, for a GPU, which would unpack each lane */
    bool exact;                   /* an f16 or bf16 result needs no rounding */
} rows[OP_COUNT] = {
    [OP_ADD] = {{"$0 + $1"}, {"$0 + $1", WRAPS}, .bytes = BYTES_ADD},
    [OP_SUB] = {{"$0 - $1"}, {"$0 - $1", WRAPS}, .bytes = BYTES_SUB},
    [OP_MUL] = {{"$0 * $1"}, {"$0 * $1", WRAPS}},
    [OP_FLOOR_DIV] = {{"$C_floor_div($0, $1)", BY_LANE, "ops/float_divide.cl"},
                      {"$C_floor_div($0, $1)", BY_LANE, "ops/signed_divide.cl"},
                      {"$1 ? $0 / $1 : 0", BY_LANE}},
    [OP_MOD] = {{"$C_mod($0, $1)", BY_LANE, "ops/float_divide.cl"},
                {"$C_mod($0, $1)", BY_LANE, "ops/signed_divide.cl"},
                {"$1 ? $0 % $1 : 0", BY_LANE}},
    /* PoCL 3.1's pow is wrong on vectors of doubles. */
    [OP_POW] = {{"$A($1 == ($T)2) ? $0 * $0 : (" POW ")"},
                {"$C_pow($0, $1)", BY_LANE, "ops/integer_pow.cl"},
                .lone = "$1 == ($T)2 ? $0 * $0 : pow(($T4)($0), ($T4)($1)).s0",
                .doubles = {POW, BY_LANE, .shortcut = "$0 * $0", .shortcut_if = "$1 == ($T)2"}},
    [OP_NEG] = {{"-$0"}, {"-$0", WRAPS}, .exact = true},
    [OP_ABS] = {{"fabs($0)"}, {"max(($C)$0, ($C)-(u$C)$0)", BY_LANE}, {"$0"}, .exact = true},
    [OP_SIGN] = {{FLOAT_SIGN}, {"clamp($0, ($T)-1, ($T)1)"}, {"min($0, ($T)1)"}, .exact = true},
    [OP_MIN] = {{FLOAT_MIN},
                {"min($0, $1)"},
                .ampere = {"$C_min($0, $1)", BY_LANE, "ops/min_max_nvidia.cl"},
                .exact = true},
    [OP_MAX] = {{FLOAT_MAX},
                {"max($0, $1)"},
                .ampere = {"$C_max($0, $1)", BY_LANE, "ops/min_max_nvidia.cl"},
                .exact = true},
    [OP_AND] = {.integers = {"$0 & $1"}, .bytes = "$0 & $1"},
    [OP_OR] = {.integers = {"$0 | $1"}, .bytes = "$0 | $1"},
    [OP_XOR] = {.integers = {"$0 ^ $1"}, .bytes = "$0 ^ $1"},
    [OP_NOT] = {.integers = {"~$0"}, .bools = {"$0 ^ ($T)1"}},
    [OP_SHL] = {.integers = {"$1 < ($T)$B ? $0 << $1 : ($T)0", WRAPS}},
    [OP_SHR] = {.integers = {"$0 >> ($1 < ($T)0 || $1 >= ($T)$B ? ($T)($B - 1) : $1)"},
                .unsigneds = {"$1 < ($T)$B ? $0 >> $1 : ($T)0"}},
    [OP_QUOTIENT] = {.integers = {"$0 / max($1, ($T)1)", WRAPS}},
    [OP_REMAINDER] = {.integers = {"$0 % max($1, ($T)1)", WRAPS}},
    [OP_MUL_HIGH] = {.integers = {"mul_hi($0, $1)"}},
    [OP_DIV] = {{"$0 / $1"}},
    [OP_SQRT] = {{"sqrt($0)"}},
    [OP_FLOOR] = {{"floor($0)"}, .exact = true},
    [OP_CEIL] = {{"ceil($0)"}, .exact = true},
    [OP_TRUNC] = {{"trunc($0)"}, .exact = true},
    [OP_ROUND] = {{"rint($0)"}, .exact = true},
    [OP_FMA] = {{"fma($0, $1, $2)"}},
    [OP_EXP] = {ALWAYS_IN_VECTORS("exp")},
    [OP_EXP2] = {ALWAYS_IN_VECTORS("exp2")},
    [OP_LOG] = {ALWAYS_IN_VECTORS("log")},
    [OP_LOG2] = {ALWAYS_IN_VECTORS("log2")},
    [OP_LOG10] = {ALWAYS_IN_VECTORS("log10")},
    [OP_LOG1P] = {ALWAYS_IN_VECTORS("log1p")},
    [OP_SIN] = {TRIGONOMETRIC("sin")},
    [OP_COS] = {TRIGONOMETRIC("cos")},
    [OP_TAN] = {TRIGONOMETRIC("tan")},
    [OP_TANH] = {ALWAYS_IN_VECTORS("tanh")},
    [OP_ERF] = {ALWAYS_IN_VECTORS("erf")},
    [OP_EQ] = {ALL_TYPES("$0 == $1", COMPARES)},
    [OP_NE] = {ALL_TYPES("$0 != $1", COMPARES)},
    [OP_LT] = {ALL_TYPES("$0 < $1", COMPARES)},
    [OP_LE] = {ALL_TYPES("$0 <= $1", COMPARES)},
    [OP_SELECT] = {ALL_TYPES("convert_$I($0) != ($I)0 ? $1 : $2", PLAIN),
                   .bytes = "bitselect($2, $1, $0 * 0xffU)", .exact = true},
};

struct use {
    struct source *source;
    struct form form;
    struct variable result;
    const struct variable *args;
    enum type type; /* of the last operand */
};

static enum type promoted(enum type type)
{
    if (type_is_float(type) || type_size(type) >= 4)
        return type;
    return type_is_signed(type) ? TYPE_I32 : TYPE_U32;
}

/* The type and width in which the form's text is evaluated. */
static enum type working_type(const struct use *use)
{
    if (use->form.manner != WRAPS)
        return use->type;
    return unsigned_type(type_size(use->result.width > 1 ? use->type : promoted(use->type)));
}

static int working_width(const struct use *use)
{
    return use->form.manner == BY_LANE ? 1 : use->result.width;
}

/* What precedes a bracketed integer expression to give it another signedness. */
static struct snippet retyping(enum type type, int width)
{
    return snippet(width > 1 ? "as_%s" : "(%s)", variable_type(type, width).text);
}

static struct snippet expand_operand(const struct use *use, struct variable operand)
{
    if (use->form.manner == BY_LANE)
        return variable_lane(operand);
    struct snippet spread = variable_spread(operand, use->result.width);
    if (use->form.manner == IN_WORDS)
        return variable_as_words(operand, use->result.width);
    if (working_type(use) == use->type)
        return spread;
    return snippet("%s(%s)", retyping(working_type(use), use->result.width).text, spread.text);
}

static struct snippet expand_mark(const struct use *use, char mark)
{
    switch (mark) {
    case 'T':
        return variable_type(working_type(use), working_width(use));
    case 'I':
        return variable_type(signed_type(variable_size(use->type)), working_width(use));
    case 'C':
        return variable_type(promoted(use->type), 1);
    case 'B':
        return snippet("%zu", 8 * type_size(use->type));
    case 'A':
        return snippet("%s", working_width(use) > 1 ? "all" : "");
    default:
        return expand_operand(use, use->args[mark - '0']);
    }
}

static void expand(const struct use *use, struct text *out)
{
    for (const char *rest = use->form.text; *rest;) {
        size_t length = strcspn(rest, "$");
        text_append(out, rest, length);
        rest += length;
        if (*rest) {
            text_printf(out, "%s", expand_mark(use, rest[1]).text);
            rest += 2;
        }
    }
}

static void write_with_shortcut(const struct use *use)
{
    struct text *out = &use->source->text;
    struct variable result = use->result;
    struct use whole = *use;
    text_printf(out, "    %s %s;\n    if (all(", variable_type(result.type, result.width).text,
                result.name);
    whole.form = (struct form){use->form.shortcut_if};
    expand(&whole, out);
    text_printf(out, "))\n        %s = ", result.name);
    whole.form = (struct form){use->form.shortcut};
    expand(&whole, out);
    text_printf(out, ";\n    else\n        FOR_EACH (lane, %d)\n            %s = ", result.width,
                variable_lane(result).text);
    expand(use, out);
    text_printf(out, ";\n");
}

static void write_form(const struct use *use)
{
    struct source *source = use->source;
    struct variable result = use->result;
    if (use->form.shortcut && result.width > 1 && source->tuning.group_size == 1) {
        write_with_shortcut(use);
        return;
    }
    if (use->form.file)
        source_need_typed(source, use->form.file, variable_type(promoted(use->type), 1).text);
    struct text expanded = {0};
    expand(use, &expanded);
    const char *text = text_string(&expanded);
    if (use->form.manner == BY_LANE)
        variable_declare_by_lane(source, result, "%s", text);
    else if (use->form.manner == COMPARES && result.width > 1)
        variable_declare(source, result, "convert_uchar%d(%s) & (uchar)1", result.width, text);
    else if (use->form.manner == IN_WORDS || working_type(use) != use->type)
        variable_declare(source, result, "%s(%s)", retyping(result.type, result.width).text, text);
    else
        variable_declare(source, result, "%s", text);
    source->text.failed |= expanded.failed;
    text_fini(&expanded);
}

static struct form form_for(const struct source *source, const struct operation_row *row,
                            enum type type, int width)
{
    if (row->bytes && variable_goes_in_words(source, type, width))
        return (struct form){row->bytes, IN_WORDS};
    /* NVIDIA's compiler keeps a lane's truth in a predicate, but a vector's in masks. */
    if (row == &rows[OP_SELECT] && source_has_ptx(source, 30))
        return (struct form){"$0 ? $1 : $2", BY_LANE};
    if (row->floats.manner == COMPARES && source_has_ptx(source, 30))
        return (struct form){row->floats.text, BY_LANE};
    if (row->ampere.text && type_is_float(type) && type != TYPE_F64 && source_has_ptx(source, 80))
        return row->ampere;
    if (type == TYPE_F64 && row->doubles.text)
        return row->doubles;
    if (type_is_float(type)) {
        struct form form = row->floats;
        if (row->lone && (width == 1 || form.manner == BY_LANE) && !source->facts->is_gpu)
            form.text = row->lone;
        return form;
    }
    if (type == TYPE_BOOL && row->bools.text)
        return row->bools;
    return !type_is_signed(type) && row->unsigneds.text ? row->unsigneds : row->integers;
}

/* Writes a form whose result, if it is an f16 or bf16, has yet to be rounded. */
static void write_rounded(struct use use)
{
    struct variable result = use.result;
    if (memory_type(result.type) == result.type) {
        write_form(&use);
        return;
    }
    use.result = variable_named(TYPE_F32, result.width, "%s_unrounded", result.name);
    write_form(&use);
    struct variable bits = variable_named(TYPE_U16, result.width, "%s_raw", result.name);
    use.result.type = result.type;
    variable_declare(use.source, bits, "%s",
                     variable_to_memory(use.source, use.result, result.width).text);
    variable_declare(use.source, result, "%s",
                     variable_from_memory(use.source, result.type, result.width, bits.name).text);
}

/* Going through f32 must not round twice, so a source with more digits rounds to odd first. */
static struct form cast_to_half_form(enum type from)
{
    if (from == TYPE_F64)
        return (struct form){"$C_to_odd_float($0)", BY_LANE, "ops/double_to_odd.cl"};
    return (struct form){"$C_to_odd_float($0)", BY_LANE, "ops/integer_to_odd.cl"};
}

static void write_cast(struct use use)
{
    enum type to = use.result.type;
    struct snippet name = variable_type(to, use.result.width);
    struct snippet text = snippet("convert_%s($0)", name.text);
    if (type_is_float(use.type) && type_is_integer(to))
        text = snippet("convert_%s_sat($0 == $0 ? $0 : ($T)0)", name.text);
    use.form = (struct form){text.text};
    if (to == TYPE_BOOL)
        use.form = (struct form){"$0 != ($T)0", COMPARES};
    else if (memory_type(to) != to && type_size(use.type) >= 4 && use.type != TYPE_F32)
        use.form = cast_to_half_form(use.type);
    write_rounded(use);
}

static void write_bitcast(struct source *source, struct variable result, struct variable operand)
{
    struct snippet bits =
        snippet("as_%s(%s)", variable_type(memory_type(result.type), result.width).text,
                variable_to_memory(source, operand, result.width).text);
    variable_declare(source, result, "%s",
                     variable_from_memory(source, result.type, result.width, bits.text).text);
}

static void write_hash(struct source *source, struct variable result, struct variable operand)
{
    enum type type = unsigned_type(type_size(operand.type));
    struct variable bits = variable_named(type, operand.width, "%s_bits", result.name);
    write_bitcast(source, bits, operand);
    source_need_typed(source, "ops/hash.cl", variable_type(type, 1).text);
    variable_declare_by_lane(source, result, "%s_hash(%s)", variable_type(type, 1).text,
                             variable_lane(bits).text);
}

struct snippet operation_normals(struct source *source, enum type type, int width, const char *bits)
{
    bool approximate = type == TYPE_F32 && source_has_ptx(source, 30);
    source_need_vector(source, approximate ? "ops/box_muller_nvidia.cl" : "ops/box_muller.cl", type,
                       width);
    return snippet("%s_box_muller(%s)", variable_type(type, width).text, bits);
}

/* Each lane draws a block of its own. */
static void write_random(struct source *source, struct variable result, enum op op,
                         const struct variable *args)
{
    struct snippet position = variable_lane(args[0]);
    struct snippet pair = snippet("%s_random_pair(%s, %s)",
                                  variable_type(unsigned_type(type_size(result.type)), 1).text,
                                  position.text, variable_lane(args[1]).text);
    source_need(source, "ops/random.cl");
    if (op == OP_RANDOM_NORMAL)
        pair = operation_normals(source, result.type, 2, pair.text);
    source_need_typed(source, "ops/pick.cl", variable_type(result.type, 1).text);
    variable_declare_by_lane(source, result, "%s_pick(%s, %s)", variable_type(result.type, 1).text,
                             pair.text, position.text);
}

bool operation_rounds(enum op op)
{
    return op == OP_CAST || (rows[op].floats.text && !rows[op].exact);
}

void operation_write(struct source *source, struct variable result, enum op op,
                     const struct variable *args)
{
    enum type type = args[op_arity(op) - 1].type;
    const struct use use = {source, form_for(source, &rows[op], type, result.width), result, args,
                            type};
    const struct snippet soft = is_softfloat(source, type) || is_softfloat(source, result.type)
                                    ? softfloat_expression(op, type, result.type)
                                    : (struct snippet){""};
    if (*soft.text)
        write_rounded((struct use){source, {soft.text, BY_LANE}, result, args, type});
    else if (op == OP_CAST)
        write_cast(use);
    else if (op == OP_BITCAST)
        write_bitcast(source, result, args[0]);
    else if (op == OP_HASH)
        write_hash(source, result, args[0]);
    else if (op == OP_RANDOM_BITS || op == OP_RANDOM_NORMAL)
        write_random(source, result, op, args);
    else if (rows[op].exact)
        write_form(&use);
    else
        write_rounded(use);
}

struct variable operation_cast(struct source *source, struct variable value, enum type type)
{
    if (value.type == type)
        return value;
    struct variable cast = variable_named(type, value.width, "cast");
    operation_write(source, cast, OP_CAST, &value);
    return cast;
}
