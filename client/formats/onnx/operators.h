/* ONNX's operators, each as an expression of the pipeline language. A function that is not built in
 * is in prelude/. Braces stand for a part of the node:
 *
 *   {0}        input 0, as an array            {axis}     an attribute
 *   {#1}       input 1, as plain numbers       {@to}      an attribute that is a type
 *   {?1}       either: plain if it is a constant scalar
 *   {*}        all the inputs                  {*add}     add(add(a, b), c) of them
 *   {outputs}  how many outputs the node has
 *
 * What follows `=` in the braces serves if the node leaves that part out. A node with an input or
 * an attribute that its row does not mention is one that gpuc lacks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    EACH_OUTPUT = -1
};

struct onnx_operator {
    const char *name;
    const char *text;
    /* "a=1|2 b": the values that it takes of the part `a`, and a part `b` that changes nothing. */
    const char *only;
    int n_results;     /* that the text gives, if more than one; or EACH_OUTPUT */
    int since;         /* the opset from which this row replaces the one before */
    bool gives_shape;  /* its result does not depend on its input's elements */
    bool is_quantised; /* it needs f32 around it */
    bool is_random;
    /* Attributes that it does not take all at once: flags that are set, or lists above 1. */
    const char *const *clashing; /* ends with NULL */
};

/* NULL if there is none. */
const struct onnx_operator *operator_find(const char *name, int64_t opset);
