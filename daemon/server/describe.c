#include "server/describe.h"

#include <inttypes.h>
#include <string.h>

enum status describe_begin(struct rpc *rpc, size_t count)
{
    rpc->reply.values = rpc_messages(rpc, count, &gpuc__value__descriptor);
    rpc->reply.n_values = count;
    return rpc->reply.values ? OK : E_MEMORY;
}

static enum status describe_array(struct rpc *rpc, const struct array *array, const char *name,
                                  Gpuc__Array *out)
{
    out->name = (ProtobufCBinaryData){strlen(name), (uint8_t *)rpc_copy(rpc, name)};
    out->shape = rpc_alloc(rpc, (size_t)array->shape.rank, sizeof(int64_t));
    if (!out->name.data || !out->shape)
        return E_MEMORY;
    out->n_shape = (size_t)array->shape.rank;
    memcpy(out->shape, array->shape.dims, out->n_shape * sizeof(int64_t));
    out->type = array->dtype.id;
    out->precision = array->dtype.precision;
    out->scale = array->dtype.scale;
    out->nullable = array->valid.buffer != NULL;
    if (array->dictionary) {
        out->n_strings = (uint64_t)array->dictionary->facts.count;
        out->string_bytes = array->dictionary->facts.size_bytes;
    }
    return OK;
}

static enum status describe_arrays(struct rpc *rpc, struct value *value, Gpuc__Value *out)
{
    bool is_table = value->kind == VALUE_TABLE;
    out->kind = is_table ? GPUC__VALUE__KIND__TABLE : GPUC__VALUE__KIND__ARRAY;
    out->device = (char *)device_info(value_device(value))->name;
    out->size_bytes = 0;
    out->n_arrays = (size_t)value_array_count(value);
    out->arrays = rpc_messages(rpc, out->n_arrays, &gpuc__array__descriptor);
    if (!out->arrays)
        return E_MEMORY;
    for (int i = 0; i < value_array_count(value); i++) {
        const struct array *array = value_array_at(value, i);
        TRY(describe_array(rpc, array, is_table ? value->columns[i].name : "", out->arrays[i]));
        out->size_bytes += array_size_bytes(array);
    }
    return OK;
}

static void write_param(struct text *out, const struct script *script, const struct param *param)
{
    text_printf(out, "%s", script->symbols[param->symbol].name);
    if (param->dtype.id != TYPE_NONE || param->rank >= 0)
        text_printf(out, ": %s", param->dtype.id != TYPE_NONE ? dtype_name(param->dtype).text : "");
    text_printf(out, "%s", param->rank >= 0 ? "[" : "");
    for (int axis = 0; axis < param->rank; axis++) {
        text_printf(out, "%s", axis ? ", " : "");
        if (param->dims[axis] == ANY_SIZE)
            text_printf(out, "?");
        else
            text_printf(out, "%" PRId64, param->dims[axis]);
    }
    text_printf(out, "%s%s", param->rank >= 0 ? "]" : "", param->default_value ? "=..." : "");
}

static void write_kernel_param(struct text *out, const struct user_param *param)
{
    static const char *const prefixes[] = {[USER_PARAM_INPUT] = "",
                                           [USER_PARAM_RESULT] = "out ",
                                           [USER_PARAM_LOCAL] = "local ",
                                           [USER_PARAM_VALUE] = ""};
    text_printf(out, "%s: %s%s", param->name, prefixes[param->kind],
                param->type == TYPE_NONE ? "any" : type_name(param->type));
    if (param->width > 1)
        text_printf(out, "x%d", param->width);
    text_printf(out, "%s", param->kind == USER_PARAM_VALUE ? "" : "[...]");
}

/* Frees `signature`. */
static enum status set_signature(struct rpc *rpc, struct text *signature, Gpuc__Value *out)
{
    out->signature = signature->failed ? NULL : rpc_copy(rpc, text_string(signature));
    text_fini(signature);
    return out->signature ? OK : FAIL_MEMORY(rpc->err);
}

