/* What names and handles hold. A value is immutable once shared, counted, and touched only by the
 * loop thread. */
#pragma once

#include "device/buffer.h"
#include "device/user_kernel.h"
#include "lang/ast.h"
#include "ops/shape.h"
#include "store/dictionary.h"
#include "store/disk/saved_copy.h"
#include "store/dtype.h"
#include "store/model.h"

enum {
    MAX_COLUMNS = 1 << 16
};

struct array {
    struct dtype dtype;
    struct shape shape;
    struct view planes[MAX_PLANES]; /* as many as the dtype has; the others have no buffer */
    /* A bool for each element, false at a null; no buffer if there can be none. A byte rather than
     * a bit, so that it is sliced, gathered and shared as any array is. */
    struct view valid;
    struct dictionary *dictionary; /* of a str array; a reference */
    uint64_t magnitude; /* of a decimal: no digits are further from zero; 0 if that is unknown */
};

struct column {
    char *name;
    struct array array;
};

/* A plain number that was given a name (`rate = 0.1`) stays a plain number in later pipelines: it
 * takes the type of the array that it meets, and gives a size without a read from the device.
 * So does a string, which is then its dictionary's only text. */
struct number {
    bool known;
    bool is_list; /* the array was a list of such numbers, and takes a parameter's type likewise */
    union scalar value; /* of the array's type */
};

enum value_kind {
    VALUE_ARRAY,
    VALUE_TABLE,
    VALUE_FUNCTION, /* a stored pipeline: `script` has one statement, which defines it */
    VALUE_KERNEL,
    VALUE_MODEL, /* a function with its weights: `model`, and `columns` of any number and shapes */
    VALUE_PREPARED,   /* the text of a request, kept to be run again: `script` */
    VALUE_UNREADABLE, /* whatever a saved file with a bad head holds; never loaded */
};

struct value {
    int refs;
    enum value_kind kind;
    uint64_t id; /* never used again */
    struct array array;
    struct number number;
    int n_columns; /* at least one; distinct names, one device, and the same first axis */
    struct column *columns;
    struct script *script;      /* a reference */
    struct model *model;        /* a reference */
    struct user_kernel *kernel; /* with a reference to its program */
    /* A reference, while the contents are only in this file. Until request_load has brought them,
     * the arrays are mere descriptions and no job may use them. */
    struct saved_copy *unloaded;
    uint64_t charged_bytes; /* to the host account */
};

/* Fills in a contiguous array on new buffers, which a job has yet to write. Checks the shape. */
enum status array_init(struct array *array, struct device *device, struct dtype dtype,
                       const struct shape *shape, bool nullable, struct error *err);
/* Another holder of the same buffers and dictionary. */
struct array array_share(const struct array *array);
void array_fini(struct array *array);
/* Of its elements, mask and dictionary. */
uint64_t array_size_bytes(const struct array *array);

/* Zeroed but for its kind, `n_columns` zeroed columns and one reference; the caller fills in the
 * rest, which the value then owns. NULL when out of host memory. */
struct value *value_new(enum value_kind kind, int n_columns);
/* These accept NULL and half-built values. */
struct value *value_ref(struct value *value);
void value_unref(struct value *value);

/* Before a name or handle keeps it: charges its host memory, once, for the rest of its life. */
enum status value_charge(struct value *value, struct error *err);

static inline bool value_is_data(const struct value *value)
{
    return value->kind == VALUE_ARRAY || value->kind == VALUE_TABLE;
}

/* An array is one array, a table has one for each column and a model one for each weight; other
 * values have none. */
int value_array_count(const struct value *value);
struct array *value_array_at(struct value *value, int index);
/* NULL for a value with no array. */
struct device *value_device(const struct value *value);
/* "an array", "a table", ... */
const char *value_kind_phrase(enum value_kind kind);
/* Checks what a table promises of its columns. */
enum status value_check_table(const struct value *table, struct error *err);
