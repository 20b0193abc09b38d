/* Drafts of a column. While its format stays the same, all that a column learns is that something
 * has occurred, or where it first did, so what a draft learns alone can be added afterwards. */
#include <sys/param.h>

#include "formats/csv/column.h"

static const unsigned NAN_DOUBTS = FIT_DOUBT(DOUBT_NAN) | FIT_DOUBT(DOUBT_NAN_WORD);

void csv_column_draft(struct csv_column *draft, const struct csv_column *model)
{
    *draft = (struct csv_column){
        .name = model->name,
        .forced_type = model->forced_type,
        .precision = model->precision,
        .scale = model->scale,
        .candidate = model->candidate,
        .format = model->format,
        .n_wanted_rows = model->n_wanted_rows > 0 ? INT64_MAX : 0,
        .held = draft->held,
        .keeps_na = model->keeps_na,
    };
    memcpy(draft->excluded, model->excluded, sizeof(draft->excluded));
    draft->held.element_bytes = gpuc_type_size(model->format.type);
    column_rows_restart(&draft->held, VERSION_ROWS);
}

/* Two doubts share `first_nan`, and a draft that has both has kept the cell of only one. */
bool csv_column_can_merge(const struct csv_column *column, const struct csv_column *draft)
{
    unsigned known = column->doubts & NAN_DOUBTS;
    return draft->candidate == column->candidate &&
           ((draft->doubts & NAN_DOUBTS) != NAN_DOUBTS || known == 0 || known == NAN_DOUBTS);
}

static struct cited_cell shifted(struct cited_cell cell, int64_t line_shift)
{
    cell.line += cell.line ? line_shift : 0;
    return cell;
}

static void merge_doubts(struct csv_column *column, const struct csv_column *draft,
                         int64_t line_shift)
{
    unsigned fresh = draft->doubts & ~column->doubts;
    if (fresh & NAN_DOUBTS)
        column->first_nan = shifted(draft->first_nan, line_shift);
    if (fresh & FIT_DOUBT(DOUBT_PLACEHOLDER))
        column->first_placeholder = shifted(draft->first_placeholder, line_shift);
    for (enum doubt doubt = 0; fresh >= FIT_DOUBT(doubt); doubt++)
        if (fresh & FIT_DOUBT(doubt))
            csv_column_doubt(column, doubt, draft->doubt_lines[doubt] + line_shift);
    for (int word = 0; word < CELL_NULL_WORDS; word++)
        if (column->null_word_lines[word] == 0 && draft->null_word_lines[word] > 0)
            column->null_word_lines[word] = draft->null_word_lines[word] + line_shift;
}

gpuc_status csv_column_merge(struct csv_column *column, const struct csv_column *draft,
                             int64_t first, int64_t n_rows, int64_t line_shift, struct failure *err)
{
    merge_doubts(column, draft, line_shift);
    if (column->first_value_line == 0 && draft->first_value_line > 0) {
        column->first_value_line = draft->first_value_line + line_shift;
        column->starts_quoted = draft->starts_quoted;
    }
    if (!column->is_proven && column->first_ambiguous.line == 0)
        column->first_ambiguous = shifted(draft->first_ambiguous, line_shift);
    column->is_proven |= draft->is_proven;
    column->saw_cell |= draft->saw_cell;
    column->saw_unquoted |= draft->saw_unquoted;
    column->contents |= draft->contents;
    column->n_rows = MAX(column->n_rows, first + n_rows);
    return column_rows_copy(&column->held, first, &draft->held, n_rows, column->format.type, err);
}