static struct text function_signature(const struct script *script, const char *name)
{
    const struct function *function = script_function(script);
    struct text signature = {0};
    text_printf(&signature, "%s(", *name ? name : script->symbols[function->symbol].name);
    for (int i = 0; i < function->n_params; i++) {
        text_printf(&signature, "%s", i ? ", " : "");
        write_param(&signature, script, &function->params[i]);
    }
    text_printf(&signature, ")");
    return signature;
}

static enum status describe_function(struct rpc *rpc, const struct script *script, Gpuc__Value *out)
{
    struct text signature = function_signature(script, "");
    return set_signature(rpc, &signature, out);
}

/* Where the function ends with a line of its own. A result that is no variable shows as `?`. */
static void write_results(struct text *out, const struct script *script)
{
    struct statement_block body = script_function(script)->body;
    const struct statement *last = &body.statements[body.n_statements - 1];
    if (last->kind != STATEMENT_RESULT)
        return;
    for (int i = 0; i < (last->value->bare ? last->value->n_items : 1); i++) {
        const struct expr *result = last->value->bare ? last->value->items[i].value : last->value;
        text_printf(out, "%s%s", i ? ", " : " -> ",
                    result->kind == EXPR_NAME ? script->symbols[result->symbol].name : "?");
    }
}

static enum status describe_model(struct rpc *rpc, const struct value *value, Gpuc__Value *out)
{
    out->is_model = true;
    if (value_device(value))
        out->device = (char *)device_info(value_device(value))->name;
    for (int i = 0; i < value->n_columns; i++)
        out->size_bytes += array_size_bytes(&value->columns[i].array);
    struct text signature = function_signature(value->model->entry, out->name);
    write_results(&signature, value->model->entry);
    return set_signature(rpc, &signature, out);
}

enum status describe_built_in(struct rpc *rpc, const struct built_in *function, Gpuc__Value *out)
{
    out->kind = GPUC__VALUE__KIND__PIPELINE;
    out->name = (char *)function->name;
    if (function->script)
        return describe_function(rpc, function->script, out);
    struct text signature = {0};
    text_printf(&signature, "%s(%s)", function->name, function->params);
    return set_signature(rpc, &signature, out);
}

enum status describe_kernel(struct rpc *rpc, const struct user_kernel *kernel, const char *name,
                            Gpuc__Value *out)
{
    out->kind = GPUC__VALUE__KIND__KERNEL;
    out->name = rpc_copy(rpc, name);
    if (!out->name)
        return E_MEMORY;
    struct text signature = {0};
    text_printf(&signature, "%s(", kernel->name);
    for (int i = 0; i < kernel->n_params; i++) {
        text_printf(&signature, "%s", i ? ", " : "");
        write_kernel_param(&signature, &kernel->params[i]);
    }
    text_printf(&signature, ")");
    return set_signature(rpc, &signature, out);
}

static Gpuc__Value__Saved saved_state(const struct rpc *rpc, const char *text)
{
    const struct name *name = *text ? names_find(&rpc->conn->server->engine.names, text) : NULL;
    if (!name || !name->copy)
        return GPUC__VALUE__SAVED__UNSAVED;
    if (name->copy->damage.status != OK)
        return GPUC__VALUE__SAVED__DAMAGED;
    return name->changed ? GPUC__VALUE__SAVED__CHANGED : GPUC__VALUE__SAVED__SAVED;
}

enum status describe_value(struct rpc *rpc, struct value *value, const char *name, Gpuc__Value *out)
{
    out->saved = saved_state(rpc, name);
    if (value->kind == VALUE_KERNEL)
        return describe_kernel(rpc, value->kernel, name, out);
    out->name = rpc_copy(rpc, name);
    if (!out->name)
        return E_MEMORY;
    if (value_is_data(value))
        return describe_arrays(rpc, value, out);
    bool is_unreadable = value->kind == VALUE_UNREADABLE;
    out->kind = is_unreadable ? GPUC__VALUE__KIND__UNREADABLE : GPUC__VALUE__KIND__PIPELINE;
    if (value->model)
        return describe_model(rpc, value, out);
    return value->kind == VALUE_FUNCTION ? describe_function(rpc, value->script, out) : OK;
}
