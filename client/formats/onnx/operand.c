#include "formats/onnx/operand.h"

#include <search.h>

#include "formats/onnx/constant.h"
#include "formats/onnx/linear.h"

struct onnx_binding {
    const char *name;
    bool is_expression; /* and not a name from the file */
    struct onnx_operand *operand;
};

static int compare_bindings(const void *a, const void *b)
{
    const struct onnx_binding *left = a, *right = b;
    int order = left->is_expression - right->is_expression;
    return order ? order : strcmp(left->name, right->name);
}

static gpuc_status add_binding(struct onnx_import *import, struct onnx_scope *scope,
                               struct onnx_binding wanted)
{
    struct onnx_binding *binding = import_alloc(import, 1, sizeof(*binding));
    if (!binding)
        return GPUC_E_MEMORY;
    *binding = wanted;
    struct onnx_binding **found = tsearch(binding, &scope->names, compare_bindings);
    if (!found)
        return FAIL_MEMORY(import->err);
    return *found == binding
               ? GPUC_OK
               : FAIL_DAMAGED(import, "two values are named '%s'", SHOWN(wanted.name));
}

static const struct onnx_binding *find_binding(const struct onnx_scope *scope,
                                               struct onnx_binding wanted)
{
    for (; scope; scope = scope->outer) {
        struct onnx_binding **found = tfind(&wanted, &scope->names, compare_bindings);
        if (found)
            return *found;
    }
    return NULL;
}

gpuc_status scope_bind(struct onnx_import *import, struct onnx_scope *scope, const char *name,
                       struct onnx_operand *operand)
{
    return *name ? add_binding(import, scope, (struct onnx_binding){name, false, operand})
                 : GPUC_OK;
}

struct onnx_operand *scope_find(const struct onnx_scope *scope, const char *name)
{
    const struct onnx_binding *binding = find_binding(scope, (struct onnx_binding){name});
    return binding ? binding->operand : NULL;
}

gpuc_status scope_require(struct onnx_import *import, const struct onnx_scope *scope,
                          const char *name, struct onnx_operand **operand)
{
    const struct onnx_binding *binding = find_binding(scope, (struct onnx_binding){name});
    *operand = binding ? binding->operand : NULL;
    if (binding || !*name)
        return GPUC_OK;
    return FAIL_DAMAGED(import, "'%s' is used before anything makes it", SHOWN(name));
}

gpuc_status scope_remember(struct onnx_import *import, struct onnx_scope *scope, const char *text,
                           struct onnx_operand *operand)
{
    return add_binding(import, scope, (struct onnx_binding){text, true, operand});
}

struct onnx_operand *scope_recall(const struct onnx_scope *scope, const char *text)
{
    const struct onnx_binding *binding = find_binding(scope, (struct onnx_binding){text, true});
    return binding ? binding->operand : NULL;
}

static void keep_binding(void *binding)
{
    (void)binding;
}

void scope_fini(struct onnx_scope *scope)
{
    tdestroy(scope->names, keep_binding);
    scope->names = NULL;
}

gpuc_status variable_new(struct onnx_import *import, struct onnx_scope *scope, const char *name,
                         struct onnx_operand **operand)
{
    enum {
        TEXT_BYTES = 16
    };
    struct onnx_operand *made = import_alloc(import, 1, sizeof(*made) + TEXT_BYTES);
    if (!made)
        return GPUC_E_MEMORY;
    char *text = (char *)(made + 1);
    snprintf(text, TEXT_BYTES, "v%d", import->n_variables++);
    *made = (struct onnx_operand){text, .is_data = true};
    *operand = made;
    return scope_bind(import, scope, name, made);
}

gpuc_status operand_write(struct onnx_import *import, struct onnx_operand *operand, bool as_data)
{
    if (!operand)
        return FAIL_DAMAGED(import, "a value that is needed is left out");
    if (operand->constant)
        return constant_write(import, operand, as_data);
    if (!operand->text)
        return linear_write(import, operand, NULL);
    if (as_data && !operand->is_data && import->float_type != GPUC_F32)
        fprintf(import->out, "narrow(%s, %s)", operand->text, gpuc_type_name(import->float_type));
    else
        fputs(operand->text, import->out);
    return GPUC_OK;
}

struct onnx_operand *call_input(const struct onnx_call *call, size_t index)
{
    return index < call->node->n_inputs ? call->inputs[index] : NULL;
}

static const Onnx__Attribute *find_attribute(Onnx__Attribute *const *attributes, size_t count,
                                             const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(attributes[i]->name, name) == 0)
            return attributes[i];
    return NULL;
}

const Onnx__Attribute *call_attribute(const struct onnx_call *call, const char *name)
{
    const Onnx__Attribute *own =
        find_attribute(call->node->attributes, call->node->n_attributes, name);
    if (!own || !*own->reference)
        return own;
    const struct onnx_scope *scope = call->scope;
    if (!scope->caller)
        return NULL;
    const Onnx__Attribute *given = call_attribute(scope->caller, own->reference);
    return given ? given
                 : find_attribute(scope->function->defaults, scope->function->n_defaults,
                                  own->reference);
}

int64_t call_integer(const struct onnx_call *call, const char *name, int64_t fallback)
{
    const Onnx__Attribute *attribute = call_attribute(call, name);
    return attribute ? attribute->integer : fallback;
}

bool domain_is_standard(const char *domain)
{
    return !*domain || strcmp(domain, "ai.onnx") == 0;
}

bool call_is(const struct onnx_call *call, const char *op_type)
{
    return call && domain_is_standard(call->node->domain) &&
           strcmp(call->node->op_type, op_type) == 0;
}
