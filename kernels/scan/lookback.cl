/* How the tiles of a one-pass scan learn the sum of all before them.
 *
 * A row's ledger is a tree: its lowest level has the total of each tile, and each level above has
 * the totals of FAN entries of the one below, posted by the last tile that they cover. What comes
 * before a tile is then the earlier siblings of its entry at each level. Unlike in Merrill and
 * Garland's decoupled look-back, which takes whichever sums are ready, the order of the additions
 * is fixed, and no chain of waits is longer than the tree is high.
 *
 * Tiles are handed out by a counter, and a tile waits only for earlier ones. Those have therefore
 * started, and a card that keeps running every work-group that it has started makes progress.
 * Should one not, a wait ends the kernel with a fault after MOST_POLLS. */

#define FAN (1 << LEDGER_FAN_LOG2)
#define NEAR_FANS 1 /* before a tile's own, whose tiles it also reads one by one */
#define POSTED (1UL << 32)

/* Each word has 32 bits of a sum and the mark POSTED, so it needs no fence. */
#define ENTRY_WORDS ((sizeof(scalar_accumulators) + 3) / 4)
#define ENTRY_SPACING (ENTRY_WORDS * LEDGER_SPREAD)

typedef union {
    scalar_accumulators whole;
    uint pieces[ENTRY_WORDS];
} ledger_sum;

struct ledger {
    global ulong *words;
    index_t tiles;
};

struct tile {
    point row;
    struct ledger ledger;
    index_t number; /* in its row */
};

/* Level 0 has room for `tiles` entries, and each of the others for half of the one below. */
INLINE global ulong *ledger_entry(struct ledger ledger, int level, index_t number)
{
    return ledger.words + (2 * (ledger.tiles - (ledger.tiles >> level)) + number) * ENTRY_SPACING;
}

INLINE void ledger_post(struct ledger ledger, int level, index_t number, scalar_accumulators total)
{
    ledger_sum sum = {.pieces = {0}};
    sum.whole = total;
    for (int i = 0; i < ENTRY_WORDS && ITEM == 0; i++)
        word_post(ledger_entry(ledger, level, number) + i, POSTED | sum.pieces[i]);
}

INLINE scalar_accumulators ledger_await(struct ledger ledger, int level, index_t number)
{
    ledger_sum sum;
    UNROLLED
    for (int i = 0; i < ENTRY_WORDS; i++) {
        global ulong *address = ledger_entry(ledger, level, number) + i;
        ulong word = word_poll(address);
        for (int polls = 0; word < POSTED; polls++) {
            if (polls == MOST_POLLS)
                give_up();
            word = word_poll(address);
        }
        sum.pieces[i] = word;
    }
    return sum.whole;
}

/* For each lane of a subgroup, one of the earlier siblings of the tile's entry at `level`. */
INLINE scalar_accumulators ledger_sibling(struct ledger ledger, int level, index_t tile,
                                          bool wanted)
{
    const index_t own = (long)tile >> min(level * LEDGER_FAN_LOG2, 63);
    const index_t sibling = own - own % FAN + ITEM % FAN;
    return wanted && sibling < own ? ledger_await(ledger, level, sibling)
                                   : scalar_accumulators_nothing();
}

/* Posts a tile's total, and that of each fan which it completes. Every item calls it. */
INLINE void ledger_enter(struct ledger ledger, index_t tile, scalar_accumulators total,
                         local scalar_accumulators *scratch)
{
    ledger_post(ledger, 0, tile, total);
    int level = 0;
    for (index_t own = tile; own % FAN == FAN - 1; own /= FAN) {
        scalar_accumulators siblings = ledger_sibling(ledger, level, tile, ITEM < FAN);
        scalar_accumulators_scan_subgroup(scalar_accumulators_nothing(), &siblings, scratch);
        total = scalar_accumulators_join(siblings, total);
        ledger_post(ledger, ++level, own / FAN, total);
    }
}

/* The sum of all tiles before this one. Every item calls it, and each subgroup reads a fan in a
 * turn. The nearest tiles are read one by one, as the totals above them come a wait later. */
INLINE scalar_accumulators ledger_before(struct ledger ledger, index_t tile,
                                         local scalar_accumulators *scratch)
{
    const index_t far = max(tile / FAN - NEAR_FANS, (index_t)0) * FAN;
    scalar_accumulators before = scalar_accumulators_nothing();
    for (int turn = ITEM / FAN;; turn += GROUP / FAN) {
        const int level = max(turn - NEAR_FANS, 0);
        const index_t end = level == 0 ? tile : (long)far >> min(level * LEDGER_FAN_LOG2, 63);
        if (end == 0)
            break;
        const index_t number = (level == 0 ? far + turn * FAN : end - end % FAN) + ITEM % FAN;
        if (number < end)
            before = scalar_accumulators_join(before, ledger_await(ledger, level, number));
    }
    scalar_accumulators_scan_group(scalar_accumulators_nothing(), &before, scratch);
    return before;
}
