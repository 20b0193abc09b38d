#include "ir/node_text.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "ir/dry_run.h"

enum {
    /* After a constant, so that a kernel can read it in whole words. */
    PADDING_BYTES = 24,
};

struct text_operand text_operand_of(struct graph *g, const char *bytes, size_t length)
{
    char *padded = GRAPH_NEW(g, char, length + PADDING_BYTES);
    int64_t *offsets = GRAPH_NEW(g, int64_t, 2);
    memcpy(padded, bytes, length);
    offsets[1] = (int64_t)length;
    return (struct text_operand){
        node_data(g, TYPE_U8, &(struct shape){1, {offsets[1] + PADDING_BYTES}}, padded),
        node_data(g, TYPE_I64, &(struct shape){1, {2}}, offsets)};
}

static struct node **text_step(struct graph *g, const struct text_call *call, struct node *places,
                               const struct step_output *outputs, int n_outputs)
{
    if (call->count > INT32_MAX)
        graph_fail(g, E_LIMIT, "a function of text takes fewer than 2^31 values, not %" PRId64,
                   call->count);
    struct node *all[TEXT_INPUTS] = {[TEXT_IN_TABLE] = call->table, [TEXT_IN_PLACES] = places};
    for (int operand = 0; operand < TEXT_OPERANDS; operand++) {
        struct node *codes = call->texts[operand].codes, *numbers = call->numbers[operand];
        assert(!codes ||
               (codes->type == TYPE_I32 && (codes->count == call->count || codes->count == 1)));
        assert(!numbers || (type_size(numbers->type) == sizeof(int64_t) &&
                            (numbers->count == call->count || numbers->count == 1)));
        all[TEXT_IN_BYTES + operand] = call->texts[operand].bytes;
        all[TEXT_IN_OFFSETS + operand] = call->texts[operand].offsets;
        all[TEXT_IN_CODES + operand] = codes;
        all[TEXT_IN_NUMBERS + operand] = numbers;
    }
    struct node *inputs[TEXT_INPUTS];
    struct step_spec spec = {.kind = STEP_TEXT,
                             .params.text = {(int)call->op, call->mode},
                             .space = {1, {call->count}},
                             .inputs = inputs,
                             .n_outputs = n_outputs,
                             .outputs = outputs};
    for (int input = 0; input < TEXT_INPUTS; input++) {
        if (all[input] && all[input]->count > 0) {
            spec.params.text.present |= 1 << input;
            inputs[spec.n_inputs++] = all[input];
        }
    }
    return node_step(g, &spec);
}

struct node **node_text_numbers(struct graph *g, const struct text_call *call,
                                const enum type *types, int n_types)
{
    struct step_output outputs[TEXT_OPERANDS];
    for (int i = 0; i < n_types; i++) {
        assert(type_size(types[i]) != 2);
        outputs[i] = (struct step_output){types[i], {1, {call->count}}};
    }
    return text_step(g, call, NULL, outputs, n_types);
}

struct node *node_text_number(struct graph *g, const struct text_call *call, enum type type)
{
    return node_text_numbers(g, call, &type, 1)[0];
}

struct node *node_text_write(struct graph *g, const struct text_call *call, struct node *offsets,
                             int64_t n_bytes)
{
    return text_step(g, call, offsets, &(struct step_output){TYPE_U8, {1, {n_bytes}}}, 1)[0];
}

struct node *node_text_offsets(struct graph *g, struct node *lengths)
{
    struct node *zero = node_reshape(g, node_integer(g, TYPE_I64, 0), &(struct shape){1, {1}});
    return node_concatenate(g, (struct node *[]){zero, node_scan(g, lengths, 0)}, 2, 0);
}

struct text_operand node_text_entries(struct graph *g, const struct text_call *call)
{
    struct node *lengths = node_text_number(g, call, TYPE_I64);
    struct node *too_long =
        node_binary(g, OP_LT, node_integer(g, TYPE_I64, TEXT_MAX_BYTES), lengths);
    struct node *offsets =
        node_text_offsets(g, node_check(g, lengths, too_long, E_LIMIT, TEXT_TOO_LONG));
    int64_t n_bytes = 0;
    if (call->count > 0) {
        graph_realize(g, &offsets, 1);
        n_bytes = graph_read_size(g, node_slice(g, offsets, 0, call->count, 1, 1),
                                  call->count * TEXT_ESTIMATED_BYTES);
    }
    return (struct text_operand){node_text_write(g, call, offsets, n_bytes), offsets};
}
