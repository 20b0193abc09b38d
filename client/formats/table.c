#include "formats/table.h"

#include <sys/param.h>

#include "formats/dictionary.h"

gpuc_status table_begin(struct dataset *table, size_t most_columns, struct failure *err)
{
    TRY(dataset_shape(table, GPUC_TABLE, most_columns, err));
    table->value.n_arrays = 0;
    return GPUC_OK;
}

void *table_add_column(struct dataset *table, const char *name, gpuc_type type, size_t rows,
                       int width)
{
    void *data = dataset_alloc(table, rows, (size_t)MAX(width, 1) * gpuc_type_size(type));
    table->arrays[table->value.n_arrays++] =
        (gpuc_array){name, type, width ? 2 : 1, {(int64_t)rows, width}, data};
    return data;
}

gpuc_status table_add_strings(struct dataset *table, const char *name, const char *const *strings,
                              size_t rows, struct failure *err)
{
    gpuc_array *column = &table->arrays[table->value.n_arrays];
    int32_t *codes = table_add_column(table, name, GPUC_STR, rows, 0);
    struct dictionary_builder dictionary = {0};
    gpuc_status status = codes ? GPUC_OK : FAIL_MEMORY(err);
    for (size_t i = 0; status == GPUC_OK && i < rows; i++)
        status = dictionary_add(&dictionary, span_of(strings[i]), &codes[i], err);
    if (status == GPUC_OK)
        status = dictionary_finish(&dictionary, table, &column->dictionary, err);
    dictionary_fini(&dictionary);
    return status;
}

const gpuc_array *table_column(const gpuc_value *table, const char *name)
{
    for (size_t i = 0; table && table->kind == GPUC_TABLE && i < table->n_arrays; i++)
        if (strcmp(table->arrays[i].name, name) == 0)
            return &table->arrays[i];
    return NULL;
}
