/* Declares variables, and converts the types that are not computed as they are stored. */
#include "device/opencl/codegen/variable.h"

#include <stdio.h>

struct variable variable_named(enum type type, int width, const char *format, ...)
{
    struct variable value = {.type = type, .width = width};
    va_list args;
    va_start(args, format);
    (void)vsnprintf(value.name, sizeof(value.name), format, args);
    va_end(args);
    return value;
}

struct snippet variable_spread(struct variable value, int width)
{
    if (value.width == width)
        return snippet("%s", value.name);
    return snippet("((%s)(%s))", variable_type(value.type, width).text, value.name);
}

struct snippet variable_lane(struct variable value)
{
    if (value.width == 1)
        return snippet("%s", value.name);
    return snippet("LANE(%s, %s, lane)", variable_type(value.type, 1).text, value.name);
}

bool variable_goes_in_words(const struct source *source, enum type type, int width)
{
    return type_size(type) == 1 && width >= 4 && source->tuning.group_size > 1;
}

struct snippet variable_as_words(struct variable value, int width)
{
    return snippet("as_%s(%s)", variable_type(TYPE_U32, width / 4).text,
                   variable_spread(value, width).text);
}

static void write_setting(struct source *source, struct variable result, bool by_lane,
                          const char *format, va_list args)
{
    struct snippet type = variable_type(result.type, result.width);
    if (by_lane && result.width > 1)
        text_printf(&source->text, "    %s %s;\n    FOR_EACH (lane, %d)\n        %s = ", type.text,
                    result.name, result.width, variable_lane(result).text);
    else
        text_printf(&source->text, "    const %s %s = ", type.text, result.name);
    text_vprintf(&source->text, format, args);
    source_line(source, ";");
}

void variable_declare(struct source *source, struct variable result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    write_setting(source, result, false, format, args);
    va_end(args);
}

void variable_declare_by_lane(struct source *source, struct variable result, const char *format,
                              ...)
{
    va_list args;
    va_start(args, format);
    write_setting(source, result, true, format, args);
    va_end(args);
}

/* A call such as float4_to_f16(expression), or the expression itself for any other type. */
static struct snippet convert_half(struct source *source, const char *direction, enum type type,
                                   int width, const char *expression)
{
    if (memory_type(type) == type)
        return snippet("%s", expression);
    const char *f16_file = source_has_ptx(source, 30) ? "ops/f16_nvidia.cl" : "ops/f16.cl";
    const char *bf16_file = source_has_ptx(source, 80) ? "ops/bf16_nvidia.cl" : "ops/bf16.cl";
    source_need_vector(source, type == TYPE_F16 ? f16_file : bf16_file, type, width);
    return snippet("%s_%s_%s(%s)", variable_type(type, width).text, direction, type_name(type),
                   expression);
}

struct snippet variable_to_memory(struct source *source, struct variable value, int width)
{
    return convert_half(source, "to", value.type, width, variable_spread(value, width).text);
}

struct snippet variable_from_memory(struct source *source, enum type type, int width,
                                    const char *expression)
{
    /* A user's kernel may have left any byte in a bool. */
    if (type == TYPE_BOOL && variable_goes_in_words(source, type, width)) {
        struct snippet words = variable_type(TYPE_U32, width / 4);
        source_need_typed(source, "ops/truth.cl", words.text);
        return snippet("as_uchar%d(%s_truths(as_%s(%s)))", width, words.text, words.text,
                       expression);
    }
    if (type == TYPE_BOOL)
        return snippet("min(%s, (%s)1)", expression, variable_type(type, width).text);
    return convert_half(source, "from", type, width, expression);
}
