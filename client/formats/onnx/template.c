#include "formats/onnx/template.h"

#include <ctype.h>
#include <inttypes.h>

#include "formats/number_text.h"
#include "formats/onnx/constant.h"
#include "formats/onnx/tensor.h"

enum {
    MAX_NAME_BYTES = 40
};

/* What stands between a pair of braces. */
struct placeholder {
    char form; /* # ? @ *, or 0 */
    char name[MAX_NAME_BYTES];
    const char *fallback; /* up to the closing brace, or NULL */
    const char *end;      /* after that */
};

static struct placeholder placeholder_at(const char *brace)
{
    struct placeholder found = {0};
    const char *at = brace + 1;
    if (strchr("#?@*", *at))
        found.form = *at++;
    size_t length = strcspn(at, "=}");
    memcpy(found.name, at, length);
    at += length;
    found.fallback = *at == '=' ? at + 1 : NULL;
    for (int depth = 1; depth > 0; at++)
        depth += (*at == '{') - (*at == '}');
    found.end = at;
    return found;
}

static bool mentions(const char *text, const char *name, bool is_input)
{
    for (const char *brace = strchr(text, '{'); brace; brace = strchr(brace + 1, '{')) {
        struct placeholder found = placeholder_at(brace);
        if (found.form == '*' ? is_input : *name && strcmp(found.name, name) == 0)
            return true;
    }
    return false;
}

/* What follows the part's name in a row's `only`, or NULL. */
static const char *find_rule(const char *only, const char *name)
{
    for (const char *at = only; at && *at; at += strcspn(at, " "), at += *at == ' ')
        if (span_equals((struct byte_span){at, strcspn(at, "= ")}, name))
            return at + strlen(name);
    return NULL;
}

static bool rule_allows(const char *rule, const char *value)
{
    for (const char *at = rule; *at == '=' || *at == '|'; at += 1 + strcspn(at + 1, "| "))
        if (span_equals((struct byte_span){at + 1, strcspn(at + 1, "| ")}, value))
            return true;
    return *rule != '=';
}

static void check_value(struct onnx_import *import, const struct onnx_operator *row,
                        const char *name, const char *value)
{
    const char *rule = find_rule(row->only, name);
    if (rule && !rule_allows(rule, value))
        import_lack(import, "%s with %s=%s", row->name, name, SHOWN(value));
}

static void check_attribute(struct onnx_import *import, const struct onnx_operator *row,
                            const char *name, const Onnx__Attribute *attribute)
{
    char integer[NUMBER_TEXT_BYTES];
    snprintf(integer, sizeof(integer), "%" PRId64, attribute->integer);
    if (!find_rule(row->only, name) && !mentions(row->text, name, false))
        import_lack(import, "%s with %s", row->name, SHOWN(name));
    else if (attribute->kind != ONNX__ATTRIBUTE__KIND__STRINGS)
        check_value(import, row, name,
                    attribute->kind == ONNX__ATTRIBUTE__KIND__INT ? integer : attribute->text);
    for (size_t i = 0; i < attribute->n_texts; i++)
        check_value(import, row, name, attribute->texts[i]);
}

/* The only value that a row can require of an input is false. */
static void check_input(struct onnx_import *import, const struct onnx_operator *row, size_t index,
                        const struct onnx_operand *input)
{
    char name[NUMBER_TEXT_BYTES];
    snprintf(name, sizeof(name), "%zu", index);
    const char *rule = find_rule(row->only, name);
    const Onnx__Tensor *tensor = input->constant;
    bool is_false = tensor && tensor->raw.len == 1 && !tensor->raw.data[0];
    if (!rule && !mentions(row->text, name, true))
        import_lack(import, "%s with an input %s", row->name, name);
    else if (rule && !rule_allows(rule, is_false ? "false" : ""))
        import_lack(import, "%s whose input %s is not the constant false", row->name, name);
}

static bool is_set(const Onnx__Attribute *attribute)
{
    for (size_t i = 0; attribute && i < attribute->n_integers; i++)
        if (attribute->integers[i] > 1)
            return true;
    return attribute && attribute->integer != 0;
}

static void check_clash(struct onnx_import *import, const struct onnx_operator *row,
                        const struct onnx_call *call)
{
    char names[4 * MAX_NAME_BYTES] = "";
    for (const char *const *name = row->clashing; *name; name++) {
        if (!is_set(call_attribute(call, *name)))
            return;
        snprintf(names + strlen(names), MAX_NAME_BYTES, "%s%s", *names ? ", " : "", *name);
    }
    import_lack(import, "%s with all of %s", row->name, names);
}

void template_check(struct onnx_import *import, const struct onnx_operator *row,
                    const struct onnx_call *call)
{
    const Onnx__Node *node = call->node;
    for (size_t i = 0; i < node->n_attributes; i++) {
        const char *name = node->attributes[i]->name;
        const Onnx__Attribute *attribute = call_attribute(call, name);
        if (attribute)
            check_attribute(import, row, name, attribute);
    }
    for (size_t i = 0; i < node->n_inputs; i++)
        if (call->inputs[i])
            check_input(import, row, i, call->inputs[i]);
    if (row->clashing)
        check_clash(import, row, call);
}

