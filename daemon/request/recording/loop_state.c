#include "request/recording/loop_state.h"

#include "interp/globals.h"
#include "tensor/gradient/variable.h"

struct state_walk {
    struct loop_state *state;
    struct fingerprint *print;
    const struct scope *iteration;
};

/* The iteration's own nodes are counted from its first, and stand apart by their sign. */
static void add_id(const struct state_walk *walk, int64_t id)
{
    int64_t own = id - (int64_t)walk->iteration->first_id;
    fingerprint_add_word(walk->print, own >= 0);
    fingerprint_add_word(walk->print, (uint64_t)(own >= 0 ? own : id));
}

static void add_reference(const struct state_walk *walk, const struct node *node)
{
    add_id(walk, node ? (int64_t)node->id : 0);
}

static void add_notes(const struct state_walk *walk, const struct node *node)
{
    for (enum node_note_kind kind = 0; kind < NOTE_KIND_COUNT; kind++) {
        const union node_word *note = node_note(node, kind);
        fingerprint_add_word(walk->print, note != NULL);
        if (note && kind != NOTE_HISTORY)
            fingerprint_add_word(walk->print, note->id);
    }
    const struct variable_history *history = node_history(node);
    fingerprint_add_word(walk->print, history ? (uint64_t)history->count : 0);
    for (int i = 0; history && i < history->count; i++)
        add_id(walk, history->items[i]);
}

/* Only these nodes hold a buffer that may be changed in place. One that anything else holds may be
 * met again by another way, so it must stay the same buffer. */
static void add_nodes(const struct state_walk *walk)
{
    struct fingerprint *print = walk->print;
    struct graph *g = print->g;
    struct node_list *nodes = &walk->state->nodes;
    for (struct node *node = walk->iteration->nodes; node; node = node->older) {
        VECTOR_PUSH(g, *nodes, node);
        fingerprint_add_array(print,
                              &(struct array){dtype_of(node->type), node->shape, {node->memory}});
        add_notes(walk, node);
    }
    int *n_holders = GRAPH_NEW(g, int, print->buffers.count);
    for (int i = 0; i < nodes->count && g->is_recorded; i++)
        n_holders[node_table_find(&print->slots, nodes->items[i]->memory.buffer->id)->index]++;
    for (int slot = 0; slot < print->buffers.count; slot++) {
        const struct buffer *buffer = print->buffers.items[slot];
        fingerprint_add_word(print, buffer->refs == n_holders[slot] ? 0 : buffer->id);
    }
}

static void add_tensor(const struct state_walk *walk, const struct tensor *tensor)
{
    fingerprint_add_dtype(walk->print, tensor->dtype);
    if (tensor->dictionary) {
        fingerprint_add_word(walk->print, tensor->dictionary->kept->id);
        add_reference(walk, tensor->dictionary->offsets);
        add_reference(walk, tensor->dictionary->bytes);
        add_reference(walk, tensor->dictionary->picks);
    }
    for (int plane = 0; plane < MAX_PLANES; plane++)
        add_reference(walk, tensor->planes[plane]);
    add_reference(walk, tensor->valid);
    add_reference(walk, tensor->keep);
}

static void add_object(const struct state_walk *walk, const struct object *object)
{
    struct fingerprint *print = walk->print;
    graph_spend(print->g, 1);
    fingerprint_add_word(print, (uint64_t)object->kind << 2 | object->literal << 1 |
                                    object->was_plain_list);
    switch (object->kind) {
    case OBJECT_BOOL:
    case OBJECT_INTEGER:
    case OBJECT_LOCAL:
        fingerprint_add_bytes(print, &object->integer, sizeof(object->integer));
        break;
    case OBJECT_FLOAT:
        fingerprint_add_bytes(print, &object->real, sizeof(object->real));
        break;
    case OBJECT_STRING:
        fingerprint_add_text(print, object->string);
        break;
    case OBJECT_TYPE:
        fingerprint_add_dtype(print, object->dtype);
        break;
    case OBJECT_TENSOR:
        add_tensor(walk, &object->tensor);
        break;
    case OBJECT_TABLE:
        fingerprint_add_word(print, (uint64_t)object->table.n_columns);
        for (int i = 0; i < object->table.n_columns && print->g->is_recorded; i++) {
            fingerprint_add_text(print, object->table.names[i]);
            add_tensor(walk, &object->table.columns[i]);
        }
        break;
    case OBJECT_LIST:
    case OBJECT_RESULTS:
    case OBJECT_SLICE:
        fingerprint_add_word(print, (uint64_t)object->list.count);
        for (int i = 0; i < object->list.count && print->g->is_recorded; i++)
            add_object(walk, &object->list.items[i]);
        break;
    case OBJECT_ABSENT:
    case OBJECT_NULL:
    case OBJECT_ELLIPSIS:
        break;
    }
}

struct free_number loop_state_input(const struct object *number)
{
    if (number->kind == OBJECT_FLOAT)
        return (struct free_number){FREE_INPUT, TYPE_F64, .value.f = number->real};
    enum type type = number->kind == OBJECT_BOOL   ? TYPE_BOOL
                     : number->integer > INT64_MAX ? TYPE_U64
                                                   : TYPE_I64;
    return (struct free_number){FREE_INPUT, type, .value.u = (uint64_t)number->integer};
}

static void add_variable(const struct state_walk *walk, struct script_variable *variable)
{
    struct object *object = &variable->object;
    if (!variable->set)
        return;
    bool is_carried = variable->owner == walk->iteration;
    fingerprint_add_word(walk->print, (uintptr_t)variable);
    fingerprint_add_word(walk->print, (variable->declared_in == walk->iteration) << 3 |
                                          is_carried << 2 | object_is_number(*object) << 1 |
                                          object->literal);
    if (!is_carried) {
        fingerprint_add_bytes(walk->print, object, sizeof(*object));
    } else if (object_is_number(*object)) {
        fingerprint_add_word(walk->print, loop_state_input(object).type);
        VECTOR_PUSH(walk->print->g, walk->state->numbers, object);
    } else {
        add_object(walk, object);
    }
}

static void add_surroundings(const struct state_walk *walk, const struct trace *t)
{
    uint64_t n_changes = t->graph.root.n_changes;
    for (const struct scope *scope = t->graph.scopes; scope; scope = scope->older)
        n_changes += scope == walk->iteration ? 0 : scope->n_changes;
    fingerprint_add_word(walk->print, n_changes);
    fingerprint_add_word(walk->print, (uint64_t)t->results.count);
    fingerprint_add_word(walk->print, HASH_COUNT(t->globals));
}

void loop_state_take(struct loop_state *state, struct trace *t, struct scope *scratch)
{
    struct graph *g = &t->graph;
    struct scope *iteration = g->scope;
    struct state_walk walk = {state, &state->print, iteration};
    *state = (struct loop_state){fingerprint_start(g, (size_t)t->frame->script->n_symbols)};
    g->scope = scratch;
    add_surroundings(&walk, t);
    add_nodes(&walk);
    graph_spend(g, (size_t)t->frame->script->n_symbols);
    for (int i = 0; i < t->frame->script->n_symbols; i++)
        add_variable(&walk, &t->frame->variables[i]);
    for (struct global *global = t->written; global; global = global->next_written)
        add_variable(&walk, &global->variable);
    g->scope = iteration;
}

bool loop_states_match(const struct loop_state *a, const struct loop_state *b)
{
    return a->print.words.count == b->print.words.count &&
           memcmp(a->print.words.items, b->print.words.items,
                  (size_t)a->print.words.count * sizeof(uint64_t)) == 0;
}
