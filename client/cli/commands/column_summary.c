/* info on a table. The device finds each column's count, minimum and maximum, so only those are
 * downloaded. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#include "cli/commands/names.h"
#include "cli/output/grid.h"
#include "cli/output/json.h"
#include "formats/element.h"

enum statistic {
    STATISTIC_COUNT,
    STATISTIC_MIN,
    STATISTIC_MAX,
    N_STATISTICS
};

enum {
    COLUMNS_AT_ONCE = 4096 /* that have a handle */
};

struct column_summary {
    gpuc_value *statistics[N_STATISTICS];
};

/* A request for each column keeps the text, and so the plan, the same for all of one type. */
static gpuc_status summarise(struct cli *cli, gpuc_handle column, struct column_summary *summary,
                             struct failure *err)
{
    const gpuc_arg arg = gpuc_arg_handle("x", column);
    gpuc_request request = {.size = sizeof(request),
                            .text = "count(x); min(x); max(x)",
                            .args = &arg,
                            .n_args = 1,
                            .flags = GPUC_FETCH};
    gpuc_job *job = NULL;
    gpuc_status status = cli_request(cli, &request, &job, err);
    for (size_t i = 0; status == GPUC_OK && i < N_STATISTICS; i++)
        status = gpuc_job_download(job, i, NULL, &summary->statistics[i], &err->library);
    gpuc_job_free(job);
    return status;
}

/* A request that takes the table costs as much as the table is wide, so one gets many columns. */
static gpuc_status take_columns(struct cli *cli, gpuc_handle table, const gpuc_array *columns,
                                size_t count, gpuc_job **job, struct failure *err)
{
    struct {
        gpuc_arg args[COLUMNS_AT_ONCE + 1];
        char names[COLUMNS_AT_ONCE][sizeof("c9999")];
        char text[COLUMNS_AT_ONCE * sizeof("t[c9999];")];
    } *parts = malloc(sizeof(*parts));
    if (!parts)
        return FAIL_MEMORY(err);
    for (size_t i = 0, length = 0; i < count; i++) {
        snprintf(parts->names[i], sizeof(parts->names[i]), "c%zu", i % COLUMNS_AT_ONCE);
        parts->args[i] = gpuc_arg_string(parts->names[i], columns[i].name);
        length += (size_t)snprintf(parts->text + length, sizeof(parts->text) - length, "t[%s];",
                                   parts->names[i]);
    }
    parts->args[count] = gpuc_arg_handle("t", table);
    gpuc_request request = {
        .size = sizeof(request), .text = parts->text, .args = parts->args, .n_args = count + 1};
    gpuc_status status = cli_request(cli, &request, job, err);
    free(parts);
    return status;
}

static gpuc_status summarise_some(struct cli *cli, gpuc_handle table, const gpuc_array *columns,
                                  size_t count, struct column_summary *summaries,
                                  struct failure *err)
{
    gpuc_job *job = NULL;
    gpuc_status status = take_columns(cli, table, columns, count, &job, err);
    for (size_t i = 0; status == GPUC_OK && i < count; i++) {
        gpuc_handle column = gpuc_job_take(job, i);
        status = summarise(cli, column, &summaries[i], err);
        gpuc_release(cli->conn, column, NULL);
    }
    gpuc_job_free(job);
    return status;
}

static uint64_t count_nulls(const gpuc_array *column, const struct column_summary *summary)
{
    const gpuc_array *count = summary->statistics[STATISTIC_COUNT]->arrays;
    return (uint64_t)gpuc_array_count(column) -
           element_load(count->data, gpuc_type_size(count->type), 0);
}

static void print_json(const gpuc_value *table, const struct column_summary *summaries,
                       size_t n_columns)
{
    json_open(NULL, '{');
    json_value_members(table, false);
    json_open("columns", '[');
    for (size_t i = 0; i < n_columns; i++) {
        json_open(NULL, '{');
        json_array_members(&table->arrays[i], false);
        json_unsigned("nulls", count_nulls(&table->arrays[i], &summaries[i]));
        json_element("min", summaries[i].statistics[STATISTIC_MIN]->arrays, 0);
        json_element("max", summaries[i].statistics[STATISTIC_MAX]->arrays, 0);
        json_close('}');
    }
    json_close(']');
    json_close('}');
}

static void add_bound(struct grid *grid, const gpuc_array *bound)
{
    char scratch[ELEMENT_MAX_BYTES];
    struct byte_span text =
        gpuc_array_is_valid(bound, 0) ? element_text(bound, 0, scratch) : span_of("");
    struct excerpt start = excerpt(text);
    grid_add(grid, ALIGN_LEFT, grid->aligned ? span_of(start.text) : text);
}

static gpuc_status print_rows(const struct cli *cli, const gpuc_value *table,
                              const struct column_summary *summaries, size_t n_columns,
                              struct failure *err)
{
    if (cli->to_terminal) {
        TRY(names_print(cli, table, 1, err));
        putchar('\n');
    }
    struct grid grid = {.aligned = cli->to_terminal};
    grid_add_header(&grid, "column type shape >nulls min max");
    for (size_t i = 0; i < n_columns; i++) {
        const gpuc_array *column = &table->arrays[i];
        grid_add(&grid, ALIGN_LEFT, span_of(column->name));
        grid_add(&grid, ALIGN_LEFT, span_of(gpuc_array_type(column).text));
        grid_addf(&grid, ALIGN_LEFT, "%s", shape_label(column).text);
        grid_addf(&grid, ALIGN_RIGHT, "%" PRIu64, count_nulls(column, &summaries[i]));
        add_bound(&grid, summaries[i].statistics[STATISTIC_MIN]->arrays);
        add_bound(&grid, summaries[i].statistics[STATISTIC_MAX]->arrays);
    }
    return grid_finish(&grid, stdout, err);
}

gpuc_status columns_print(struct cli *cli, gpuc_handle handle, const gpuc_value *table,
                          struct failure *err)
{
    size_t n_columns = table->n_arrays;
    struct column_summary *summaries = calloc(MAX(n_columns, 1), sizeof(*summaries));
    if (!summaries)
        return FAIL_MEMORY(err);
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; status == GPUC_OK && i < n_columns; i += COLUMNS_AT_ONCE)
        status = summarise_some(cli, handle, &table->arrays[i], MIN(n_columns - i, COLUMNS_AT_ONCE),
                                &summaries[i], err);
    if (status == GPUC_OK && cli->options->json)
        print_json(table, summaries, n_columns);
    else if (status == GPUC_OK)
        status = print_rows(cli, table, summaries, n_columns, err);
    for (size_t i = 0; i < n_columns * N_STATISTICS; i++)
        gpuc_value_free(summaries[i / N_STATISTICS].statistics[i % N_STATISTICS]);
    free(summaries);
    return status;
}
