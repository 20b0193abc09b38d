#include "ir/free_number.h"

#include <sys/random.h>

#include "base/hash.h"
#include "ir/graph.h"

enum {
    MAX_FREE_NUMBERS = 1 << 14
};

static bool varies(const struct graph *g, const struct free_number *number)
{
    for (int i = 0; i < OP_MAX_ARITY; i++)
        if (number->operands[i].free &&
            !g->free_numbers.items[number->operands[i].free - 1].is_pinned)
            return true;
    return number->kind == FREE_SEED;
}

int free_number_add(struct graph *g, const struct free_number *number)
{
    if (g->free_numbers.count == MAX_FREE_NUMBERS)
        g->is_recorded = false;
    if (!g->is_recorded || (number->kind != FREE_INPUT && !varies(g, number)))
        return 0;
    if (number->kind == FREE_CONVERTED)
        g->free_numbers.items[number->operands[0].free - 1].n_conversions++;
    struct scope *current = g->scope;
    g->scope = &g->root;
    VECTOR_PUSH(g, g->free_numbers, *number);
    g->scope = current;
    return g->free_numbers.count;
}

void free_number_pin(struct graph *g, int free)
{
    if (free)
        g->free_numbers.items[free - 1].is_pinned = true;
}

uint64_t fresh_seed(void)
{
    static uint64_t secret, counter;
    if (counter++ == 0 && getrandom(&secret, sizeof(secret), 0) != sizeof(secret))
        secret = now_ns();
    return XXH3_64bits_withSeed(&counter, sizeof(counter), secret);
}

struct free_operand graph_next_seed(struct graph *g)
{
    union scalar seed = {.u = g->n_seeds_used < g->seeds.count ? g->seeds.items[g->n_seeds_used++]
                                                               : fresh_seed()};
    return (struct free_operand){
        free_number_add(g, &(struct free_number){FREE_SEED, TYPE_U64, .value = seed}), seed};
}
