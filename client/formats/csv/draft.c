#include "formats/csv/draft.h"

#include <stdlib.h>

/* Below the header and any line of units. A draft counts its lines from there. */
static int64_t first_plain_line(const struct csv_file *file)
{
    return file->layout.first_line + 2;
}

static int64_t count_rows(const struct csv_draft *draft)
{
    return draft->pass.row - VERSION_ROWS;
}

static bool allocate(struct csv_draft *draft, size_t n_columns)
{
    draft->columns = calloc(n_columns, sizeof(*draft->columns));
    draft->pass.columns = (struct csv_column **)calloc(n_columns, sizeof(struct csv_column *));
    if (!draft->columns || !draft->pass.columns)
        return false;
    draft->pass.n_columns = n_columns;
    for (size_t i = 0; i < n_columns; i++)
        draft->pass.columns[i] = &draft->columns[i];
    return true;
}

void csv_draft_start(struct csv_draft *draft, const struct csv_file *file,
                     const struct csv_column *models, size_t n_columns)
{
    draft->is_sound = draft->pass.file ? draft->pass.n_columns > 0 : allocate(draft, n_columns);
    for (size_t i = 0; i < draft->pass.n_columns; i++)
        csv_column_draft(&draft->columns[i], &models[i]);
    draft->pass.row = VERSION_ROWS;
    draft->pass.n_wanted_rows = INT64_MAX;
    csv_pass_start(&draft->pass, file);
    draft->splitter.dialect = file->layout.dialect;
    draft->splitter.line = first_plain_line(file);
    draft->splitter.after_cr = false;
}

/* A failure is met again, with its true line, by whoever then parses the text. */
void csv_draft_parse(struct csv_draft *draft, struct byte_span text)
{
    struct csv_splitter *splitter = &draft->splitter;
    struct csv_scan *scan = &draft->pass.scan;
    struct failure ignored = {0};
    while (draft->is_sound && text.size > 0) {
        draft->is_sound =
            csv_split(splitter, &text, &ignored) == GPUC_OK &&
            scan->on_rows(scan, splitter->rows, splitter->n_rows, &ignored) == GPUC_OK;
        if (splitter->n_rows == 0)
            break;
    }
    draft->rest = text;
}

bool csv_drafts_may_begin(const struct csv_pass *pass, const struct csv_feeder *feeder)
{
    return pass->row >= VERSION_ROWS && feeder->splitter.line >= first_plain_line(pass->file);
}

static bool is_wanted(const struct csv_column *column, const struct csv_pass *pass)
{
    return column->n_wanted_rows > pass->row;
}

bool csv_draft_fits(const struct csv_draft *draft, const struct csv_pass *pass,
                    const struct csv_feeder *feeder)
{
    if (!draft->is_sound || feeder->pending.size > 0 || feeder->splitter.after_cr)
        return false;
    for (size_t i = 0; i < pass->n_columns; i++) {
        const struct csv_column *column = pass->columns[i];
        if (is_wanted(column, pass) && (column->n_wanted_rows < pass->row + count_rows(draft) ||
                                        !csv_column_can_merge(column, &draft->columns[i])))
            return false;
    }
    return true;
}

static void merge_findings(struct csv_findings *findings, const struct csv_draft *draft,
                           int64_t line_shift)
{
    const struct csv_findings *found = &draft->pass.findings;
    findings->n_empty_rows += found->n_empty_rows;
    if (count_rows(draft) > 0)
        findings->total_line = found->total_line ? found->total_line + line_shift : 0;
    if (!findings->swallowing_line && found->swallowing_line)
        findings->swallowing_line = found->swallowing_line + line_shift;
}

gpuc_status csv_draft_merge(const struct csv_draft *draft, struct csv_pass *pass,
                            struct csv_feeder *feeder, struct failure *err)
{
    int64_t line_shift = feeder->splitter.line - first_plain_line(pass->file);
    for (size_t i = 0; i < pass->n_columns && count_rows(draft) > 0; i++)
        if (is_wanted(pass->columns[i], pass))
            TRY(csv_column_merge(pass->columns[i], &draft->columns[i], pass->row, count_rows(draft),
                                 line_shift, err));
    merge_findings(&pass->findings, draft, line_shift);
    pass->row += count_rows(draft);
    pass->scan.done = pass->row >= pass->n_wanted_rows;
    feeder->splitter.line = draft->splitter.line + line_shift;
    feeder->splitter.after_cr = draft->splitter.after_cr;
    return csv_feeder_hold(feeder, draft->rest, err);
}

void csv_draft_fini(struct csv_draft *draft)
{
    for (size_t i = 0; i < draft->pass.n_columns; i++)
        column_rows_fini(&draft->columns[i].held);
    free(draft->columns);
    free((void *)draft->pass.columns);
    csv_splitter_fini(&draft->splitter);
}
