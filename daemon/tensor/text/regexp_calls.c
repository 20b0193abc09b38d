/* The functions of regular expressions. They choose their points as other functions of text do, and
 * run them on the host's threads (ir/host_work.h). */
#include <inttypes.h>
#include <string.h>

#include "ir/dry_run.h"
#include "ir/host_work.h"
#include "tensor/text/points.h"
#include "tensor/text/regexp.h"

enum regexp_action {
    REGEXP_MATCH,
    REGEXP_EXTRACT,
    REGEXP_REPLACE,
};

enum regexp_operand {
    OPERAND_TEXT,
    OPERAND_PATTERN,
    OPERAND_REPLACEMENT,
};

/* Its inputs are the bytes, offsets and codes of each operand, numbered as a text step's are. */
struct regexp_call {
    enum regexp_action action;
    struct regexp_options options;
    int group;
    int64_t counts[HOST_WORK_INPUTS];
};

/* False for a null. */
static bool operand_at(const struct regexp_call *call, const struct work_part *part, int operand,
                       int64_t point, struct text_span *text)
{
    const int32_t *codes = part->inputs[TEXT_IN_CODES + operand];
    const int64_t *offsets = part->inputs[TEXT_IN_OFFSETS + operand];
    const char *bytes = part->inputs[TEXT_IN_BYTES + operand];
    int64_t entry = call->counts[TEXT_IN_OFFSETS + operand] == 2 ? 0 : point;
    if (codes)
        entry = codes[call->counts[TEXT_IN_CODES + operand] == 1 ? 0 : point];
    *text = (struct text_span){"", 0};
    if (entry >= 0 && bytes)
        *text = (struct text_span){bytes + offsets[entry],
                                   (size_t)(offsets[entry + 1] - offsets[entry])};
    return entry >= 0;
}

/* Appends whether it matches; or else its text's length, and that text to the second output. */
static enum status run_point(const struct regexp_call *call, struct regexp *regexp,
                             struct work_part *part, int64_t point, struct error *err)
{
    struct text_span texts[TEXT_OPERANDS];
    bool is_valid = true, matches = false;
    for (int operand = 0; operand < TEXT_OPERANDS; operand++)
        is_valid &= operand_at(call, part, operand, point, &texts[operand]);
    struct text *out = &part->outputs[1];
    const size_t start = out->length;
    if (is_valid) {
        const struct text_span text = texts[OPERAND_TEXT];
        TRY(regexp_set_pattern(regexp, texts[OPERAND_PATTERN], err));
        TRY(call->action == REGEXP_MATCH ? regexp_match(regexp, text, &matches, err)
            : call->action == REGEXP_EXTRACT
                ? regexp_extract(regexp, text, call->group, out, err)
                : regexp_replace(regexp, text, texts[OPERAND_REPLACEMENT], out, err));
    }
    const int32_t length = (int32_t)(out->length - start);
    if (call->action == REGEXP_MATCH)
        text_append(&part->outputs[0], &matches, sizeof(matches));
    else
        text_append(&part->outputs[0], &length, sizeof(length));
    return OK;
}

static enum status run_points(const void *context, struct work_part *part, struct error *err)
{
    const struct regexp_call *call = context;
    struct regexp *regexp = regexp_new(call->options, part->is_stopped);
    enum status status = regexp ? OK : FAIL_MEMORY(err);
    for (int64_t point = part->first; point < part->end && status == OK && !*part->is_stopped;
         point++)
        status = run_point(call, regexp, part, point, err);
    regexp_free(regexp);
    return status;
}

static struct regexp_options read_options(struct graph *g, const char *letters, bool replaces)
{
    struct regexp_options options = {0};
    for (const char *letter = letters; *letter; letter++) {
        if (*letter == 'c' || *letter == 'i')
            options.ignores_case = *letter == 'i';
        else if (strchr("smnp", *letter))
            options.dot_takes_newline = *letter == 's';
        else if (*letter == 'l')
            options.is_literal = true;
        else if (*letter == 'g' && replaces)
            options.replaces_all = true;
        else if (*letter != ' ')
            graph_fail(g, E_INVALID,
                       "the options \"%s\" may have only the letters c, i, l, m, n, p and s, and "
                       "for regexp_replace g",
                       letters);
    }
    return options;
}

