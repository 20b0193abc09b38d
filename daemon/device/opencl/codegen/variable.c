/* Declares variables, and converts the types that are not computed as they are stored. */
#include "device/opencl/codegen/variable.h"

#include <stdio.h>

struct value value_named(enum type type, int width, const char *format, ...)
{
    struct value value = {.type = type, .width = width};
    va_list args;
    va_start(args, format);
    (void)vsnprintf(value.name, sizeof(value.name), format, args);
    va_end(args);
    return value;
}

struct phrase value_spread(struct value value, int width)
{
    if (value.width == width)
        return phrase("%s", value.name);
    return phrase("((%s)(%s))", value_type(value.type, width).text, value.name);
}

struct phrase value_lane(struct value value)
{
    if (value.width == 1)
        return phrase("%s", value.name);
    return phrase("LANE(%s, %s)", value_type(value.type, 1).text, value.name);
}

bool value_goes_in_words(const struct source *source, enum type type, int width)
{
    return type_size(type) == 1 && width >= 4 && source->tuning.group_size > 1;
}

struct phrase value_as_words(struct value value, int width)
{
    return phrase("as_%s(%s)", value_type(TYPE_U32, width / 4).text,
                  value_spread(value, width).text);
}

static void write_setting(struct source *source, struct value result, bool by_lane,
                          const char *format, va_list args)
{
    struct phrase type = value_type(result.type, result.width);
    if (by_lane && result.width > 1)
        text_printf(&source->text, "    %s %s;\n    EACH_LANE (%d)\n        %s = ", type.text,
                    result.name, result.width, value_lane(result).text);
    else
        text_printf(&source->text, "    const %s %s = ", type.text, result.name);
    text_vprintf(&source->text, format, args);
    source_line(source, ";");
}

void value_set(struct source *source, struct value result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    write_setting(source, result, false, format, args);
    va_end(args);
}

void value_set_lanes(struct source *source, struct value result, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    write_setting(source, result, true, format, args);
    va_end(args);
}

/* A call such as float4_to_f16(expression), or the expression itself for any other type. */
static struct phrase convert_half(struct source *source, const char *direction, enum type type,
                                  int width, const char *expression)
{
    if (memory_type(type) == type)
        return phrase("%s", expression);
    const char *f16_file = source_has_ptx(source, 30) ? "ops/f16_nvidia.cl" : "ops/f16.cl";
    const char *bf16_file = source_has_ptx(source, 80) ? "ops/bf16_nvidia.cl" : "ops/bf16.cl";
    source_need(source, type == TYPE_F16 ? f16_file : bf16_file, type, width);
    return phrase("%s_%s_%s(%s)", value_type(type, width).text, direction, type_name(type),
                  expression);
}

struct phrase value_to_memory(struct source *source, struct value value, int width)
{
    return convert_half(source, "to", value.type, width, value_spread(value, width).text);
}

struct phrase value_from_memory(struct source *source, enum type type, int width,
                                const char *expression)
{
    /* A user's kernel may have left any byte in a bool. */
    if (type == TYPE_BOOL && value_goes_in_words(source, type, width)) {
        source_need(source, "ops/truth.cl", TYPE_U32, width / 4);
        struct phrase words = value_type(TYPE_U32, width / 4);
        return phrase("as_uchar%d(%s_truths(as_%s(%s)))", width, words.text, words.text,
                      expression);
    }
    if (type == TYPE_BOOL)
        return phrase("min(%s, (%s)1)", expression, value_type(type, width).text);
    return convert_half(source, "from", type, width, expression);
}
