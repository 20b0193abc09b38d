#include "builtins/math/einsum_equation.h"

#include <inttypes.h>
#include <string.h>

static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

enum {
    NO_ELLIPSIS = -1
};

/* As written: its letters, and how many of them come before its "...". */
struct written_term {
    struct subscripts letters;
    int ellipsis;
};

uint64_t subscripts_set(const struct subscripts *subscripts)
{
    uint64_t set = 0;
    for (int i = 0; i < subscripts->count; i++)
        set |= label_bit(subscripts->labels[i]);
    return set;
}

void subscripts_add(struct graph *g, struct subscripts *subscripts, int label)
{
    if (subscripts->count == MAX_RANK)
        graph_fail(g, E_SHAPE, "einsum would need an array of more than %d axes", MAX_RANK);
    subscripts->labels[subscripts->count++] = label;
}

static const char *label_name(struct graph *g, int label)
{
    return label < MAX_RANK ? "..." : graph_printf(g, "%c", letters[label - MAX_RANK]);
}

/* Reads up to a comma, an arrow or the end. */
static struct written_term read_term(struct graph *g, const char **text)
{
    struct written_term term = {.ellipsis = NO_ELLIPSIS};
    for (const char *at = *text;; at++) {
        const char *letter = strchr(letters, *at);
        if (!*at || *at == ',' || strncmp(at, "->", 2) == 0) {
            *text = at;
            return term;
        }
        if (letter) {
            subscripts_add(g, &term.letters, MAX_RANK + (int)(letter - letters));
        } else if (strncmp(at, "...", 3) == 0 && term.ellipsis == NO_ELLIPSIS) {
            term.ellipsis = term.letters.count;
            at += 2;
        } else if (*at != ' ') {
            graph_fail(g, E_INVALID,
                       "a term of einsum's equation is letters and at most one \"...\", not \"%s\"",
                       *text);
        }
    }
}

static struct subscripts spell_out(struct graph *g, const struct written_term *term, int n_unnamed)
{
    struct subscripts all = {0};
    for (int i = 0; i <= term->letters.count; i++) {
        for (int k = 0; i == term->ellipsis && k < n_unnamed; k++)
            subscripts_add(g, &all, MAX_RANK - n_unnamed + k);
        if (i < term->letters.count)
            subscripts_add(g, &all, term->letters.labels[i]);
    }
    return all;
}

static struct subscripts read_operand(struct graph *g, const char **text, const struct shape *shape,
                                      int number)
{
    struct written_term term = read_term(g, text);
    int n_unnamed = shape->rank - term.letters.count;
    if (n_unnamed < 0 || (n_unnamed > 0 && term.ellipsis == NO_ELLIPSIS))
        graph_fail(g, E_SHAPE, "einsum's equation names %d axes of operand %d, which is %s",
                   term.letters.count, number + 1, shape_text(shape).text);
    return spell_out(g, &term, n_unnamed);
}

/* Sizes of 1 broadcast between operands, but not within one. */
static void note_sizes(struct graph *g, int64_t *sizes, const struct subscripts *subscripts,
                       const struct shape *shape)
{
    for (int axis = 0; axis < shape->rank; axis++) {
        int label = subscripts->labels[axis], first = 0;
        while (subscripts->labels[first] != label)
            first++;
        int64_t size = shape->dims[axis], other = first < axis ? shape->dims[first] : sizes[label];
        if (size != other && (first < axis || (size != 1 && other != 1)))
            graph_fail(g, E_SHAPE, "einsum's \"%s\" has the sizes %" PRId64 " and %" PRId64,
                       label_name(g, label), other, size);
        if (size != 1)
            sizes[label] = size;
    }
}

static struct subscripts read_result(struct graph *g, const char *text, uint64_t used)
{
    int n_unnamed = __builtin_popcountll(used % label_bit(MAX_RANK));
    struct written_term term = read_term(g, &text);
    if (*text)
        graph_fail(g, E_INVALID, "einsum's equation has one term after \"->\"");
    struct subscripts result = spell_out(g, &term, n_unnamed);
    for (int i = 0; i < result.count; i++) {
        if (!(used & label_bit(result.labels[i])))
            graph_fail(g, E_INVALID, "einsum's result has \"%s\" twice, or no operand has it",
                       label_name(g, result.labels[i]));
        used &= ~label_bit(result.labels[i]);
    }
    return result;
}

struct equation equation_parse(struct graph *g, const char *text, struct node *const *operands,
                               int count)
{
    struct equation equation = {GRAPH_NEW(g, struct subscripts, count)};
    for (int label = 0; label < LABEL_COUNT; label++)
        equation.sizes[label] = 1;
    uint64_t used = 0, repeated = 0;
    for (int i = 0; i < count; i++) {
        struct subscripts *own = &equation.operands[i];
        *own = read_operand(g, &text, &operands[i]->shape, i);
        if ((*text == ',') != (i + 1 < count))
            graph_fail(g, E_INVALID, "einsum's equation needs a term for each of its %d operands",
                       count);
        text += *text == ',';
        note_sizes(g, equation.sizes, own, &operands[i]->shape);
        for (int axis = 0; axis < own->count; axis++) {
            repeated |= used & label_bit(own->labels[axis]);
            used |= label_bit(own->labels[axis]);
        }
    }
    if (*text)
        equation.result = read_result(g, text + strlen("->"), used);
    for (int label = 0; !*text && label < LABEL_COUNT; label++)
        if ((label < MAX_RANK ? used : used & ~repeated) & label_bit(label))
            subscripts_add(g, &equation.result, label);
    return equation;
}
