/* Puts a program's text together. Running out of memory marks the text as failed, which whoever
 * asked for the program checks. */
#include "device/opencl/codegen/source.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "device/opencl/codegen/includes.h"
#include "device/opencl/codegen/softfloat.h"

struct snippet snippet(const char *format, ...)
{
    struct snippet result;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(result.text, sizeof(result.text), format, args);
    va_end(args);
    assert(length < (int)sizeof(result.text));
    (void)length;
    return result;
}

static struct snippet width_suffix(int width)
{
    return width > 1 ? snippet("%d", width) : (struct snippet){""};
}

struct snippet variable_type(enum type type, int width)
{
    static const char *const names[] = {
        [TYPE_BOOL] = "uchar", [TYPE_I8] = "char",   [TYPE_I16] = "short",  [TYPE_I32] = "int",
        [TYPE_I64] = "long",   [TYPE_U8] = "uchar",  [TYPE_U16] = "ushort", [TYPE_U32] = "uint",
        [TYPE_U64] = "ulong",  [TYPE_F16] = "float", [TYPE_BF16] = "float", [TYPE_F32] = "float",
        [TYPE_F64] = "double",
    };
    return snippet("%s%s", names[type], width_suffix(width).text);
}

enum type memory_type(enum type type)
{
    return type == TYPE_F16 || type == TYPE_BF16 ? TYPE_U16 : type;
}

size_t variable_size(enum type type)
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
    return width > 1 ? "vector" : "scalar";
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
    text_printf(&source->constants, "#define %s %d\n", name, value);
}

static void include_once(struct source *source, const char *parameters, const char *file)
{
    struct snippet lines = snippet("\n%s#include \"%s\"\n", parameters, file);
    if (!strstr(text_string(&source->includes), lines.text))
        text_printf(&source->includes, "%s", lines.text);
}

void source_need(struct source *source, const char *file)
{
    include_once(source, "", file);
}

void source_need_typed(struct source *source, const char *file, const char *type)
{
    include_once(source, snippet("#define T %s\n", type).text, file);
}

void source_need_vector(struct source *source, const char *file, enum type type, int width)
{
    struct snippet parameters =
        snippet("#define T %s\n#define ELEMENT %s\n#define WIDTH %d\n#define T_BYTES %zu\n",
                variable_type(type, width).text, variable_type(type, 1).text, width,
                variable_size(type) * (size_t)width);
    include_once(source, parameters.text, file);
}

void source_set_program(struct source *source, const char *top_file)
{
    source->top_file = top_file;
}

void source_finish(struct source *source, struct text *out)
{
    struct text generated = {0};
    struct text *parts[] = {&source->constants, &source->includes, &source->text};
    text_printf(&generated, "#ifndef GENERATED_H\n#define GENERATED_H\n");
    for (size_t i = 0; i < ARRAY_LEN(parts); i++) {
        text_append(&generated, "\n", 1);
        if (is_softfloat(source, TYPE_F64))
            softfloat_rename(text_string(parts[i]), &generated);
        else
            text_printf(&generated, "%s", text_string(parts[i]));
        out->failed |= parts[i]->failed;
        text_fini(parts[i]);
    }
    text_printf(&generated, "\n#endif\n");
    out->failed |= generated.failed;
    if (!out->failed)
        includes_expand(out, source->top_file, generated.data);
    text_fini(&generated);
}

int source_ptx_capability(const struct source *source)
{
    bool allowed = source->tuning.inline_ptx && source->facts->vendor == VENDOR_NVIDIA;
    return allowed ? source->facts->compute_capability : 0;
}

bool source_has_ptx(const struct source *source, int compute_capability)
{
    return source_ptx_capability(source) >= compute_capability;
}