/* So that a written pattern is refused before any work, and in a dry run. */
static void check_constants(struct graph *g, const struct regexp_call *call,
                            const struct text_function *function)
{
    const char *pattern = function->texts[OPERAND_PATTERN].constant;
    if (!pattern)
        return;
    struct error err = {0};
    struct regexp *regexp = regexp_new(call->options, NULL);
    enum status status =
        regexp ? regexp_set_pattern(regexp, (struct text_span){pattern, strlen(pattern)}, &err)
               : FAIL_MEMORY(&err);
    regexp_free(regexp);
    if (status != OK)
        graph_fail_with(g, &err);
}

/* Only what the points use comes to the host. Nulls keep their code of -1. */
static struct text_operand used_entries(struct graph *g, struct text_operand operand)
{
    struct node *codes = operand.codes;
    if (!codes || codes->count + 1 >= operand.offsets->count)
        return operand;
    operand = node_text_entries(
        g, &(struct text_call){TEXT_CONCAT, .count = codes->count, .texts = {operand}});
    operand.codes = node_select(g, node_binary_int(g, OP_LT, codes, 0), codes,
                                node_cast(g, node_iota(g, &codes->shape), TYPE_I32));
    return operand;
}

static struct tensor apply(struct graph *g, struct regexp_call call, struct text_function function)
{
    function.texts[OPERAND_PATTERN] =
        text_limit_pattern(g, function.texts[OPERAND_PATTERN], "a regular expression");
    check_constants(g, &call, &function);
    function.fails_by_point =
        !function.texts[OPERAND_PATTERN].constant ||
        (function.n_texts > OPERAND_REPLACEMENT && !function.texts[OPERAND_REPLACEMENT].constant);
    const struct text_points points = text_points_of(g, function);
    const int64_t count = points.call.count;
    const bool gives_text = call.action != REGEXP_MATCH;
    struct host_work work = {
        graph_printf(g, "regular expression [%" PRId64 "] on the host's threads, by PCRE2", count),
        count,
        run_points,
        &call,
        .n_outputs = 1 + gives_text,
        .outputs = {{gives_text ? TYPE_I32 : TYPE_BOOL, count},
                    {TYPE_U8, count * TEXT_ESTIMATED_BYTES}}};
    for (int i = 0; i < function.n_texts; i++) {
        const struct text_operand operand = used_entries(g, points.call.texts[i]);
        work.inputs[TEXT_IN_BYTES + i] = operand.bytes;
        work.inputs[TEXT_IN_OFFSETS + i] = operand.offsets;
        work.inputs[TEXT_IN_CODES + i] = operand.codes;
    }
    for (int i = 0; i < HOST_WORK_INPUTS; i++)
        call.counts[i] = work.inputs[i] ? work.inputs[i]->count : 0;
    struct node *outputs[HOST_WORK_OUTPUTS];
    g->runner->work_on_host(g->runner, &work, outputs);
    if (!gives_text)
        return text_points_spread(g, &points, outputs[0]);
    graph_note_estimate(g, outputs[1]->count);
    return text_points_spread_entries(
        g, &points,
        (struct entries){outputs[1], node_text_offsets(g, node_cast(g, outputs[0], TYPE_I64))});
}

struct tensor text_regexp_matches(struct graph *g, struct text_argument x,
                                  struct text_argument pattern, const char *options)
{
    return apply(g, (struct regexp_call){REGEXP_MATCH, read_options(g, options, false)},
                 (struct text_function){.n_texts = 2, .texts = {x, pattern}});
}

struct tensor text_regexp_extract(struct graph *g, struct text_argument x,
                                  struct text_argument pattern, int64_t group, const char *options)
{
    if (group < 0 || group > REGEXP_MAX_GROUP)
        graph_fail(g, E_RANGE, "a group is from 0 to %d, not %" PRId64, REGEXP_MAX_GROUP, group);
    return apply(g,
                 (struct regexp_call){REGEXP_EXTRACT, read_options(g, options, false), (int)group},
                 (struct text_function){.n_texts = 2, .texts = {x, pattern}});
}

struct tensor text_regexp_replace(struct graph *g, struct text_argument x,
                                  struct text_argument pattern, struct text_argument replacement,
                                  const char *options)
{
    replacement = text_limit_pattern(g, replacement, "a replacement");
    return apply(g, (struct regexp_call){REGEXP_REPLACE, read_options(g, options, true)},
                 (struct text_function){.n_texts = 3, .texts = {x, pattern, replacement}});
}
