#include "store/model.h"

#include <stdlib.h>

static enum status extract_functions(struct model *model, struct error *err)
{
    const struct script *source = model->source;
    for (int i = 0; i < source->body.n_statements; i++) {
        const struct statement *statement = &source->body.statements[i];
        if (statement->kind != STATEMENT_FUNCTION)
            return FAIL(err, E_SYNTAX, "a model's source may only define functions");
        int symbol = statement->function->symbol;
        if (model->functions[symbol])
            return FAIL(err, E_SYNTAX, "a model's source defines '%s' twice",
                        source->symbols[symbol].name);
        TRY(function_extract(source, statement->function, &model->functions[symbol], err));
        model->entry = model->functions[symbol];
    }
    return model->entry ? OK : FAIL(err, E_SYNTAX, "a model's source defines no function");
}

enum status model_parse(const char *text, size_t length, struct model **model, struct error *err)
{
    struct script *source;
    TRY(script_parse(text, length, &source, err));
    struct model *made =
        calloc(1, sizeof(*made) + (size_t)source->n_symbols * sizeof(struct script *));
    if (!made) {
        script_unref(source);
        return FAIL_MEMORY(err);
    }
    made->refs = 1;
    made->source = source;
    enum status status = extract_functions(made, err);
    if (status == OK)
        *model = made;
    else
        model_unref(made);
    return status;
}

struct model *model_ref(struct model *model)
{
    if (model)
        model->refs++;
    return model;
}

void model_unref(struct model *model)
{
    if (!model || --model->refs > 0)
        return;
    for (int i = 0; i < model->source->n_symbols; i++)
        script_unref(model->functions[i]);
    script_unref(model->source);
    free(model);
}

uint64_t model_size_bytes(const struct model *model)
{
    uint64_t size_bytes = model ? model->source->arena.total_bytes : 0;
    for (int i = 0; model && i < model->source->n_symbols; i++)
        if (model->functions[i])
            size_bytes += model->functions[i]->arena.total_bytes;
    return size_bytes;
}

struct script *model_find_function(const struct model *model, const char *name)
{
    int symbol = script_find_symbol(model->source, name);
    return symbol < 0 ? NULL : model->functions[symbol];
}
