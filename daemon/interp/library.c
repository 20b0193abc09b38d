#include "interp/library.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "builtins/families.h"
#include "kernels/embedded.h"

struct library {
    struct library_function *table;
    struct arena arena;
};

static const struct builtin *const families[] = {
    create_builtins, random_builtins, arithmetic_builtins,  compare_builtins,    logic_builtins,
    math_builtins,   choose_builtins, encode_builtins,      membership_builtins, text_builtins,
    time_builtins,   shape_builtins,  concatenate_builtins, reduce_builtins,     quantile_builtins,
    table_builtins,  sort_builtins,   topk_builtins,        count_builtins,      group_by_builtins,
    join_builtins,   matmul_builtins, rowwise_builtins,     distance_builtins,   gradient_builtins,
    image_builtins,  render_builtins, user_call_builtins,
};

static struct library_function *add_function(struct library *library, const char *name)
{
    assert(!library_find(library, name));
    struct library_function *function = arena_alloc(&library->arena, sizeof(*function));
    if (!function)
        return NULL;
    function->name = name;
    HASH_ADD_KEYPTR(hh, library->table, name, strlen(name), function);
    return function->hh.tbl ? function : NULL;
}

static void add_param(struct signature *signature, char *word)
{
    if (strcmp(word, "**") == 0) {
        signature->takes_extra_keywords = true;
    } else if (strcmp(word, "*") == 0) {
        signature->takes_extra = true;
    } else {
        assert(signature->n_params < MAX_PARAMS);
        size_t length = strcspn(word, "=");
        signature->optional[signature->n_params] = word[length] == '=';
        word[length] = '\0';
        signature->names[signature->n_params++] = word;
        signature->n_positional += !signature->takes_extra;
    }
}

static enum status add_builtin(struct library *library, const struct builtin *builtin,
                               struct error *err)
{
    struct library_function *function = add_function(library, builtin->name);
    char *params = arena_copy(&library->arena, builtin->params, strlen(builtin->params));
    const char **names = arena_array(&library->arena, MAX_PARAMS, sizeof(*names));
    bool *optional = arena_array(&library->arena, MAX_PARAMS, sizeof(*optional));
    if (!function || !params || !names || !optional)
        return FAIL_MEMORY(err);
    function->builtin = builtin;
    function->signature = (struct signature){.names = names, .optional = optional};
    char *rest = NULL;
    for (char *word = strtok_r(params, ", ", &rest); word; word = strtok_r(NULL, ", ", &rest))
        add_param(&function->signature, word);
    return OK;
}

enum status function_extract(const struct script *script, const struct function *function,
                             struct script **extracted, struct error *err)
{
    return script_parse(script->text + function->start, (size_t)(function->end - function->start),
                        extracted, err);
}

static enum status add_definition(struct library *library, const struct script *prelude,
                                  const struct function *definition, struct error *err)
{
    struct script *script = NULL;
    TRY(function_extract(prelude, definition, &script, err));
    const char *name = script->symbols[script_function(script)->symbol].name;
    struct library_function *function = add_function(library, name);
    if (!function) {
        script_unref(script);
        return FAIL_MEMORY(err);
    }
    function->script = script;
    return OK;
}

static enum status add_everything(struct library *library, struct error *err)
{
    for (size_t i = 0; i < ARRAY_LEN(families); i++)
        for (const struct builtin *builtin = families[i]; builtin->name; builtin++)
            TRY(add_builtin(library, builtin, err));

    const char *text = embedded_file("prelude.gpc");
    struct script *prelude = NULL;
    TRY(script_parse(text, strlen(text), &prelude, err));
    enum status status = OK;
    for (int i = 0; status == OK && i < prelude->body.n_statements; i++)
        status = add_definition(library, prelude, prelude->body.statements[i].function, err);
    script_unref(prelude);
    return status;
}

enum status library_new(struct library **library, struct error *err)
{
    struct library *made = calloc(1, sizeof(*made));
    if (!made)
        return FAIL_MEMORY(err);
    enum status status = add_everything(made, err);
    if (status == OK)
        *library = made;
    else
        library_free(made);
    return status;
}

void library_free(struct library *library)
{
    if (!library)
        return;
    for (struct library_function *function = library->table; function; function = function->hh.next)
        script_unref(function->script);
    HASH_CLEAR(hh, library->table);
    arena_fini(&library->arena);
    free(library);
}

const struct library_function *library_find(const struct library *library, const char *name)
{
    struct library_function *function = NULL;
    HASH_FIND_STR(library->table, name, function);
    return function;
}

const struct library_function *library_next(const struct library *library,
                                            const struct library_function *previous)
{
    const struct library_function *function = previous ? previous->hh.next : library->table;
    while (function && !isalpha((unsigned char)function->name[0]))
        function = function->hh.next;
    return function;
}

/* Whether one letter added, dropped or changed, or two swapped, turns `a` into `b`. */
static bool one_slip_apart(const char *a, const char *b)
{
    for (; *a && *a == *b; a++)
        b++;
    if ((*a && strcmp(a + 1, b) == 0) || (*b && strcmp(a, b + 1) == 0))
        return true;
    if (!*a || !*b)
        return false;
    return strcmp(a + 1, b + 1) == 0 || (a[0] == b[1] && a[1] == b[0] && strcmp(a + 2, b + 2) == 0);
}

const char *library_suggest(const struct library *library, const char *name)
{
    for (const struct library_function *function = NULL;
         (function = library_next(library, function));)
        if (one_slip_apart(name, function->name))
            return function->name;
    return NULL;
}
