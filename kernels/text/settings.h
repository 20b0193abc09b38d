/* The parameters and arrays of a text step. Like every header in this folder it is both C and
 * OpenCL C, so that the mock and the kernels run the same routines. */
#ifndef TEXT_SETTINGS_H
#define TEXT_SETTINGS_H

enum {
    TEXT_OPERANDS = 3, /* the most texts, numbers and results that a routine has, of each */
    /* Of one string. Positions are ints, and may run a little past its end. */
    TEXT_MAX_BYTES = 0x7ff00000,
    /* Of an operand whose length multiplies a routine's time. It ignores the rest. */
    TEXT_PATTERN_BYTES = 4096,
};

/* The modes and tables of the routines in ops/text_op.def. */

enum text_side {
    TEXT_AT_START = 1,
    TEXT_AT_END = 2,
};

enum text_time {
    TEXT_DATE,
    TEXT_TIMESTAMP,
    TEXT_TIME,
    TEXT_DURATION,
};

enum {
    TEXT_WHOLE = -1, /* in place of a decimal's scale: an integer */

    /* A case table starts with the position of each block's differences, one for each character. */
    CASE_BLOCK_CHARS = 128,
    CASE_BLOCKS = 1024,

    /* The table of float_bits.h. */
    LEAST_POWER_OF_TEN = -344,
    GREATEST_POWER_OF_TEN = 324,

    /* An item of a time's format is a byte, or the letter of a conversion with these bits. */
    ITEM_CONVERTS = 0x100,
    ITEM_UNPADDED = 0x200,
    TIME_NAME_BYTES = 10,
};

/* A step's inputs, in the order of its whole arrays. Any may be absent. The first four kinds come
 * once for each operand. An array of one element stands for that element at every point. */
enum text_input {
    TEXT_IN_BYTES = 0,                               /* u8 */
    TEXT_IN_OFFSETS = TEXT_IN_BYTES + TEXT_OPERANDS, /* i64: of each entry, and then of their end */
    TEXT_IN_CODES = TEXT_IN_OFFSETS + TEXT_OPERANDS, /* i32: the entry that each point reads */
    TEXT_IN_NUMBERS = TEXT_IN_CODES + TEXT_OPERANDS, /* of 8 bytes each */
    TEXT_IN_TABLE = TEXT_IN_NUMBERS + TEXT_OPERANDS, /* i32: the routine's own */
    TEXT_IN_PLACES,                                  /* i64: where each point's text is written */
    TEXT_INPUTS
};

struct text_settings {
    int op;      /* an enum text_op */
    int mode;    /* the routine's own */
    int present; /* a bit for each enum text_input */
    int unused;  /* keeps step_params free of padding */
};

/* What a launch binds. An absent array has a count of 0, and an absent output a size of 0. */
struct text_shape {
    long offset_bytes[TEXT_INPUTS], counts[TEXT_INPUTS];
    int output_bytes[TEXT_OPERANDS]; /* of an element */
    int mode;
    long n_points;
};

#endif
