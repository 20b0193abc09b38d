#include "ops/text_op.h"

const struct text_routine text_routines[TEXT_OP_COUNT] = {
#define TEXT_OP(NAME, name, file, n_shared) {#name, "text/" #file ".h", n_shared},
#include "ops/text_op.def"
#undef TEXT_OP
};

struct text_slots step_text_slots(const struct step *step)
{
    struct text_slots slots;
    int next = 0;
    for (int input = 0; input < TEXT_INPUTS; input++)
        slots.inputs[input] =
            step->params.text.present >> input & 1 ? step->whole_arrays[next++] : -1;
    for (int output = 0; output < TEXT_OPERANDS; output++)
        slots.outputs[output] = next < step->n_whole_arrays ? step->whole_arrays[next++] : -1;
    return slots;
}

struct text_shape step_text_shape(const struct step *step)
{
    const struct text_slots slots = step_text_slots(step);
    struct text_shape shape = {.mode = step->params.text.mode, .n_points = step_rows(step)};
    for (int input = 0; input < TEXT_INPUTS; input++)
        if (slots.inputs[input] >= 0)
            shape.counts[input] = step->slots[slots.inputs[input]].count;
    for (int output = 0; output < TEXT_OPERANDS && slots.outputs[output] >= 0; output++)
        shape.output_bytes[output] = (int)type_size(step->slots[slots.outputs[output]].type);
    return shape;
}
