#include "request/explain.h"

#include <inttypes.h>
#include <string.h>

#include "ir/caption.h"
#include "lang/ast.h"

enum {
    LINE_COLUMNS = 100
};

#define INDENT "     "

/* A list of arrays, which goes on in a new line where one is full. */
struct array_list {
    const char *verb, *text;
    size_t column;
};

static void list_add(struct graph *g, struct array_list *list, const char *item)
{
    size_t length = strlen(item) + 2;
    const char *before = ", ";
    if (!*list->text || list->column + length > LINE_COLUMNS) {
        before = !*list->text ? graph_printf(g, INDENT "%-7s", list->verb) : ",\n" INDENT "       ";
        list->column = strlen(INDENT "writes ");
    }
    list->column += length;
    list->text = graph_printf(g, "%s%s%s", list->text, before, item);
}

static const char *lists_text(struct graph *g, const struct array_list *reads,
                              const struct array_list *writes)
{
    return graph_printf(g, "%s%s%s%s", reads->text, *reads->text ? "\n" : "", writes->text,
                        *writes->text ? "\n" : "");
}

const char *explain_place(struct graph *g)
{
    struct site site = g->site;
    if (!site.script)
        return NULL;
    int line = 1;
    const char *at = site.script->text, *end = at + site.offset;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++, graph_spend(g, 1))
        line++;
    return graph_printf(g, "line %d%s%s", line, site.function ? " of " : "",
                        site.function ? site.function : "");
}

const char *explain_shape(struct graph *g, const struct node *node)
{
    const struct node_caption *caption = node_caption_find(node);
    const char *dims = "";
    for (int axis = 0; axis < node->shape.rank; axis++)
        dims = graph_printf(g, "%s%s%s%" PRId64, dims, axis ? ", " : "",
                            caption && caption->estimated_axes >> axis & 1 ? "~" : "",
                            node->shape.dims[axis]);
    return node->shape.rank ? graph_printf(g, "[%s]", dims) : "";
}

/* A view goes by the name of what it shows, and anything else by the step that wrote it. */
static const char *describe_array(struct graph *g, const struct node *node, int writer,
                                  bool is_read)
{
    const char *shape = explain_shape(g, node);
    for (const struct node *at = node;; at = at->inputs[0]) {
        const struct node_caption *caption = node_caption_find(at);
        if (caption && caption->name)
            return graph_printf(g, "%s%s: %s%s",
                                shape_equal(&at->shape, &node->shape) ? "" : "a view of ",
                                caption->name, caption->type_name, shape);
        if (caption && !writer)
            writer = caption->step;
        if (!is_read || at->kind != NODE_VIEW)
            break;
    }
    const char *source = "";
    if (is_read && writer)
        source = graph_printf(g, "step %d: ", writer);
    else if (is_read && node->kind == NODE_DATA)
        source = "constants: ";
    return graph_printf(g, "%s%s%s", source, type_name(node->type), shape);
}

struct explainer explainer_start(struct graph *g, const struct stage *stage,
                                 const struct plan *plan)
{
    return (struct explainer){g, stage, plan, GRAPH_NEW(g, int, plan->n_storages)};
}

const char *explain_step(struct explainer *e, const struct planned_step *planned, int number)
{
    struct graph *g = e->g;
    struct array_list reads = {"reads", ""}, writes = {"writes", ""};
    for (int i = 0; i < planned->step.n_slots; i++) {
        int index = planned->slots[i].storage;
        const struct plan_storage *storage = &e->plan->storages[index];
        const struct node *node = e->stage->nodes.items[storage->place], *before = node;
        if (storage->kind == STORAGE_RESIDENT && !e->writers[index])
            before = e->stage->nodes.items[e->plan->inputs[INPUT_BUFFER].items[storage->input]];
        enum slot_use use = planned->step.slots[i].use;
        if (node->kind == NODE_STEP) /* an output that nothing uses */
            continue;
        if (use != SLOT_WRITE)
            list_add(g, &reads, describe_array(g, before, e->writers[index], true));
        if (use != SLOT_READ) {
            list_add(g, &writes, describe_array(g, node, 0, false));
            node_caption_add(g, node)->step = e->writers[index] = number;
        }
    }
    return lists_text(g, &reads, &writes);
}

const char *explain_transfer(struct graph *g, const struct node *transfer, int number)
{
    struct array_list reads = {"reads", ""}, writes = {"writes", ""};
    list_add(g, &reads, describe_array(g, transfer->inputs[0], 0, true));
    list_add(g, &writes, describe_array(g, transfer, 0, false));
    node_caption_add(g, transfer)->step = number;
    return lists_text(g, &reads, &writes);
}
