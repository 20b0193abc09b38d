/* Functions that exporters spell out in several nodes. The built-in ones keep more digits, and work
 * in f32 where the squares of a normalisation would overflow f16. */
#pragma once

#include "formats/onnx/operand.h"

struct onnx_pattern {
    const char *function; /* NULL if the call ends no pattern */
    struct onnx_operand *input;
    const char *keyword; /* of a further argument, or NULL */
    double number;       /* that argument */
};

struct onnx_pattern pattern_find(const struct onnx_call *call);
