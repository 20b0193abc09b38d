/* The interpreter's instructions, and the shape of its launch. This file is both C and OpenCL C.
 *
 * An instruction is a 64-bit word of five fields, followed by its immediates, a word each. It works
 * on registers of 64 bits: an integer is extended by its own sign, and a float is its bits in
 * memory, under whatever the upper ones hold. */
#ifndef GENERAL_INSTRUCTION_H
#define GENERAL_INSTRUCTION_H

/* Where each field starts. All but the opcode name a register, or are NO_REGISTER. The two that are
 * switched on have only zeros in the four bits above them, since Oclgrind 21.10 compares 16 bits
 * where the optimizer has narrowed a switch to 12. */
enum {
    FIELD_RESULT = 0,
    FIELD_A = 12,
    FIELD_B = 24,
    FIELD_OPCODE = 36,
    FIELD_C = 52,
    NO_REGISTER = 0xfff,
};

enum opcode {
    /* Immediates: an offset and a stride. Each takes the element number offset + stride * point,
     * plus register A if there is one. Field C is the number of an array, not of a register. Loads
     * extend with zeros, and stores write register B. */
    OPCODE_LOAD_1,
    OPCODE_LOAD_2,
    OPCODE_LOAD_4,
    OPCODE_LOAD_8,
    OPCODE_STORE_1,
    OPCODE_STORE_2,
    OPCODE_STORE_4,
    OPCODE_STORE_8,
    OPCODE_ELEMENT_NUMBER,

    /* Immediates: a divisor's magic and shift, and a factor. Gives point / divisor * factor, plus
     * register A if there is one. */
    OPCODE_TERM,
    /* Immediate: the value. */
    OPCODE_CONSTANT,
    /* Immediate: a check's word. Reports it where A holds, with the position B. */
    OPCODE_CHECK,

    /* The rest are element-wise operations on A, B and C, which general/routines.c numbers. */
    OPCODE_FIRST_ROUTINE,
};

enum {
    INTERPRETER_ARRAYS = 64
};

struct interpreter_shape {
    long n_words;
    long n_points;
    long share; /* the points of each work-group */
    long lanes; /* how many of its items work; fewer where each needs many registers */
    long pitch; /* the words from one item's registers to the next one's */
};

#endif
