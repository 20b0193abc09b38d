/* Objects to and from stored values. */
#include "tensor/object.h"

#include <string.h>

#include "tensor/decimal/magnitude.h"
#include "tensor/filter.h"
#include "tensor/literal.h"
#include "tensor/move.h"
#include "tensor/tensor.h"
#include "tensor/texts.h"

enum {
    MAX_LIST_DEPTH = 16,
    MAX_LIST_ITEMS = 1 << 20,
};

const char *object_describe(struct graph *g, struct object object)
{
    static const char *const phrases[] = {
        [OBJECT_ABSENT] = "nothing",     [OBJECT_NULL] = "null",      [OBJECT_BOOL] = "a bool",
        [OBJECT_INTEGER] = "an integer", [OBJECT_FLOAT] = "a float",  [OBJECT_LIST] = "a list",
        [OBJECT_SLICE] = "a slice",      [OBJECT_ELLIPSIS] = "'...'", [OBJECT_TABLE] = "a table",
    };
    switch (object.kind) {
    case OBJECT_STRING:
        return graph_printf(g, "the string \"%s\"", object.string);
    case OBJECT_TYPE:
        return graph_printf(g, "the type %s", dtype_name(object.dtype).text);
    case OBJECT_RESULTS:
        return graph_printf(g, "%d results", object.list.count);
    case OBJECT_TENSOR:
        return graph_printf(g, "%s%s", dtype_name(object.tensor.dtype).text,
                            shape_text(tensor_shape(object.tensor)).text);
    default:
        return object.kind < ARRAY_LEN(phrases) ? phrases[object.kind] : "local memory";
    }
}

bool object_is_plain_list(struct graph *g, struct object object)
{
    for (int i = 0; object.kind == OBJECT_LIST && i < object.list.count; i++) {
        const struct object *item = &object.list.items[i];
        graph_spend(g, 1);
        if (!object_is_number(*item) && item->kind != OBJECT_NULL &&
            !object_is_plain_list(g, *item))
            return false;
    }
    return object.kind == OBJECT_LIST;
}

struct object object_spell_type(struct graph *g, struct object object)
{
    if (object.kind != OBJECT_TYPE)
        return object;
    return (struct object){OBJECT_STRING,
                           .string = graph_printf(g, "%s", dtype_name(object.dtype).text)};
}

bool object_holds_table(struct graph *g, struct object object)
{
    graph_spend(g, 1);
    for (int i = 0; object_has_items(object) && i < object.list.count; i++)
        if (object_holds_table(g, object.list.items[i]))
            return true;
    return object.kind == OBJECT_TABLE;
}

static struct tensor tensor_from_array(struct graph *g, const struct array *array)
{
    struct tensor tensor = {.dtype = array->dtype};
    if (array->dictionary)
        tensor.dictionary = texts_trace_dictionary(g, array->dictionary);
    for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
        tensor.planes[plane] = node_memory(g, dtype_plane_type(array->dtype, plane), &array->shape,
                                           &array->planes[plane]);
    if (array->valid.buffer)
        tensor.valid = node_memory(g, TYPE_BOOL, &array->shape, &array->valid);
    if (array->magnitude)
        magnitude_note(g, tensor.planes[0], array->magnitude);
    return tensor;
}

static struct object plain_object(struct graph *g, const struct array *array, union scalar value)
{
    switch (array->dtype.id) {
    case TYPE_BOOL:
        return object_bool(value.i);
    case TYPE_U64:
        return object_integer(value.u);
    case TYPE_F64:
        return object_float(value.f);
    case TYPE_STR:
        return (struct object){.kind = OBJECT_STRING,
                               .string = graph_printf(g, "%.*s", (int)array->dictionary->offsets[1],
                                                      array->dictionary->bytes)};
    default:
        return object_integer(value.i);
    }
}

struct object object_from_value(struct graph *g, const struct value *value)
{
    if (value->number.known && value->array.dtype.id == TYPE_STR && value->unloaded)
        return (struct object){.kind = OBJECT_STRING, .string = ""};
    if (value->number.known)
        return plain_object(g, &value->array, value->number.value);
    if (value->kind == VALUE_ARRAY)
        return (struct object){OBJECT_TENSOR, .was_plain_list = value->number.is_list,
                               .tensor = tensor_from_array(g, &value->array)};
    const char **names = GRAPH_NEW(g, const char *, value->n_columns);
    struct tensor *columns = GRAPH_NEW(g, struct tensor, value->n_columns);
    for (int i = 0; i < value->n_columns; i++) {
        names[i] = value->columns[i].name;
        columns[i] = tensor_from_array(g, &value->columns[i].array);
    }
    return object_table((struct table){value->n_columns, names, columns});
}

static void note_device(struct graph *g, struct device **device, const struct node *node)
{
    if (!node || !node->device)
        return;
    if (*device && *device != node->device)
        graph_fail(g, E_DEVICE, "part of this value is on %s and part on %s",
                   device_info(*device)->name, device_info(node->device)->name);
    *device = node->device;
}

