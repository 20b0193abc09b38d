#include "cli/commands/selection.h"

#include <stdlib.h>

#include "cli/commands/tensor_name.h"

/* Puts each chosen value's name at its place in `names`. Gives false if it chooses none. */
static bool choose(struct name_selection *all, const char *operand)
{
    for (size_t i = 0; i < all->count; i++)
        if (strcmp(all->values[i].name, operand) == 0) {
            all->names[i] = all->values[i].name;
            return true;
        }
    bool found = false;
    for (size_t i = 0; i < all->count; i++)
        if (tensor_name_start(all->values[i].name, operand) > 0) {
            all->names[i] = all->values[i].name;
            found = true;
        }
    return found;
}

/* The daemon knows best why a name is missing, and which are near it. */
static gpuc_status fail_missing(struct cli *cli, const char *name, struct failure *err)
{
    gpuc_value *value;
    TRY(gpuc_name_describe(cli->conn, name, &value, &err->library));
    gpuc_value_free(value);
    return FAIL(err, GPUC_E_NOT_FOUND, "'%s' did not exist a moment ago; try again", name);
}

gpuc_status selection_make(struct name_selection *selection, struct cli *cli, struct failure *err)
{
    const struct words *operands = &cli->options->operands;
    TRY(gpuc_name_list(cli->conn, &selection->values, &selection->count, &err->library));
    selection->names = calloc(selection->count + 1, sizeof(*selection->names));
    if (!selection->names)
        return FAIL_MEMORY(err);
    for (size_t i = 0; i < operands->count; i++)
        if (!choose(selection, operands->items[i]))
            return fail_missing(cli, operands->items[i], err);
    size_t n_kept = 0;
    for (size_t i = 0; i < selection->count; i++)
        if (selection->names[i] || operands->count == 0) {
            selection->names[n_kept] = selection->values[i].name;
            selection->values[n_kept++] = selection->values[i];
        }
    selection->count = n_kept;
    return GPUC_OK;
}

void selection_fini(struct name_selection *selection)
{
    gpuc_list_free(selection->values);
    free(selection->names);
}
