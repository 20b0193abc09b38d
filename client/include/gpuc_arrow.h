/* libgpuc and Arrow's C data and stream interfaces. These functions convert between Arrow's structs
 * and the values that gpuc_put takes and gpuc_get gives, and need no connection.
 *
 * Each consumes what it converts, whether it succeeds or not. Memory that has the same layout on
 * both sides is shared, not copied. The manual's page c-api.md lists the types. */
#ifndef GPUC_ARROW_H
#define GPUC_ARROW_H

#include "gpuc.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Arrow's specification fixes these structs, and the guards that let many headers define them. */
#ifndef ARROW_C_DATA_INTERFACE
#define ARROW_C_DATA_INTERFACE

#define ARROW_FLAG_DICTIONARY_ORDERED 1
#define ARROW_FLAG_NULLABLE 2
#define ARROW_FLAG_MAP_KEYS_SORTED 4

struct ArrowSchema {
    const char *format;
    const char *name;
    const char *metadata;
    int64_t flags;
    int64_t n_children;
    struct ArrowSchema **children;
    struct ArrowSchema *dictionary;
    void (*release)(struct ArrowSchema *);
    void *private_data;
};

struct ArrowArray {
    int64_t length;
    int64_t null_count;
    int64_t offset;
    int64_t n_buffers;
    int64_t n_children;
    const void **buffers;
    struct ArrowArray **children;
    struct ArrowArray *dictionary;
    void (*release)(struct ArrowArray *);
    void *private_data;
};

#endif

#ifndef ARROW_C_STREAM_INTERFACE
#define ARROW_C_STREAM_INTERFACE

struct ArrowArrayStream {
    int (*get_schema)(struct ArrowArrayStream *, struct ArrowSchema *out);
    int (*get_next)(struct ArrowArrayStream *, struct ArrowArray *out);
    const char *(*get_last_error)(struct ArrowArrayStream *);
    void (*release)(struct ArrowArrayStream *);
    void *private_data;
};

#endif

enum {
    GPUC_ARROW_DECIMALS_AS_F64 = 1,   /* import a decimal as the nearest f64 */
    GPUC_ARROW_KEEP_DICTIONARIES = 2, /* export str dictionary-encoded, rather than spelt out */
    GPUC_ARROW_ROUND_TIMES = 4,       /* import a time that is too fine rounded, not refuse it */
    /* Import columns as they are stored: with no pandas range index, no shape of a tensor, and no
     * note on a time zone, an order of categories or an extension type. */
    GPUC_ARROW_IGNORE_METADATA = 8
};

typedef struct gpuc_arrow_options {
    size_t size;
    uint64_t flags;
    /* Imports of a table: these columns in this order, rather than all. Others may have any type.
     */
    const char *const *columns;
    size_t n_columns;
    /* Imports: the last gpuc_type that your program can take; by default GPUC_STR. */
    uint64_t newest_type;
} gpuc_arrow_options;

/* A struct array becomes a table, and any other an array. The batches of a stream are joined. A
 * type that gpuc lacks is GPUC_E_TYPE, and an element that would change is GPUC_E_VALUE; the
 * message names every such column, and the status is that of the first. Free `value` with
 * gpuc_value_free, which may be what releases the Arrow array. */
gpuc_status gpuc_arrow_import(struct ArrowSchema *schema, struct ArrowArray *array,
                              const gpuc_arrow_options *options, gpuc_value **value,
                              gpuc_error *err);
gpuc_status gpuc_arrow_import_stream(struct ArrowArrayStream *stream,
                                     const gpuc_arrow_options *options, gpuc_value **value,
                                     gpuc_error *err);
/* What an import guessed or could not keep, for you to show: its notes from `index` 0, and then
 * NULL. They last as long as `value`. Any other value has none. */
const char *gpuc_arrow_note(const gpuc_value *value, size_t index);

/* A table becomes a struct array, and a scalar an array of one element; a stream has one batch.
 * `value` is one that the library made, or has a `release` of yours. It is freed when the last
 * Arrow array that points into it is released, on the thread that does so. */
gpuc_status gpuc_arrow_export(gpuc_value *value, const gpuc_arrow_options *options,
                              struct ArrowSchema *schema, struct ArrowArray *array,
                              gpuc_error *err);
gpuc_status gpuc_arrow_export_stream(gpuc_value *value, const gpuc_arrow_options *options,
                                     struct ArrowArrayStream *stream, gpuc_error *err);

#ifdef __cplusplus
}
#endif

#endif
