#include "interp/expression.h"

#include "interp/call.h"
#include "interp/dry_trace.h"
#include "interp/globals.h"
#include "interp/unknown.h"
#include "tensor/columns.h"
#include "tensor/index/index.h"

enum {
    MAX_DEPTH = 400 /* of expressions and the calls in them, which bounds the stack */
};

bool trace_has_name(struct trace *t, int symbol)
{
    const char *name = trace_symbol_name(t, symbol);
    const struct global *global = globals_find(t, name);
    if (t->frame->variables[symbol].set || (global && (global->value || global->variable.set)))
        return true;
    globals_check_not_lost(t, name);
    return false;
}

static struct object trace_variable(struct trace *t, int symbol)
{
    if (t->graph.dry)
        dry_trace_use(t, symbol);
    if (t->frame->variables[symbol].set)
        return t->frame->variables[symbol].object;
    const char *name = trace_symbol_name(t, symbol);
    struct global *global = frame_sees_names(t->frame) ? globals_find(t, name) : NULL;
    if (global && (global->value || global->variable.set))
        return global_read(t, global);
    enum type type = type_from_name(name);
    if (type != TYPE_NONE)
        return (struct object){.kind = OBJECT_TYPE, .dtype = dtype_of(type)};
    fail_unknown_name(t, name);
}

static struct list trace_each(struct trace *t, const struct expr *expr,
                              struct object (*trace)(struct trace *t, const struct expr *expr))
{
    struct object *objects = GRAPH_NEW(&t->graph, struct object, expr->n_items);
    for (int i = 0; i < expr->n_items; i++)
        if (expr->items[i].value)
            objects[i] = trace(t, expr->items[i].value);
    trace_point_at(t, expr->offset);
    return (struct list){expr->n_items, objects};
}

struct list trace_items(struct trace *t, const struct expr *expr)
{
    return trace_each(t, expr, trace_expression);
}

static struct object trace_list(struct trace *t, const struct expr *expr, enum object_kind kind)
{
    struct list list = trace_items(t, expr);
    list_check_size(&t->graph, list);
    /* The items are this function's own, fresh from trace_items. */
    for (int i = 0; kind == OBJECT_LIST && i < list.count; i++)
        if (list.items[i].kind == OBJECT_RESULTS)
            ((struct object *)list.items)[i] = object_sole(list.items[i]);
    return object_list(kind, list.items, list.count);
}

static struct object trace_unary(struct trace *t, const struct expr *expr)
{
    struct object operand = trace_operand(t, expr->base);
    trace_point_at(t, expr->offset);
    return trace_call_library(t, expr->text,
                              (struct call_arguments){1, &operand, .written_as = expr->quoted});
}

static struct object trace_chain(struct trace *t, const struct expr *expr)
{
    struct object operands[2] = {trace_operand(t, expr->base)};
    for (int i = 0; i < expr->n_items; i++) {
        const struct expr_item *item = &expr->items[i];
        operands[1] = trace_operand(t, item->value);
        trace_point_at(t, item->offset);
        operands[0] = trace_call_library(
            t, item->name, (struct call_arguments){2, operands, .written_as = item->quoted});
    }
    return operands[0];
}

const char *const *trace_item_names(struct trace *t, const struct expr *call)
{
    const char **names = GRAPH_NEW(&t->graph, const char *, call->n_items);
    for (int i = 0; i < call->n_items; i++)
        names[i] = call->items[i].name;
    return names;
}

struct call_arguments trace_arguments(struct trace *t, const struct expr *call)
{
    struct list list = trace_items(t, call);
    return (struct call_arguments){list.count, list.items, trace_item_names(t, call)};
}

/* A built-in that traces its own arguments gives them their meaning, so the interceptor of an
 * enclosing one is set aside. */
static struct object trace_syntax(struct trace *t, const struct builtin *builtin,
                                  const struct expr *expr)
{
    const struct interceptor *outer = t->interceptor;
    t->interceptor = NULL;
    struct object result = builtin->trace_syntax(&t->graph, expr);
    t->interceptor = outer;
    return result;
}

static struct object trace_call_expression(struct trace *t, const struct expr *expr)
{
    struct object result;
    if (t->interceptor && t->interceptor->before_arguments &&
        t->interceptor->before_arguments(t, expr, &result))
        return result;
    const char *name = trace_symbol_name(t, expr->symbol);
    const struct library_function *function = library_find(t->library, name);
    if (function && function->builtin && function->builtin->trace_syntax &&
        !trace_user_function(t, name))
        return trace_syntax(t, function->builtin, expr);
    struct list operands = trace_each(t, expr, trace_operand);
    struct call_arguments arguments = {operands.count, operands.items, trace_item_names(t, expr)};
    result = trace_call(t, name, arguments);
    if (t->graph.dry && !t->frame->in_prelude)
        dry_trace_result(t, arguments, result);
    return result;
}

static struct object trace_suffix(struct trace *t, const struct expr *expr)
{
    struct object base = trace_expression(t, expr->base);
    struct list indices = trace_items(t, expr);
    if (expr->kind == EXPR_FIELD)
        return object_field(&t->graph, base, expr->text);
    return object_index(&t->graph, base, indices);
}

static struct object literal(struct object object)
{
    object.literal = true;
    return object;
}

static struct object trace_by_kind(struct trace *t, const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_INTEGER:
        return literal(object_integer(expr->integer));
    case EXPR_FLOAT:
        return literal((struct object){OBJECT_FLOAT, .real = expr->real,
                                       .written = written_parse(expr->text)});
    case EXPR_BOOL:
        return literal(object_bool(expr->integer));
    case EXPR_STRING:
        return (struct object){.kind = OBJECT_STRING, .string = expr->text};
    case EXPR_ELLIPSIS:
        return (struct object){.kind = OBJECT_ELLIPSIS};
    case EXPR_NAME:
        return trace_variable(t, expr->symbol);
    case EXPR_LIST:
        return trace_list(t, expr, expr->bare ? OBJECT_RESULTS : OBJECT_LIST);
    case EXPR_SLICE:
        return trace_list(t, expr, OBJECT_SLICE);
    case EXPR_UNARY:
        return trace_unary(t, expr);
    case EXPR_CHAIN:
        return trace_chain(t, expr);
    case EXPR_CALL:
        return trace_call_expression(t, expr);
    case EXPR_FIELD:
    case EXPR_INDEX:
        return trace_suffix(t, expr);
    case EXPR_NULL:
        break;
    }
    return (struct object){.kind = OBJECT_NULL};
}

struct object trace_operand(struct trace *t, const struct expr *expr)
{
    trace_point_at(t, expr->offset);
    graph_share_time(&t->graph);
    if (++t->depth > MAX_DEPTH)
        graph_fail(&t->graph, E_LIMIT,
                   "calls and expressions nest more than %d deep; does a function call itself?",
                   MAX_DEPTH);
    struct object object = trace_by_kind(t, expr);
    t->depth--;
    return object;
}

struct object trace_expression(struct trace *t, const struct expr *expr)
{
    return object_pin(&t->graph, trace_operand(t, expr));
}
