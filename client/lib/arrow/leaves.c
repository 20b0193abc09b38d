#include "leaves.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "metadata.h"

/* An extension type means more than its fields do. */
static bool stands_for_fields(const struct ArrowSchema *schema)
{
    return schema->format && strcmp(schema->format, "+s") == 0 && schema->n_children > 0 &&
           !arrow_extension_name(schema).bytes;
}

/* False when out of memory. */
static bool add_fields(struct byte_buffer *found, const struct arrow_leaf *outer)
{
    for (int64_t i = 0; i < outer->schema->n_children; i++) {
        struct arrow_leaf leaf = *outer;
        leaf.schema = outer->schema->children[i];
        leaf.path[leaf.depth++] = i;
        if (asprintf(&leaf.name, "%s%s%s", outer->name, outer->depth ? "." : "",
                     leaf.schema->name ? leaf.schema->name : "") < 0)
            return false;
        bool is_leaf = leaf.depth == MAX_STRUCT_DEPTH || !stands_for_fields(leaf.schema);
        bool is_added =
            is_leaf ? buffer_append(found, &leaf, sizeof(leaf)) : add_fields(found, &leaf);
        if (!is_leaf || !is_added)
            free(leaf.name);
        if (!is_added)
            return false;
    }
    return true;
}

gpuc_status arrow_leaves_init(struct arrow_leaves *leaves, const struct ArrowSchema *table,
                              gpuc_error *err)
{
    struct byte_buffer found = {0};
    bool is_whole = add_fields(&found, &(struct arrow_leaf){(char[]){""}, table});
    *leaves =
        (struct arrow_leaves){(struct arrow_leaf *)found.data, found.size / sizeof(*leaves->items)};
    return is_whole ? GPUC_OK : FAIL_MEMORY(err);
}

void arrow_leaves_fini(struct arrow_leaves *leaves)
{
    for (size_t i = 0; i < leaves->count; i++)
        free(leaves->items[i].name);
    free(leaves->items);
}

/* `rows` is a struct that holds `array`, which is `level` steps along the leaf's path. Going down,
 * the rows become one struct with the offsets and the nulls of all those passed. */
static gpuc_status append_below(const struct arrow_leaf *leaf, int level,
                                struct arrow_column *column, const struct ArrowArray *rows,
                                const struct ArrowArray *array, bool may_share, gpuc_error *err)
{
    if (level == leaf->depth)
        return arrow_column_append(column, rows, array, may_share, err);
    if (!array || array->offset < 0 || array->n_buffers < 1 || rows->length < 0 ||
        array->n_children <= leaf->path[level] || array->length - rows->offset < rows->length)
        return FAIL(err, GPUC_E_INVALID, "the Arrow array does not match its schema");
    const void *validity = array->buffers[0];
    struct ArrowArray inner = {rows->length, array->null_count, rows->offset + array->offset,
                               .n_buffers = 1, .buffers = &validity};
    uint8_t *both = NULL;
    if (rows->null_count && rows->buffers[0]) {
        validity = both = calloc((size_t)(inner.offset + inner.length) / 8 + 1, 1);
        if (!both)
            return FAIL_MEMORY(err);
        inner.null_count = -1;
        for (int64_t i = 0, bit = inner.offset; i < inner.length; i++, bit++)
            if (!arrow_is_null(rows, i) && !arrow_is_null(array, rows->offset + i))
                both[bit / 8] |= (uint8_t)(1U << bit % 8);
    }
    gpuc_status status = append_below(leaf, level + 1, column, &inner,
                                      array->children[leaf->path[level]], may_share, err);
    free(both);
    return status;
}

gpuc_status arrow_leaf_append(const struct arrow_leaf *leaf, struct arrow_column *column,
                              const struct ArrowArray *batch, bool may_share, gpuc_error *err)
{
    return append_below(leaf, 1, column, batch, batch->children[leaf->path[0]], may_share, err);
}
