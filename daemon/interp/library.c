#include "interp/library.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/embedded.h"

struct function_library {
    struct library_function *functions; /* a hash table, in the order of addition */
    struct arena arena;
};

static struct library_function *add_function(struct function_library *library, const char *name)
{
    assert(!library_find(library, name));
    struct library_function *function = arena_alloc(&library->arena, sizeof(*function));
    if (!function)
        return NULL;
    function->name = name;
    HASH_ADD_KEYPTR(hh, library->functions, name, strlen(name), function);
    return function->hh.tbl ? function : NULL;
}

static void add_param(struct signature *signature, char *param)
{
    if (strcmp(param, "**") == 0) {
        signature->takes_extra_keywords = true;
    } else if (strcmp(param, "*") == 0) {
        signature->takes_extra = true;
    } else {
        assert(signature->n_params < MAX_PARAMS);
        size_t length = strcspn(param, "=");
        signature->optional[signature->n_params] = param[length] == '=';
        param[length] = '\0';
        signature->names[signature->n_params++] = param;
        signature->n_positional += !signature->takes_extra;
    }
}

static enum status add_builtin(struct function_library *library, const struct builtin *builtin,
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
    for (char *param = strtok_r(params, ", ", &rest); param; param = strtok_r(NULL, ", ", &rest))
        add_param(&function->signature, param);
    return OK;
}

static enum status add_definition(struct function_library *library, const struct script *prelude,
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

static enum status add_builtins(struct function_library *library,
                                const struct builtin *const *families, struct error *err)
{
    for (size_t i = 0; families[i]; i++)
        for (const struct builtin *builtin = families[i]; builtin->name; builtin++)
            TRY(add_builtin(library, builtin, err));
    return OK;
}

static enum status add_prelude(struct function_library *library, struct error *err)
{
    const char *text = embedded_file("prelude.gpc");
    struct script *prelude = NULL;
    TRY(script_parse(text, strlen(text), &prelude, err));
    enum status status = OK;
    for (int i = 0; status == OK && i < prelude->body.n_statements; i++)
        status = add_definition(library, prelude, prelude->body.statements[i].function, err);
    script_unref(prelude);
    return status;
}

enum status library_new(const struct builtin *const *families, struct function_library **library,
                        struct error *err)
{
    struct function_library *made = calloc(1, sizeof(*made));
    if (!made)
        return FAIL_MEMORY(err);
    enum status status = add_builtins(made, families, err);
    if (status == OK)
        status = add_prelude(made, err);
    if (status == OK)
        *library = made;
    else
        library_free(made);
    return status;
}

void library_free(struct function_library *library)
{
    if (!library)
        return;
    for (struct library_function *function = library->functions; function;
         function = function->hh.next)
        script_unref(function->script);
    HASH_CLEAR(hh, library->functions);
    arena_fini(&library->arena);
    free(library);
}

const struct library_function *library_find(const struct function_library *library,
                                            const char *name)
{
    struct library_function *function = NULL;
    HASH_FIND_STR(library->functions, name, function);
    return function;
}

const struct library_function *library_next(const struct function_library *library,
                                            const struct library_function *previous)
{
    const struct library_function *function = previous ? previous->hh.next : library->functions;
    while (function && !isalpha((unsigned char)function->name[0]))
        function = function->hh.next;
    return function;
}
