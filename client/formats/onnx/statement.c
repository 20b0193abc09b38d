#include "formats/onnx/statement.h"

#include <stdlib.h>
#include <sys/param.h>

#include "formats/onnx/constant.h"
#include "formats/onnx/linear.h"
#include "formats/onnx/patterns.h"
#include "formats/onnx/template.h"

enum {
    MAX_COMMENTED_BYTES = 256 << 10 /* of text, after which nodes go without their names */
};

static gpuc_status write_targets(struct onnx_import *import, const struct onnx_operator *row,
                                 const struct onnx_call *call)
{
    const Onnx__Node *node = call->node;
    size_t count = row->n_results == EACH_OUTPUT ? node->n_outputs : (size_t)MAX(row->n_results, 1);
    for (size_t i = 0; i < MAX(count, node->n_outputs); i++) {
        const char *name = i < node->n_outputs ? node->outputs[i] : "";
        struct onnx_operand *result;
        TRY(variable_new(import, call->scope, name, &result));
        result->maker = call;
        result->is_data = call->is_data && !row->gives_shape;
        if (i < count)
            fprintf(import->out, "%s%s", i ? ", " : "let ", result->text);
        else if (*name)
            import_lack(import, "%s with an output %zu", row->name, i);
    }
    fputs(" = ", import->out);
    return GPUC_OK;
}

static gpuc_status write_expression(struct onnx_import *import, const struct onnx_operator *row,
                                    const struct onnx_call *call)
{
    for (size_t side = 0; side < 2 && call_is(call, "Add"); side++)
        if (linear_takes_bias(call_input(call, side), call_input(call, !side)))
            return linear_write(import, call->inputs[side], call->inputs[!side]);
    if (call_is(call, "Conv") && call_input(call, 1))
        TRY(constant_store_as_filters(import, call->inputs[1], call_integer(call, "group", 1)));
    struct onnx_pattern pattern = pattern_find(call);
    if (!pattern.function)
        return template_write(import, row->text, call);
    fprintf(import->out, "%s(", pattern.function);
    TRY(operand_write(import, pattern.input, call->is_data));
    if (pattern.keyword)
        fprintf(import->out, ", %s=%.17g", pattern.keyword, pattern.number);
    fputc(')', import->out);
    return GPUC_OK;
}

/* An error in a call shows its line, and so the end of the node's name. */
static void write_line_end(struct onnx_import *import, const char *name)
{
    enum {
        MOST_BYTES = 48
    };
    if (*name && ftell(import->out) < MAX_COMMENTED_BYTES) {
        fputs(" # ", import->out);
        for (const char *at = name + MAX(strlen(name), MOST_BYTES) - MOST_BYTES; *at; at++)
            fputc(*at >= ' ' && *at <= '~' ? *at : '?', import->out);
    }
    fputc('\n', import->out);
}

static gpuc_status spell_expression(struct onnx_import *import, const struct onnx_operator *row,
                                    const struct onnx_call *call, char **text)
{
    FILE *whole = import->out, *part;
    char *written = NULL;
    size_t length;
    if (!(import->out = part = open_memstream(&written, &length))) {
        import->out = whole;
        return FAIL_MEMORY(import->err);
    }
    gpuc_status status = write_expression(import, row, call);
    import->out = whole;
    bool has_failed = ferror(part);
    if ((fclose(part) != 0 || has_failed || !written) && status == GPUC_OK)
        status = FAIL_MEMORY(import->err);
    *text = status == GPUC_OK ? import_alloc(import, length + 1, 1) : NULL;
    if (*text)
        memcpy(*text, written, length);
    free(written);
    return status == GPUC_OK && !*text ? GPUC_E_MEMORY : status;
}

gpuc_status statement_write(struct onnx_import *import, const struct onnx_operator *row,
                            const struct onnx_call *call)
{
    const Onnx__Node *node = call->node;
    char *text;
    import->is_quantised |= row->is_quantised;
    template_check(import, row, call);
    TRY(spell_expression(import, row, call, &text));
    bool is_shared = row->n_results == 0 && !row->is_random && node->n_outputs == 1;
    struct onnx_operand *result = is_shared ? scope_recall(call->scope, text) : NULL;
    if (result)
        return scope_bind(import, call->scope, node->outputs[0], result);
    TRY(write_targets(import, row, call));
    fputs(text, import->out);
    write_line_end(import, node->name);
    result = scope_find(call->scope, node->outputs[0]);
    return is_shared && result ? scope_remember(import, call->scope, text, result) : GPUC_OK;
}
