/* Runs the kernels' own routines, from kernels/text/, with one lane for every string. */
#include "device/mock/text.h"

#include "kernels/text/bytes.h"
#include "kernels/text/float_parse.h"
#include "kernels/text/float_write.h"
#include "kernels/text/integer.h"
#include "kernels/text/like.h"
#include "kernels/text/rewrite.h"
#include "kernels/text/search.h"
#include "kernels/text/slice.h"
#include "kernels/text/time_parse.h"
#include "kernels/text/utf8_check.h"
#include "kernels/text/xxh64.h"
#include "ops/text_op.h"

static uchar *slot_start(const struct mock_interpreter *in, int slot)
{
    if (slot < 0 || in->step->slots[slot].count == 0)
        return NULL;
    return (uchar *)in->slots[slot].data +
           in->slots[slot].offset * (int64_t)type_size(in->step->slots[slot].type);
}

enum status mock_text(struct mock_interpreter *in)
{
    static void (*const routines[TEXT_OP_COUNT])(struct text_point * p) = {
#define TEXT_OP(NAME, name, ...) run_##name,
#include "ops/text_op.def"
#undef TEXT_OP
    };
    const struct text_slots slots = step_text_slots(in->step);
    struct text_arrays arrays = {step_text_shape(in->step)};
    for (int input = 0; input < TEXT_INPUTS; input++)
        arrays.inputs[input] = slot_start(in, slots.inputs[input]);
    for (int output = 0; output < TEXT_OPERANDS; output++)
        arrays.outputs[output] = slot_start(in, slots.outputs[output]);
    for (long point = 0; point < arrays.shape.n_points; point++) {
        struct text_point p = {one_lane()};
        point_load(&p, &arrays, point);
        routines[in->step->params.text.op](&p);
        point_store(&p, &arrays, point);
    }
    return OK;
}
