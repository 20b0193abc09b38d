/* Chooses among the functions of kernels/softfloat/. */
#include "device/opencl/codegen/softfloat.h"

#include <string.h>

static bool has_softfloats(const struct source *source)
{
    const struct step *step = source->step;
    bool found = false;
    for (int i = 0; i < step->n_code; i++)
        found |= is_softfloat(source, step->code[i].type);
    for (int i = 0; i < step->n_slots; i++)
        found |= is_softfloat(source, step->slots[i].type);
    return found;
}

void softfloat_need(struct source *source)
{
    if (has_softfloats(source))
        source_line(source, "#include \"softfloat/arithmetic.cl\"\n"
                            "#include \"softfloat/compare.cl\"\n"
                            "#include \"softfloat/convert.cl\"");
}

/* The type by way of which `type` is cast. */
static const char *widest_of_kind(enum type type)
{
    return type_is_float(type) ? "float" : type_is_signed(type) ? "long" : "ulong";
}

static struct snippet cast_expression(enum type from, enum type to)
{
    if (to == TYPE_F64)
        return snippet("softfloat_from_%s($0)", widest_of_kind(from));
    if (to == TYPE_BOOL)
        return snippet("softfloat_abs($0) != 0");
    if (type_is_float(to))
        return snippet("softfloat_to_%s($0)", to == TYPE_F32 ? "float" : "odd_float");
    return snippet("convert_%s_sat(softfloat_to_%s($0))", variable_type(to, 1).text,
                   widest_of_kind(to));
}

struct snippet softfloat_expression(enum op op, enum type from, enum type to)
{
    static const char *const expressions[OP_COUNT] = {
        [OP_ADD] = "softfloat_add($0, $1)", [OP_SUB] = "softfloat_sub($0, $1)",
        [OP_MUL] = "softfloat_mul($0, $1)", [OP_DIV] = "softfloat_div($0, $1)",
        [OP_SQRT] = "softfloat_sqrt($0)",   [OP_NEG] = "$0 ^ SOFT_SIGN",
        [OP_ABS] = "softfloat_abs($0)",     [OP_SIGN] = "softfloat_sign($0)",
        [OP_MIN] = "softfloat_min($0, $1)", [OP_MAX] = "softfloat_max($0, $1)",
        [OP_FLOOR] = "softfloat_floor($0)", [OP_CEIL] = "softfloat_ceil($0)",
        [OP_TRUNC] = "softfloat_trunc($0)", [OP_ROUND] = "softfloat_round($0)",
        [OP_EQ] = "softfloat_eq($0, $1)",   [OP_NE] = "!softfloat_eq($0, $1)",
        [OP_LT] = "softfloat_lt($0, $1)",   [OP_LE] = "softfloat_le($0, $1)",
    };
    if (op == OP_CAST)
        return cast_expression(from, to);
    return snippet("%s", expressions[op] ? expressions[op] : "");
}

void softfloat_rename(const char *code, struct text *out)
{
    const struct snippet native = variable_type(TYPE_F64, 1);
    for (const char *found; (found = strstr(code, native.text)); code = found + strlen(native.text))
        text_printf(out, "%.*ssoftfloat", (int)(found - code), code);
    text_printf(out, "%s", code);
}
