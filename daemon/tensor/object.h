/* What an expression of the pipeline language stands for while it is traced. Objects are small
 * and passed by value; what they point to belongs to the graph and never changes. */
#pragma once

#include "store/value.h"
#include "tensor/decimal/written.h"
#include "tensor/tensor.h"

struct list {
    int count;
    const struct object *items;
};

enum object_kind {
    OBJECT_ABSENT, /* an argument or a part of a slice that was left out */
    OBJECT_NULL,
    /* Plain numbers live on the host and take the type of the array that they meet. */
    OBJECT_BOOL,
    OBJECT_INTEGER, /* from INT64_MIN to UINT64_MAX */
    OBJECT_FLOAT,
    OBJECT_STRING,
    OBJECT_TYPE,
    OBJECT_LIST,
    OBJECT_RESULTS, /* a `list` that is a function's several results, not one array */
    OBJECT_SLICE,   /* a `list` of start, stop and step */
    OBJECT_ELLIPSIS,
    OBJECT_TENSOR,
    OBJECT_TABLE,
    OBJECT_LOCAL, /* local memory for a user's kernel: `integer` elements */
};

struct object {
    enum object_kind kind;
    /* A number written in the text. Only for these may the value shape the graph (x ** 2), since
     * a bound value that changes must compile nothing. */
    bool literal;
    /* A tensor that is a list of plain numbers which was given a name or bound. */
    bool was_plain_list;
    int free; /* of a plain number: see ir/free_number.h */
    union {
        wide_int integer; /* BOOL too */
        struct {
            double real;
            struct written_number written; /* its exact value, if that is known */
        };
        const char *string;
        struct dtype dtype;
        struct list list;
        struct tensor tensor;
        struct table table;
    };
};

static inline struct object object_integer(wide_int value)
{
    return (struct object){.kind = OBJECT_INTEGER, .integer = value};
}

static inline struct object object_bool(bool value)
{
    return (struct object){.kind = OBJECT_BOOL, .integer = value};
}

static inline struct object object_float(double value)
{
    return (struct object){.kind = OBJECT_FLOAT, .real = value};
}

static inline struct object object_tensor(struct tensor tensor)
{
    return (struct object){.kind = OBJECT_TENSOR, .tensor = tensor};
}

static inline struct object object_table(struct table table)
{
    return (struct object){.kind = OBJECT_TABLE, .table = table};
}

static inline struct object object_list(enum object_kind kind, const struct object *items,
                                        int count)
{
    return (struct object){.kind = kind, .list = {count, items}};
}

/* The same object, with a value that may be used on the host. */
static inline struct object object_pin(struct graph *g, struct object object)
{
    if (object.free)
        free_number_pin(g, object.free);
    object.free = 0;
    return object;
}

static inline bool object_is_number(struct object object)
{
    return object.kind >= OBJECT_BOOL && object.kind <= OBJECT_FLOAT;
}

/* Whether an optional argument has a value: null stands for Python's None. */
static inline bool object_is_given(struct object object)
{
    return object.kind != OBJECT_ABSENT && object.kind != OBJECT_NULL;
}

static inline bool object_is_sequence(struct object object)
{
    return object.kind == OBJECT_LIST || object.kind == OBJECT_RESULTS;
}

static inline bool object_has_items(struct object object)
{
    return object.kind == OBJECT_LIST || object.kind == OBJECT_RESULTS ||
           object.kind == OBJECT_SLICE;
}

/* The items of a list, or else the object as the only item. */
static inline struct list object_items(const struct object *object)
{
    return object_is_sequence(*object) ? object->list : (struct list){1, object};
}

/* The only one of a function's results, as of chunk(x, 1), where one value is needed. Anything else
 * as it is. */
static inline struct object object_sole(struct object object)
{
    return object.kind == OBJECT_RESULTS && object.list.count == 1 ? object.list.items[0] : object;
}

/* Whether it is a list of nothing but plain numbers and nulls, at any depth. */
bool object_is_plain_list(struct graph *g, struct object object);

/* For errors: "f32[2, 3]", "a table", "the string \"x\"". */
const char *object_describe(struct graph *g, struct object object);

/* A type as a string of its name, which is how it leaves a request; anything else as it is. */
struct object object_spell_type(struct graph *g, struct object object);
/* Whether it is a table, or has one among its items at any depth. */
bool object_holds_table(struct graph *g, struct object object);

/* Fails for a list that is too large or deep. */
void list_check_size(struct graph *g, struct list list);

/* A stored array or table as an object. The caller keeps `value` alive. */
struct object object_from_value(struct graph *g, const struct value *value);
/* A table, or anything that object_to_tensor takes, settled and tied to a device. */
struct object object_finish(struct graph *g, struct object object);

/* Holds the value until the scope ends. The object is finished, and its nodes realized. */
struct value *object_to_value(struct graph *g, struct object object);

/* Adds each node that the object refers to directly, if it is numbered `first_id` or more. */
void object_list_nodes(struct graph *g, struct object object, uint64_t first_id,
                       struct node_list *list);
