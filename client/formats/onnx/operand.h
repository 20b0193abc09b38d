/* The values of an ONNX graph, the scopes that name them, and the nodes that take them. */
#pragma once

#include "formats/onnx/import.h"

struct onnx_operand {
    const char *text;              /* how the model's text mentions it; NULL for what is below */
    Onnx__Tensor *constant;        /* or NULL */
    const struct onnx_call *maker; /* or NULL */
    /* It depends on the elements of an input or a weight. The rest is arithmetic on shapes and
     * small constants, which keeps f32 when the model is converted. */
    bool is_data;
    bool is_initializer;             /* so no other operand has its tensor */
    struct linear *linear;           /* the layer that takes it first (linear.h) */
    int64_t column;                  /* of a weight, in that layer */
    const struct onnx_operand *bias; /* that it has there */
};

struct onnx_scope {
    void *names;                    /* a search tree */
    const struct onnx_scope *outer; /* whose names it sees too, or NULL */
    const struct onnx_call *caller; /* of the function that it lies in, or NULL */
    const Onnx__Function *function; /* that one */
    int64_t opset;
};

/* A node where it is translated: one of a function is translated for each call of that. */
struct onnx_call {
    const Onnx__Node *node;
    struct onnx_scope *scope;
    struct onnx_operand **inputs; /* NULL for one that is left out */
    bool is_data;                 /* one of them is */
};

gpuc_status scope_bind(struct onnx_import *import, struct onnx_scope *scope, const char *name,
                       struct onnx_operand *operand);
/* NULL if there is none. */
struct onnx_operand *scope_find(const struct onnx_scope *scope, const char *name);
/* Fails if there is none, but gives NULL for an input that is left out. */
gpuc_status scope_require(struct onnx_import *import, const struct onnx_scope *scope,
                          const char *name, struct onnx_operand **operand);
/* The same for the text of an expression that a variable holds. */
gpuc_status scope_remember(struct onnx_import *import, struct onnx_scope *scope, const char *text,
                           struct onnx_operand *operand);
struct onnx_operand *scope_recall(const struct onnx_scope *scope, const char *text);
void scope_fini(struct onnx_scope *scope);

/* A new variable of the text, under `name` unless that is empty. */
gpuc_status variable_new(struct onnx_import *import, struct onnx_scope *scope, const char *name,
                         struct onnx_operand **operand);
/* Writes an expression for it. With `as_data`, f32 is converted even if it is not data. */
gpuc_status operand_write(struct onnx_import *import, struct onnx_operand *operand, bool as_data);

/* NULL if it is left out. */
struct onnx_operand *call_input(const struct onnx_call *call, size_t index);
/* Follows references to a caller's attributes. NULL if it is not given. */
const Onnx__Attribute *call_attribute(const struct onnx_call *call, const char *name);
int64_t call_integer(const struct onnx_call *call, const char *name, int64_t fallback);
/* Whether its node is that operator of ONNX's own. */
bool call_is(const struct onnx_call *call, const char *op_type);
bool domain_is_standard(const char *domain);
