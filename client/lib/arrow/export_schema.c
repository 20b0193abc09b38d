/* The Arrow schema of a value. Every field is marked nullable, so that it depends on the types
 * alone. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "export_schema.h"

/* An ArrowSchema's private_data. */
struct schema_private {
    char format[sizeof("+w:-9223372036854775808")];
    char *name;
    struct ArrowSchema dictionary;
    struct ArrowSchema **pointers;
    struct ArrowSchema children[];
};

static void release_schema(struct ArrowSchema *schema)
{
    struct schema_private *owned = schema->private_data;
    for (int64_t i = 0; i < schema->n_children; i++)
        ARROW_RELEASE(&owned->children[i]);
    ARROW_RELEASE(&owned->dictionary);
    free(owned->name);
    free(owned->pointers);
    free(owned);
    schema->release = NULL;
}

/* The children start out released. After a failure `out` may need releasing. */
static struct schema_private *begin(struct ArrowSchema *out, const char *format, const char *name,
                                    size_t n_children)
{
    struct schema_private *owned =
        calloc(1, sizeof(*owned) + n_children * sizeof(*owned->children));
    if (!owned)
        return NULL;
    snprintf(owned->format, sizeof(owned->format), "%s", format);
    owned->name = strdup(name ? name : "");
    owned->pointers = calloc(n_children + 1, sizeof(*owned->pointers));
    *out = (struct ArrowSchema){owned->format,
                                owned->name,
                                .flags = ARROW_FLAG_NULLABLE,
                                .n_children = (int64_t)n_children,
                                .children = owned->pointers,
                                .release = release_schema,
                                .private_data = owned};
    if (!owned->name || !owned->pointers)
        return NULL;
    for (size_t i = 0; i < n_children; i++)
        owned->pointers[i] = &owned->children[i];
    return owned;
}

static bool describe_element(const struct shared_value *shared, const gpuc_array *array,
                             const char *name, struct ArrowSchema *out)
{
    if (array->type == GPUC_DECIMAL) {
        char format[sizeof("d:255,255")];
        snprintf(format, sizeof(format), "d:%d,%d", array->precision, array->scale);
        return begin(out, format, name, 0);
    }
    if (array->type != GPUC_STR)
        return begin(out, arrow_format_of(array->type), name, 0);
    if (!shared->keeps_dictionaries)
        return begin(out, export_text_bytes(array) > INT32_MAX ? "U" : "u", name, 0);
    struct schema_private *owned = begin(out, "i", name, 0);
    if (!owned)
        return false;
    out->dictionary = &owned->dictionary;
    return begin(out->dictionary, "U", NULL, 0);
}

static bool describe_array(const struct shared_value *shared, const gpuc_array *array,
                           struct ArrowSchema *out)
{
    const char *name = array->name;
    for (int axis = 1; axis < array->rank; axis++, name = "item") {
        struct schema_private *list = begin(out, "", name, 1);
        if (!list)
            return false;
        snprintf(list->format, sizeof(list->format), "+w:%" PRId64, array->shape[axis]);
        out = list->children;
    }
    return describe_element(shared, array, name, out);
}

static bool describe_table(const struct shared_value *shared, struct ArrowSchema *out)
{
    const gpuc_value *table = shared->value;
    struct schema_private *owned = begin(out, "+s", NULL, table->n_arrays);
    for (size_t i = 0; owned && i < table->n_arrays; i++)
        if (!describe_array(shared, &table->arrays[i], &owned->children[i]))
            return false;
    return owned;
}

bool export_schema(const struct shared_value *shared, struct ArrowSchema *out)
{
    out->release = NULL;
    bool succeeded = shared->value->kind == GPUC_TABLE
                         ? describe_table(shared, out)
                         : describe_array(shared, shared->value->arrays, out);
    if (!succeeded)
        ARROW_RELEASE(out);
    return succeeded;
}
