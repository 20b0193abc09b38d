/* The routines of STEP_TEXT, and where its arrays are among its slots. */
#pragma once

#include "ops/step.h"

enum text_op {
#define TEXT_OP(NAME, ...) TEXT_##NAME,
#include "ops/text_op.def"
#undef TEXT_OP
    TEXT_OP_COUNT
};

struct text_routine {
    const char *name, *file;
    int n_shared;
};

extern const struct text_routine text_routines[TEXT_OP_COUNT];

/* The slot of each enum text_input and of each output, or -1 where it is absent. */
struct text_slots {
    int inputs[TEXT_INPUTS], outputs[TEXT_OPERANDS];
};

struct text_slots step_text_slots(const struct step *step);
/* All but the offsets, which a launch binds. */
struct text_shape step_text_shape(const struct step *step);
