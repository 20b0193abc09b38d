#include "interp/mentions_grad.h"

#include "interp/search.h"
#include "tensor/gradient/variable.h"

static enum visit_action check_call(struct call_search *search, const char *name,
                                    const struct expr *call)
{
    (void)call;
    search_follow(search, name);
    return name_is_grad(name) ? VISIT_STOP : VISIT_PARTS;
}

/* In a function any identifier counts, as it does when globals_gather decides that the request
 * differentiates. So a function with a parameter named `grad` gets no loop around it unrolled. */
static enum visit_action check_function(struct call_search *search, const struct script *script)
{
    for (int i = 0; i < script->n_symbols; i++) {
        if (name_is_grad(script->symbols[i].name))
            return VISIT_STOP;
        search_follow(search, script->symbols[i].name);
    }
    return VISIT_SKIP;
}

bool block_mentions_grad(struct trace *t, struct statement_block block)
{
    return search_block(t, (struct call_search){check_call, check_function}, block);
}
