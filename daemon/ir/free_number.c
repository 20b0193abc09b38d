#include "ir/free_number.h"

#include <limits.h>
#include <sys/random.h>

#include "base/hash.h"
#include "ir/graph.h"

enum {
    MAX_FREE_NUMBERS = 1 << 14
};

int free_number_place(const struct graph *g, int free)
{
    return MAX(free - g->n_past_numbers, 0);
}

void free_numbers_restart(struct graph *g)
{
    g->n_past_numbers += g->free_numbers.count;
    g->free_numbers.count = g->n_seeds_used = 0;
    g->seeds = (__typeof__(g->seeds)){0};
}

int free_number_add(struct graph *g, const struct free_number *number)
{
    if (g->free_numbers.count == MAX_FREE_NUMBERS ||
        g->n_past_numbers >= INT_MAX - MAX_FREE_NUMBERS)
        g->is_recorded = false;
    if (!g->is_recorded)
        return 0;
    struct free_number listed = *number;
    bool varies = number->kind == FREE_INPUT || number->kind == FREE_SEED;
    for (int i = 0; i < OP_MAX_ARITY; i++) {
        int place = listed.operands[i].free = free_number_place(g, number->operands[i].free);
        varies |= place && !g->free_numbers.items[place - 1].is_pinned;
    }
    if (!varies)
        return 0;
    if (number->kind == FREE_CONVERTED)
        g->free_numbers.items[listed.operands[0].free - 1].n_conversions++;
    struct scope *current = g->scope;
    g->scope = &g->root;
    VECTOR_PUSH(g, g->free_numbers, listed);
    g->scope = current;
    return g->n_past_numbers + g->free_numbers.count;
}

void free_number_pin(struct graph *g, int free)
{
    int place = free_number_place(g, free);
    if (place)
        g->free_numbers.items[place - 1].is_pinned = true;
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
