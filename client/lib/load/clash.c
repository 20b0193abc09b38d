#include "clash.h"

#include <stdio.h>
#include <stdlib.h>

struct clash_list {
    char *text;
    size_t size_bytes;
    FILE *file;
    gpuc_status status; /* of the first */
};

/* Begins the line of another clash. */
static FILE *add(struct clash_list *list, gpuc_status status)
{
    if (list->status)
        fputc('\n', list->file);
    else
        list->status = status;
    return list->file;
}

static gpuc_status conclude(struct clash_list *list, gpuc_error *err)
{
    gpuc_status status = list->status;
    if (fclose(list->file) != 0)
        status = FAIL_MEMORY(err);
    else if (status)
        error_set(err, status, "%s", list->text);
    free(list->text);
    return status;
}

static bool is_number(gpuc_type type)
{
    return (type >= GPUC_I8 && type <= GPUC_F64) || type == GPUC_DECIMAL;
}

static bool is_moment(gpuc_type type)
{
    return type == GPUC_DATE || type == GPUC_TIMESTAMP;
}

static bool casts_to(gpuc_type from, gpuc_type to)
{
    return from == to || (is_number(from) && is_number(to)) || (is_moment(from) && is_moment(to));
}

gpuc_status clash_check_rows(const gpuc_load *load, const gpuc_value *rows, const size_t *positions,
                             const bool *is_blank, gpuc_error *err)
{
    struct clash_list list = {0};
    list.file = open_memstream(&list.text, &list.size_bytes);
    if (!list.file)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < rows->n_arrays; i++) {
        const gpuc_array *array = &rows->arrays[i];
        if (positions[i] >= load_column_count(load)) {
            fprintf(add(&list, GPUC_E_SHAPE), "column '%s' is in the new rows, but not in '%s'",
                    array->name, load->name);
            continue;
        }
        const gpuc_array *own = &load->existing->arrays[positions[i]];
        if (is_blank[i] || (casts_to(array->type, own->type) && form_rows_match(array, own)))
            continue;
        FILE *line = add(&list, form_rows_match(array, own) ? GPUC_E_TYPE : GPUC_E_SHAPE);
        fprintf(line, own->name ? "column '%s'" : "a row%s", own->name ? own->name : "");
        fprintf(line, " is %s in '%s', but %s in the new rows", form_label(own).text, load->name,
                form_label(array).text);
    }
    return conclude(&list, err);
}

gpuc_status clash_check_complete(const gpuc_load *load, gpuc_error *err)
{
    struct clash_list list = {0};
    list.file = open_memstream(&list.text, &list.size_bytes);
    if (!list.file)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < load_column_count(load); i++)
        if (!load_columns(load)[i].is_written)
            fprintf(add(&list, GPUC_E_SHAPE), "column '%s' is in '%s', but not in the new rows",
                    load_columns(load)[i].name, load->name);
    return conclude(&list, err);
}
