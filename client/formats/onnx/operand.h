/* The values of an ONNX graph, the scopes that name them, and the nodes that take them. */
#pragma once

#include "formats/onnx/import.h"

struct operand {
    const char *text;         /* how the model's text mentions it; NULL for what is below */
    Onnx__Tensor *constant;   /* or NULL */
    const struct call *maker; /* or NULL */
    /* It depends on the elements of an input or a weight. The rest is arithmetic on shapes and
     * small constants, which keeps f32 when the model is converted. */
    bool is_data;
    struct linear *linear;      /* the layer that takes it first (linear.h) */
    int64_t column;             /* of a weight, in that layer */
    const struct operand *bias; /* that it has there */
};

struct scope {
    void *names;                    /* a search tree */
    const struct scope *outer;      /* whose names it sees too, or NULL */
    const struct call *caller;      /* of the function that it lies in, or NULL */
    const Onnx__Function *function; /* that one */
    int64_t opset;
};

/* A node where it is translated: one of a function is translated for each call of that. */
struct call {
    const Onnx__Node *node;
    struct scope *scope;
    struct operand **inputs; /* NULL for one that is left out */
    bool is_data;            /* one of them is */
};

gpuc_status scope_bind(struct import *import, struct scope *scope, const char *name,
                       struct operand *operand);
/* NULL if there is none. */
struct operand *scope_find(const struct scope *scope, const char *name);
/* Fails if there is none, but gives NULL for an input that is left out. */
gpuc_status scope_require(struct import *import, const struct scope *scope, const char *name,
                          struct operand **operand);
void scope_fini(struct scope *scope);

/* A new variable of the text, under `name` unless that is empty. */
gpuc_status variable_new(struct import *import, struct scope *scope, const char *name,
                         struct operand **operand);
/* Writes an expression for it. With `as_data`, f32 is converted even if it is not data. */
gpuc_status operand_write(struct import *import, struct operand *operand, bool as_data);

/* NULL if it is left out. */
struct operand *call_input(const struct call *call, size_t index);
/* Follows references to a caller's attributes. NULL if it is not given. */
const Onnx__Attribute *call_attribute(const struct call *call, const char *name);
int64_t call_integer(const struct call *call, const char *name, int64_t fallback);
/* Whether its node is that operator of ONNX's own. */
bool call_is(const struct call *call, const char *op_type);
bool domain_is_standard(const char *domain);
