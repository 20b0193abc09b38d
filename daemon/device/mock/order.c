/* Sorts and selects by comparing values with qsort, so that it shares no trick with the kernels.
 * Runs on the mock's thread. */
#include "device/mock/order.h"

#include <math.h>
#include <stdlib.h>

#include "base/util.h"

struct sort_entry {
    union scalar key, tag;
    int64_t position;
    enum type type;
    bool descending;
};

/* One row's entries. */
struct sorted_row {
    struct mock_expression fused_inputs;
    struct sort_entry *entries;
    int64_t count;
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_keys(enum type type, union scalar a, union scalar b)
{
    if (!type_is_float(type))
        return type_is_signed(type) ? COMPARE(a.i, b.i) : COMPARE(a.u, b.u);
    if (isnan(a.f) || isnan(b.f))
        return COMPARE(isnan(a.f) != 0, isnan(b.f) != 0);
    return COMPARE(a.f, b.f);
}

static int compare_entries(const void *first, const void *second)
{
    const struct sort_entry *a = first, *b = second;
    int order = compare_keys(a->type, a->key, b->key);
    if (order == 0)
        return COMPARE(a->position, b->position);
    return a->descending ? -order : order;
}

static enum status row_init(struct sorted_row *row, struct mock_interpreter *in)
{
    row->entries = interpreter_alloc(in, step_row_length(in->step), sizeof(*row->entries));
    TRY(in->status);
    return expression_init(&row->fused_inputs, in, in->step->fused_inputs,
                           in->step->n_fused_inputs);
}

static bool is_candidate(const struct step *step, const struct sort_entry *entry)
{
    return !(type_is_float(entry->type) && isnan(entry->key.f)) &&
           (step->n_fused_inputs == 1 || entry->tag.u);
}

static void row_sort(struct sorted_row *row, struct mock_interpreter *in)
{
    const struct step *step = in->step;
    int64_t position = 0;
    row->count = 0;
    ALONG_ROW (in) {
        expression_evaluate(&row->fused_inputs, in);
        struct sort_entry entry = {.key = in->values[step->fused_inputs[0]],
                                   .tag = in->values[step->fused_inputs[step->n_fused_inputs - 1]],
                                   .position = position++,
                                   .type = step->code[step->fused_inputs[0]].type,
                                   .descending = step->params.order.descending};
        if (step->kind == STEP_SORT || is_candidate(step, &entry))
            row->entries[row->count++] = entry;
    }
    qsort(row->entries, (size_t)row->count, sizeof(*row->entries), compare_entries);
}

enum status mock_sort(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    struct sorted_row row;
    TRY(row_init(&row, in));
    int64_t done = 0;
    FOR_ROWS (in) {
        row_sort(&row, in);
        for (int64_t i = 0; i < row.count; i++, done++) {
            if (step->n_whole_arrays == step->n_fused_inputs)
                slot_write(in, step->whole_arrays[0], done, row.entries[i].key);
            if (step->n_fused_inputs > 1)
                slot_write(in, step->whole_arrays[step->n_whole_arrays - 1], done,
                           row.entries[i].tag);
        }
    }
    return in->status;
}

enum status mock_select(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    const struct sort_entry missing = {.position = -1};
    int64_t wanted = step->slots[step->whole_arrays[0]].count / step_rows(step);
    struct sorted_row row;
    TRY(row_init(&row, in));
    int64_t number = 0;
    FOR_ROWS (in) {
        row_sort(&row, in);
        for (int64_t i = 0; i < wanted; i++) {
            const struct sort_entry *entry = i < row.count ? &row.entries[i] : &missing;
            slot_write(in, step->whole_arrays[0], number * wanted + i, entry->key);
            slot_write(in, step->whole_arrays[1], number * wanted + i,
                       (union scalar){.i = entry->position});
        }
        slot_write(in, step->whole_arrays[2], number++,
                   (union scalar){.i = MIN(wanted, row.count)});
    }
    return in->status;
}
