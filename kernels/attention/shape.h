/* The parameters of STEP_ATTENTION, which its kernels take as they are. This file is both C and
 * OpenCL C. */
#ifndef ATTENTION_SHAPE_H
#define ATTENTION_SHAPE_H

enum {
    ATTENTION_BATCH_AXES = 3,
    ATTENTION_MAX_DEPTH = 128,
};

/* Each is batches of matrices. The bias is rows x keys, and is the only one that may be absent. */
enum attention_array {
    ATTENTION_QUERIES, /* rows x depth */
    ATTENTION_KEYS,    /* keys x depth */
    ATTENTION_VALUES,  /* keys x value_depth */
    ATTENTION_RESULT,  /* rows x value_depth */
    ATTENTION_BIAS,
    ATTENTION_ARRAY_COUNT
};

/* The rows of the result that are zeros, where a softmax would make them NaN. */
enum attention_blanks {
    BLANK_NO_ROWS,
    BLANK_EMPTY_ROWS, /* those whose scores are all -inf */
    BLANK_NAN_ROWS,   /* those too that have a score of NaN or inf */
};

/* In elements. Only in the bias may neighbours along a line be other than 1 apart. */
struct attention_layout {
    long offset, batch_strides[ATTENTION_BATCH_AXES], line_stride, element_stride;
};

struct attention_shape {
    long batches[ATTENTION_BATCH_AXES];
    long rows, keys, depth, value_depth;
    struct attention_layout layouts[ATTENTION_ARRAY_COUNT];
    float scale; /* finite and above 0 */
    int has_bias;
    int is_causal; /* row i sees only the keys up to i */
    int blanks;    /* an enum attention_blanks */
};

#endif
