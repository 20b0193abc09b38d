/* Puts a program's text together. Running out of memory marks the text as failed, which whoever
 * asked for the program checks. */
#include "device/opencl/codegen/source.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "kernels/embedded.h"

struct phrase phrase(const char *format, ...)
{
    struct phrase result;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(result.text, sizeof(result.text), format, args);
    va_end(args);
    assert(length < (int)sizeof(result.text));
    (void)length;
    return result;
}

static struct phrase width_suffix(int width)
{
    return width > 1 ? phrase("%d", width) : (struct phrase){""};
}

struct phrase value_type(enum type type, int width)
{
    static const char *const names[] = {
        [TYPE_BOOL] = "uchar", [TYPE_I8] = "char",   [TYPE_I16] = "short",  [TYPE_I32] = "int",
        [TYPE_I64] = "long",   [TYPE_U8] = "uchar",  [TYPE_U16] = "ushort", [TYPE_U32] = "uint",
        [TYPE_U64] = "ulong",  [TYPE_F16] = "float", [TYPE_BF16] = "float", [TYPE_F32] = "float",
        [TYPE_F64] = "double",
    };
    return phrase("%s%s", names[type], width_suffix(width).text);
}

enum type memory_type(enum type type)
{
    return type == TYPE_F16 || type == TYPE_BF16 ? TYPE_U16 : type;
}

size_t value_size(enum type type)
{
    return memory_type(type) == type ? type_size(type) : sizeof(float);
}

enum type signed_type(size_t size_bytes)
{
    return (enum type)(TYPE_I8 + __builtin_ctzl(size_bytes));
}

enum type unsigned_type(size_t size_bytes)
{
    return (enum type)(TYPE_U8 + __builtin_ctzl(size_bytes));
}

const char *width_name(int width)
{
    return width > 1 ? "wide" : "narrow";
}

void source_line(struct source *source, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vprintf(&source->text, format, args);
    va_end(args);
    text_append(&source->text, "\n", 1);
}

void source_define(struct source *source, const char *name, int value)
{
    source_line(source, "#define %s %d", name, value);
}

static void append_file(struct text *text, const char *file)
{
    const char *contents = embedded_file(file);
    assert(contents);
    text_append(text, contents, strlen(contents));
}

static void append_typed(struct text *text, const char *file, const char *type)
{
    text_printf(text, "#define T %s\n", type);
    append_file(text, file);
    text_printf(text, "#undef T\n");
}

void source_include(struct source *source, const char *file)
{
    source_line(source, "\n// %s", file);
    append_file(&source->text, file);
}

void source_include_typed(struct source *source, const char *file, const char *type)
{
    source_line(source, "\n// %s for %s", file, type);
    append_typed(&source->text, file, type);
}

void source_include_sized(struct source *source, const char *file, int width)
{
    source_line(source, "\n// %s for %d lanes", file, width);
    source_line(source, "#define WIDTH %d\n#define WIDTH_SUFFIX %s\n#define SIZED(name) %s_##name",
                width, width_suffix(width).text, width_name(width));
    append_file(&source->text, file);
    source_line(source, "#undef WIDTH\n#undef WIDTH_SUFFIX\n#undef SIZED");
}

void source_need(struct source *source, const char *file, enum type type, int width)
{
    struct phrase banner = phrase("\n// %s for %s\n", file, value_type(type, width).text);
    if (strstr(text_string(&source->head), banner.text))
        return;
    text_printf(&source->head, "%s#define ELEMENT %s\n#define WIDTH %d\n#define WIDTH_SUFFIX %s\n",
                banner.text, value_type(type, 1).text, width, width_suffix(width).text);
    text_printf(&source->head, "#define T_BYTES %zu\n", value_size(type) * (size_t)width);
    append_typed(&source->head, file, value_type(type, width).text);
    text_printf(&source->head,
                "#undef T_BYTES\n#undef ELEMENT\n#undef WIDTH\n#undef WIDTH_SUFFIX\n");
}

bool source_has_ptx(const struct source *source, int compute_capability)
{
    return source->tuning.inline_ptx && source->facts->vendor == VENDOR_NVIDIA &&
           source->facts->compute_capability >= compute_capability;
}
