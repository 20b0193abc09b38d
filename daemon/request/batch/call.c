#include "request/batch/call.h"

#include <math.h>
#include <string.h>

static bool is_bound(const struct pipeline *pipeline, const char *name)
{
    for (int i = 0; i < pipeline->n_arguments; i++)
        if (strcmp(pipeline->arguments[i].name, name) == 0)
            return true;
    return false;
}

static bool is_own_argument(const struct pipeline *pipeline, const struct expr *expr)
{
    if (expr->kind == EXPR_NAME)
        return is_bound(pipeline, pipeline->script->symbols[expr->symbol].name);
    if (expr->kind == EXPR_UNARY)
        expr = expr->base;
    return expr->kind == EXPR_INTEGER || expr->kind == EXPR_FLOAT || expr->kind == EXPR_BOOL ||
           expr->kind == EXPR_NULL || expr->kind == EXPR_STRING;
}

/* Whether `result` is `a, b` for the `let a, b = ...` before it. */
static bool gives_targets(const struct expr *result, const struct statement *let)
{
    if (let->n_targets == 1)
        return result->kind == EXPR_NAME && result->symbol == let->targets[0];
    bool gives = result->kind == EXPR_LIST && result->bare && result->n_items == let->n_targets;
    for (int i = 0; gives && i < result->n_items; i++)
        gives = result->items[i].value->kind == EXPR_NAME &&
                result->items[i].value->symbol == let->targets[i];
    return gives;
}

/* The call in `f(x)` or in `let y = f(x); y`, else NULL. */
static const struct expr *only_call(const struct script *script)
{
    const struct statement *first = script->body.statements;
    int count = script->body.n_statements;
    if (count < 1 || count > 2 || first[count - 1].kind != STATEMENT_RESULT)
        return NULL;
    if (count == 2 && (first->kind != STATEMENT_LET || !gives_targets(first[1].value, first)))
        return NULL;
    return first->value->kind == EXPR_CALL ? first->value : NULL;
}

static const struct value *named_value(const struct engine *engine, const char *text)
{
    const struct name *name = names_find(&engine->names, text);
    return name ? name->value : NULL;
}

static bool is_joinable(const struct value *value)
{
    enum type type = value->array.dtype.id;
    return value->kind == VALUE_ARRAY && !value->number.is_list && value->array.shape.rank > 0 &&
           !value->array.valid.buffer && dtype_plane_type(value->array.dtype, 0) == type;
}

static bool measure_arguments(struct batch_call *call)
{
    for (int i = 0; i < call->pipeline->n_arguments; i++) {
        const struct argument *argument = &call->pipeline->arguments[i];
        if (argument->kind == ARGUMENT_INTEGERS || argument->kind == ARGUMENT_REALS)
            return false;
        if (argument->kind != ARGUMENT_VALUE)
            continue;
        const struct shape *shape = &argument->value->array.shape;
        if (!is_joinable(argument->value) || shape_count(shape) == 0 ||
            (call->rows && shape->dims[0] != call->rows))
            return false;
        call->rows = shape->dims[0];
        call->length = MAX(call->length, shape->rank > 1 ? shape->dims[1] : 0);
    }
    return call->rows > 0;
}

bool batch_call_of(const struct engine *engine, const struct pipeline *pipeline,
                   struct batch_call *call)
{
    const struct expr *written = pipeline->script ? only_call(pipeline->script) : NULL;
    *call = (struct batch_call){pipeline, pipeline->function_name, pipeline->function};
    if (written) {
        call->name = pipeline->script->symbols[written->symbol].name;
        if (is_bound(pipeline, call->name))
            return false;
    }
    if (call->name)
        call->function = named_value(engine, call->name);
    if (!call->function || call->function->kind != VALUE_FUNCTION ||
        !script_function(call->function->script)->batching.joins)
        return false;
    if (pipeline->check || pipeline->explain || pipeline->profile ||
        pipeline->n_arguments > BATCH_MAX_ARGUMENTS)
        return false;
    for (int i = 0; written && i < written->n_items; i++)
        if (!is_own_argument(pipeline, written->items[i].value))
            return false;
    return measure_arguments(call);
}

bool batch_call_is_current(const struct engine *engine, const struct batch_call *call,
                           uint64_t function_id)
{
    const struct value *value = call->name ? named_value(engine, call->name) : call->function;
    return value && value->id == function_id;
}

static bool texts_match(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool can_pad(const struct batch_call *call, const struct array *array, double pad)
{
    return array->shape.dims[1] == call->length &&
           (type_is_float(array->dtype.id) || (pad == trunc(pad) && fabs(pad) < 0x1p63));
}

static bool arrays_match(const struct batch_call *a, const struct batch_call *b, int index,
                         const struct batching *batching)
{
    const struct value *x = a->pipeline->arguments[index].value;
    const struct value *y = b->pipeline->arguments[index].value;
    struct shape shape = y->array.shape;
    shape.dims[0] = x->array.shape.dims[0];
    if (batching->pads && MIN(shape.rank, x->array.shape.rank) > 1 &&
        can_pad(a, &x->array, batching->pad) && can_pad(b, &y->array, batching->pad))
        shape.dims[1] = x->array.shape.dims[1];
    return shape_equal(&shape, &x->array.shape) && dtype_equal(x->array.dtype, y->array.dtype) &&
           value_device(x) == value_device(y);
}

bool batch_calls_match(const struct batch_call *a, const struct batch_call *b,
                       const struct batching *batching)
{
    const struct pipeline *p = a->pipeline, *q = b->pipeline;
    bool match =
        p->n_arguments == q->n_arguments && p->device == q->device &&
        texts_match(p->script ? p->script->text : NULL, q->script ? q->script->text : NULL);
    for (int i = 0; match && i < p->n_arguments; i++) {
        const struct argument *x = &p->arguments[i], *y = &q->arguments[i];
        match = x->kind == y->kind && texts_match(x->name, y->name) &&
                (x->kind == ARGUMENT_VALUE
                     ? arrays_match(a, b, i, batching)
                     : x->scalar.u == y->scalar.u && texts_match(x->text, y->text));
    }
    return match;
}
