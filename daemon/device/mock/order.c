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
    return in->status;
}

static void row_sort(struct sorted_row *row)
{
    qsort(row->entries, (size_t)row->count, sizeof(*row->entries), compare_entries);
}

/* Reads the row of a sort's inputs that starts at element `first`. */
static void row_read(struct sorted_row *row, struct mock_interpreter *in, int64_t first)
{
    const struct step *step = in->step;
    const int keys = step->whole_arrays[0], tags = step->whole_arrays[1];
    row->count = step_row_length(step);
    for (int64_t i = 0; i < row->count; i++)
        row->entries[i] = (struct sort_entry){.key = slot_read(in, keys, first + i),
                                              .tag = step->slots[tags].use == SLOT_READ
                                                         ? slot_read(in, tags, first + i)
                                                         : (union scalar){.i = i},
                                              .position = i,
                                              .type = step->slots[keys].type,
                                              .descending = step->params.order.descending};
}

static bool is_candidate(const struct step *step, const struct sort_entry *entry)
{
    return !(type_is_float(entry->type) && isnan(entry->key.f)) &&
           (step->n_fused_inputs == 1 || entry->tag.u);
}

/* Evaluates a selection's candidates in the present row. */
static void row_evaluate(struct sorted_row *row, struct mock_interpreter *in,
                         const struct mock_expression *fused_inputs)
{
    const struct step *step = in->step;
    int64_t position = 0;
    row->count = 0;
    ALONG_ROW (in) {
        expression_evaluate(fused_inputs, in);
        struct sort_entry entry = {.key = in->values[step->fused_inputs[0]],
                                   .tag = in->values[step->fused_inputs[step->n_fused_inputs - 1]],
                                   .position = position++,
                                   .type = step->code[step->fused_inputs[0]].type,
                                   .descending = step->params.order.descending};
        if (is_candidate(step, &entry))
            row->entries[row->count++] = entry;
    }
}

enum status mock_sort(struct mock_interpreter *in)
{
    const struct step *step = in->step;
    struct sorted_row row;
    TRY(row_init(&row, in));
    const int *last = &step->whole_arrays[step->n_whole_arrays - 1];
    int64_t done = 0;
    FOR_ROWS (in) {
        row_read(&row, in, done);
        row_sort(&row);
        for (int64_t i = 0; i < row.count; i++, done++) {
            if (step->params.order.gives_keys)
                slot_write(in, last[-step->params.order.gives_tags], done, row.entries[i].key);
            if (step->params.order.gives_tags)
                slot_write(in, *last, done, row.entries[i].tag);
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
    struct mock_expression fused_inputs;
    TRY(expression_init(&fused_inputs, in, step->fused_inputs, step->n_fused_inputs));
    int64_t number = 0;
    FOR_ROWS (in) {
        row_evaluate(&row, in, &fused_inputs);
        row_sort(&row);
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