/* Settles the tensors of one value, and ties them to one device. */
static void finish_tensors(struct graph *g, struct tensor *tensors, int count)
{
    struct device *device = NULL;
    for (int i = 0; i < count; i++) {
        tensors[i] = tensor_settle(g, tensors[i]);
        for (int plane = 0; plane < MAX_PLANES; plane++)
            note_device(g, &device, tensors[i].planes[plane]);
        note_device(g, &device, tensors[i].valid);
        note_device(g, &device, tensors[i].dictionary ? tensors[i].dictionary->bytes : NULL);
    }
    if (!device)
        device = g->default_device;
    for (int i = 0; i < count; i++)
        tensors[i] = TENSOR_MOVE(g, texts_place(g, tensors[i], device), node_pin, device);
}

struct object object_finish(struct graph *g, struct object object)
{
    object = object_sole(object);
    if (object.kind == OBJECT_RESULTS)
        graph_fail(g, E_TYPE,
                   "this gives %d results where one is needed; pick one with [0], or give each a "
                   "name, as in 'a, b = ...'",
                   object.list.count);
    if (object.kind != OBJECT_TABLE) {
        struct tensor tensor = object_to_tensor(g, object, "a result");
        finish_tensors(g, &tensor, 1);
        return object_tensor(tensor);
    }
    struct tensor *columns = GRAPH_NEW(g, struct tensor, object.table.n_columns);
    memcpy(columns, object.table.columns, (size_t)object.table.n_columns * sizeof(*columns));
    finish_tensors(g, columns, object.table.n_columns);
    object.table.columns = columns;
    return object;
}

static struct array array_from_tensor(struct graph *g, struct tensor tensor)
{
    struct array array = {tensor.dtype, *tensor_shape(tensor),
                          .dictionary = texts_store_dictionary(tensor)};
    for (int plane = 0; plane < dtype_plane_count(tensor.dtype); plane++)
        array.planes[plane] = tensor.planes[plane]->memory;
    if (tensor.valid)
        array.valid = tensor.valid->memory;
    if (tensor.dtype.id == TYPE_DECIMAL)
        array.magnitude = magnitude_to_store(g, tensor.planes[0]);
    return array_share(&array);
}

struct value *object_to_value(struct graph *g, struct object object)
{
    if (object.kind == OBJECT_TENSOR) {
        struct value *value = graph_hold_value(g, value_new(VALUE_ARRAY, 0));
        value->array = array_from_tensor(g, object.tensor);
        return value;
    }
    struct value *value = graph_hold_value(g, value_new(VALUE_TABLE, object.table.n_columns));
    for (int i = 0; i < value->n_columns; i++) {
        graph_spend(g, 1);
        value->columns[i].array = array_from_tensor(g, object.table.columns[i]);
        value->columns[i].name = strdup(object.table.names[i]);
        if (!value->columns[i].name)
            graph_fail_memory(g);
    }
    return value;
}

/* Variables let a short text build a list that is very deep, or whose parts repeat exponentially.
 * Both are refused, so that code may walk any list recursively. */
static void measure_list(struct graph *g, struct list list, int depth, int64_t *n_items)
{
    *n_items += list.count;
    graph_spend(g, (size_t)list.count);
    if (depth > MAX_LIST_DEPTH || *n_items > MAX_LIST_ITEMS)
        graph_fail(g, E_LIMIT, "a list is nested at most %d deep and has at most %d items in all",
                   MAX_LIST_DEPTH, MAX_LIST_ITEMS);
    for (int i = 0; i < list.count; i++)
        if (object_has_items(list.items[i]))
            measure_list(g, list.items[i].list, depth + 1, n_items);
}

void list_check_size(struct graph *g, struct list list)
{
    int64_t n_items = 0;
    measure_list(g, list, 1, &n_items);
}

static void tensor_list_nodes(struct graph *g, struct tensor tensor, uint64_t first_id,
                              struct node_list *list)
{
    const struct traced_dictionary texts =
        tensor.dictionary ? *tensor.dictionary : (struct traced_dictionary){0};
    struct node *nodes[] = {tensor.planes[0], tensor.planes[1], tensor.valid, tensor.keep,
                            texts.offsets,    texts.bytes,      texts.picks};
    _Static_assert(MAX_PLANES == 2, "each plane is listed");
    for (size_t i = 0; i < ARRAY_LEN(nodes); i++)
        if (nodes[i] && nodes[i]->id >= first_id)
            VECTOR_PUSH(g, *list, nodes[i]);
}

void object_list_nodes(struct graph *g, struct object object, uint64_t first_id,
                       struct node_list *list)
{
    graph_spend(g, 1);
    if (object.kind == OBJECT_TENSOR)
        tensor_list_nodes(g, object.tensor, first_id, list);
    for (int i = 0; object.kind == OBJECT_TABLE && i < object.table.n_columns; i++)
        tensor_list_nodes(g, object.table.columns[i], first_id, list);
    for (int i = 0; object_has_items(object) && i < object.list.count; i++)
        object_list_nodes(g, object.list.items[i], first_id, list);
}
