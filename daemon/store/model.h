/* The text of a model: functions, of which the last is the model itself. The others are for it
 * alone. It is immutable and counted, and touched only by the loop thread. */
#pragma once

#include "lang/ast.h"

struct model {
    int refs;
    struct script *source;
    struct script *entry; /* the last function */
    /* For each symbol of `source`, a script with only the function of that name, or NULL. */
    struct script *functions[];
};

/* May let other tasks run. The model has one reference. */
enum status model_parse(const char *text, size_t length, struct model **model, struct error *err);
/* These accept NULL. */
struct model *model_ref(struct model *model);
void model_unref(struct model *model);
uint64_t model_size_bytes(const struct model *model);

/* NULL if the model defines no such function. */
struct script *model_find_function(const struct model *model, const char *name);
