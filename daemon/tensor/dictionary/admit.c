/* Checking a dictionary that was uploaded or read from a file. No kernel reads its entries before
 * its offsets are known to be sound. */
#include "tensor/dictionary/internal.h"

const struct dictionary_fault BAD_OFFSETS = {
    E_INVALID, "a dictionary's offsets must ascend from 0 to the number of its bytes"};
const struct dictionary_fault BAD_UTF8 = {E_VALUE, "a string of the dictionary is not UTF-8"};
static const struct dictionary_fault TOO_LONG = {E_LIMIT, "a string is over 2047 MiB long"};

static struct node *reduce_all(struct graph *g, enum reduce_op op, struct node *values)
{
    return node_reduce(g, op, values, NULL, 1);
}

static struct dictionary_fault check_offsets(struct graph *g, struct entries entries)
{
    int64_t count = entries_count(entries);
    struct node *starts = node_slice(g, entries.offsets, 0, 0, count, 1);
    struct node *ends = node_slice(g, entries.offsets, 0, 1, count, 1);
    struct node *facts[] = {node_slice(g, starts, 0, 0, 1, 1),
                            node_slice(g, ends, 0, count - 1, 1, 1),
                            reduce_all(g, REDUCE_MAX, node_binary(g, OP_LT, ends, starts)),
                            reduce_all(g, REDUCE_MAX, node_binary(g, OP_SUB, ends, starts))};
    union scalar read[ARRAY_LEN(facts)] = {0};
    graph_read(g, facts, ARRAY_LEN(facts), read);
    if (read[0].i != 0 || read[1].i != entries.bytes->count || read[2].u)
        return BAD_OFFSETS;
    return read[3].i > TEXT_MAX_BYTES ? TOO_LONG : (struct dictionary_fault){OK};
}

/* Also finds out whether they are sorted, which later saves sorting them. */
static struct dictionary_fault check_entries(struct graph *g, struct entries entries,
                                             struct dictionary_facts *facts)
{
    const struct text_call call = {.op = TEXT_IS_UTF8,
                                   .count = entries_count(entries),
                                   .texts = {entries_operand(entries, NULL)}};
    struct node *is_utf8 = node_text_number(g, &call, TYPE_BOOL);
    const struct text_call with_next = {
        .op = TEXT_COMPARE,
        .count = call.count,
        .texts = {
            call.texts[0],
            entries_operand(entries, node_binary_int(g, OP_ADD, node_numbers(g, call.count), 1))}};
    struct node *ascends = node_binary_int(g, OP_LT, node_text_number(g, &with_next, TYPE_I8), 0);
    struct node *answers[] = {reduce_all(g, REDUCE_MIN, is_utf8), node_count_marks(g, ascends)};
    union scalar read[ARRAY_LEN(answers)] = {0};
    graph_read(g, answers, ARRAY_LEN(answers), read);
    facts->is_distinct = facts->is_sorted = read[1].i == call.count - 1;
    return read[0].u ? (struct dictionary_fault){OK} : BAD_UTF8;
}

struct dictionary_fault texts_admit(struct graph *g, struct tensor *tensor, bool is_plain)
{
    struct dictionary_facts *facts = &tensor->dictionary->kept->facts;
    if (is_plain || dictionary_is_small(*facts))
        return texts_bring_to_host(g, tensor);
    if (facts->count == 0)
        return BAD_OFFSETS;
    struct dictionary_fault fault = check_offsets(g, texts_entries(g, *tensor));
    return fault.status == OK ? check_entries(g, texts_entries(g, *tensor), facts) : fault;
}