static void write_real(struct onnx_import *import, float value)
{
    char text[NUMBER_TEXT_BYTES];
    *number_write_float(text, GPUC_F32, float_bits(GPUC_F32, value)) = '\0';
    fputs(text, import->out);
}

static gpuc_status write_text(struct onnx_import *import, const char *text)
{
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
            return FAIL_DAMAGED(import, "an attribute is '%s'", SHOWN(text));
    fprintf(import->out, "\"%s\"", text);
    return GPUC_OK;
}

static void write_list(struct onnx_import *import, const Onnx__Attribute *list)
{
    bool has_reals = list->kind == ONNX__ATTRIBUTE__KIND__FLOATS;
    fputc('[', import->out);
    for (size_t i = 0; i < (has_reals ? list->n_reals : list->n_integers); i++) {
        fputs(i ? ", " : "", import->out);
        if (has_reals)
            write_real(import, list->reals[i]);
        else
            fprintf(import->out, "%" PRId64, list->integers[i]);
    }
    fputc(']', import->out);
}

static gpuc_status write_attribute(struct onnx_import *import, const Onnx__Attribute *attribute,
                                   const struct onnx_call *call)
{
    struct onnx_operand *constant;
    if (attribute->tensor) {
        TRY(constant_new(import, attribute->tensor, &constant));
        return constant_write(import, constant, call->is_data);
    }
    switch (attribute->kind) {
    case ONNX__ATTRIBUTE__KIND__INT:
        fprintf(import->out, "%" PRId64, attribute->integer);
        return GPUC_OK;
    case ONNX__ATTRIBUTE__KIND__FLOAT:
        write_real(import, attribute->real);
        return GPUC_OK;
    case ONNX__ATTRIBUTE__KIND__STRING:
        return write_text(import, attribute->text);
    case ONNX__ATTRIBUTE__KIND__INTS:
    case ONNX__ATTRIBUTE__KIND__FLOATS:
        write_list(import, attribute);
        return GPUC_OK;
    default:
        return FAIL_DAMAGED(import, "%s's %s is of the wrong kind", SHOWN(call->node->op_type),
                            SHOWN(attribute->name));
    }
}

static void write_type(struct onnx_import *import, gpuc_type type, const struct onnx_call *call)
{
    fputs(gpuc_type_name(type == GPUC_F32 && call->is_data ? import->float_type : type),
          import->out);
}

static gpuc_status write_input(struct onnx_import *import, char form, struct onnx_operand *input,
                               const struct onnx_call *call)
{
    bool is_small = input->constant && !input->is_data;
    if (is_small && (form == '#' || (form == '?' && input->constant->n_dims == 0)))
        return constant_write_plain(import, input);
    fputs(form == '#' ? "tolist(" : "", import->out);
    TRY(operand_write(import, input, call->is_data && form != '#'));
    fputs(form == '#' ? ")" : "", import->out);
    return GPUC_OK;
}

static gpuc_status write_inputs(struct onnx_import *import, const char *function,
                                const struct onnx_call *call)
{
    for (size_t i = 1; *function && i < call->node->n_inputs; i++)
        fprintf(import->out, "%s(", function);
    for (size_t i = 0; i == 0 || i < call->node->n_inputs; i++) {
        fputs(i ? ", " : "", import->out);
        TRY(operand_write(import, call_input(call, i), call->is_data));
        fputs(i && *function ? ")" : "", import->out);
    }
    return GPUC_OK;
}

static gpuc_status write_placeholder(struct onnx_import *import, const struct placeholder *part,
                                     const struct onnx_call *call)
{
    bool is_input = isdigit((unsigned char)*part->name);
    struct onnx_operand *input = is_input ? call_input(call, (size_t)(*part->name - '0')) : NULL;
    const Onnx__Attribute *attribute = is_input ? NULL : call_attribute(call, part->name);
    if (part->form == '*')
        return write_inputs(import, part->name, call);
    if (input)
        return write_input(import, part->form, input, call);
    if (strcmp(part->name, "outputs") == 0)
        fprintf(import->out, "%zu", call->node->n_outputs);
    else if (part->form == '@' && attribute && (attribute->integer || !part->fallback))
        write_type(import, onnx_type(import, attribute->integer), call);
    else if (part->form != '@' && attribute)
        return write_attribute(import, attribute, call);
    else if (!part->fallback)
        return FAIL_DAMAGED(import, "a %s lacks its %s %s", SHOWN(call->node->op_type),
                            is_input ? "input" : "attribute", part->name);
    else if (part->form == '@' && strncmp(part->fallback, "f32}", 4) == 0)
        write_type(import, GPUC_F32, call);
    else
        return template_write(import, part->fallback, call);
    return GPUC_OK;
}

/* A fallback ends at its closing brace. */
gpuc_status template_write(struct onnx_import *import, const char *text,
                           const struct onnx_call *call)
{
    for (;;) {
        size_t length = strcspn(text, "{}");
        fwrite(text, 1, length, import->out);
        if (text[length] != '{')
            return GPUC_OK;
        struct placeholder part = placeholder_at(text + length);
        TRY(write_placeholder(import, &part, call));
        text = part.end;
    }
}
