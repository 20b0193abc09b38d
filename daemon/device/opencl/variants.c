#include "device/opencl/variants.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDE_GRID_ITEMS = 65535,
    MAX_VARIANTS = 256,
    /* Where the driver chooses the group, any grid may need a new one, and most do not. */
    MAX_CHOSEN_VARIANTS = 8,
};

struct kernel_variant variant_of(const char *kernel_name, int rank, const size_t *items,
                                 const size_t *group)
{
    struct kernel_variant variant = {kernel_name, rank};
    for (int axis = 0; axis < rank; axis++) {
        variant.items[axis] = items[axis];
        if (!group)
            continue;
        size_t n_groups = items[axis] < WIDE_GRID_ITEMS ? 1 : WIDE_GRID_ITEMS / group[axis] + 1;
        variant.items[axis] = n_groups * group[axis];
        variant.group[axis] = group[axis];
    }
    return variant;
}

static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\n");
    return length + (line[length] == '\n');
}

static size_t place_line(struct text *list, const char *line, int max_lines)
{
    size_t length = line_length(line);
    const char *start = text_string(list);
    for (const char *at = start; *at; at += line_length(at), max_lines--)
        if (strncmp(at, line, length) == 0)
            return (size_t)(at - start) + length;
    if (max_lines <= 0)
        return 0;
    text_append(list, line, length);
    return list->failed ? 0 : list->length;
}

size_t variants_place(struct text *list, const struct kernel_variant *variant)
{
    struct text line = {0};
    text_printf(&line, "%s", variant->kernel_name);
    for (int axis = 0; axis < variant->rank; axis++)
        text_printf(&line, " %zu %zu", variant->items[axis], variant->group[axis]);
    text_printf(&line, "\n");
    int max_lines = variant->group[0] ? MAX_VARIANTS : MAX_CHOSEN_VARIANTS;
    size_t end = line.failed ? 0 : place_line(list, line.data, max_lines);
    text_fini(&line);
    return end;
}

void variants_merge(struct text *list, const struct text *more)
{
    for (const char *line = text_string(more); *line; line += line_length(line))
        place_line(list, line, MAX_VARIANTS);
}

bool variants_next(char **cursor, struct kernel_variant *variant)
{
    char *numbers = strsep(cursor, "\n");
    *variant = (struct kernel_variant){strsep(&numbers, " ")};
    for (; numbers && *numbers && variant->rank < 3; variant->rank++) {
        variant->items[variant->rank] = strtoull(numbers, &numbers, 10);
        variant->group[variant->rank] = strtoull(numbers, &numbers, 10);
    }
    return variant->rank > 0;
}
