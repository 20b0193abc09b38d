#include "names.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ADDED_BYTES = 24 /* an underscore, a number and a NUL */
};

gpuc_status arrow_names_init(struct arrow_names *names, size_t count, gpuc_error *err)
{
    names->columns = calloc(count + 1, sizeof(*names->columns));
    names->column_of_code = calloc(count + 1, sizeof(*names->column_of_code));
    if (!names->columns || !names->column_of_code)
        return FAIL_MEMORY(err);
    names->count = count;
    return GPUC_OK;
}

void arrow_names_fini(struct arrow_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->columns[i].given);
    free(names->columns);
    free(names->column_of_code);
    dictionary_fini(&names->taken);
}

/* Gives the name to `column` unless it is taken. `owner` is the column that then has it. */
static gpuc_status claim(struct arrow_names *names, const char *name, size_t column, size_t *owner,
                         gpuc_error *err)
{
    int32_t code, n_taken = names->taken.count;
    if (dictionary_code(&names->taken, name, strlen(name), &code) != GPUC_OK)
        return FAIL_MEMORY(err);
    if (code == n_taken)
        names->column_of_code[code] = column;
    *owner = names->column_of_code[code];
    return GPUC_OK;
}

static gpuc_status name_repeat(struct arrow_names *names, size_t column, struct arrow_name *first,
                               gpuc_error *err)
{
    char *given = malloc(strlen(first->stored) + MAX_ADDED_BYTES);
    if (!given)
        return FAIL_MEMORY(err);
    names->columns[column].given = given;
    size_t owner;
    do {
        sprintf(given, "%s_%zu", first->stored, ++first->n_repeats + 1);
        TRY(claim(names, given, column, &owner, err));
    } while (owner != column);
    return GPUC_OK;
}

/* Stored names are all claimed first, so that no repeat takes a later column's. */
gpuc_status arrow_names_assign(struct arrow_names *names, gpuc_error *err)
{
    size_t owner;
    for (size_t i = 0; i < names->count; i++)
        TRY(claim(names, names->columns[i].stored, i, &owner, err));
    for (size_t i = 0; i < names->count; i++) {
        TRY(claim(names, names->columns[i].stored, i, &owner, err));
        if (owner != i)
            TRY(name_repeat(names, i, &names->columns[owner], err));
    }
    return GPUC_OK;
}

const char *arrow_names_get(const struct arrow_names *names, size_t column)
{
    const struct arrow_name *name = &names->columns[column];
    return name->given ? name->given : name->stored;
}

int64_t arrow_names_find(struct arrow_names *names, const char *name)
{
    /* Each column has taken one code, so a later one is a name that none has. */
    int32_t code;
    if (dictionary_code(&names->taken, name, strlen(name), &code) != GPUC_OK ||
        (size_t)code >= names->count)
        return -1;
    return (int64_t)names->column_of_code[code];
}
