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
#define ENTRY_WORDS ((sizeof(narrow_state) + 3) / 4)
#define ENTRY_SPACING (ENTRY_WORDS * LEDGER_SPREAD)

typedef union {
    narrow_state whole;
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

INLINE void ledger_post(struct ledger ledger, int level, index_t number, narrow_state total)
{
    ledger_sum sum = {.pieces = {0}};
    sum.whole = total;
    for (int i = 0; i < ENTRY_WORDS && ITEM == 0; i++)
        word_post(ledger_entry(ledger, level, number) + i, POSTED | sum.pieces[i]);
}

INLINE narrow_state ledger_await(struct ledger ledger, int level, index_t number)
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

/* For each lane of a team, one of the earlier siblings of the tile's entry at `level`. */
INLINE narrow_state ledger_sibling(struct ledger ledger, int level, index_t tile, bool wanted)
{
    const index_t own = (long)tile >> min(level * LEDGER_FAN_LOG2, 63);
    const index_t sibling = own - own % FAN + ITEM % FAN;
    return wanted && sibling < own ? ledger_await(ledger, level, sibling) : narrow_state_nothing();
}

/* Posts a tile's total, and that of each fan which it completes. Every item calls it. */
INLINE void ledger_enter(struct ledger ledger, index_t tile, narrow_state total,
                         local narrow_state *board)
{
    ledger_post(ledger, 0, tile, total);
    int level = 0;
    for (index_t own = tile; own % FAN == FAN - 1; own /= FAN) {
        narrow_state siblings = ledger_sibling(ledger, level, tile, ITEM < FAN);
        narrow_state_scan_team(narrow_state_nothing(), &siblings, board);
        total = narrow_state_join(siblings, total);
        ledger_post(ledger, ++level, own / FAN, total);
    }
}

/* The sum of all tiles before this one. Every item calls it, and each team reads a fan in a turn.
 * The nearest tiles are read one by one, as the totals above them come a wait later. */
INLINE narrow_state ledger_before(struct ledger ledger, index_t tile, local narrow_state *board)
{
    const index_t far = max(tile / FAN - NEAR_FANS, (index_t)0) * FAN;
    narrow_state before = narrow_state_nothing();
    for (int turn = ITEM / FAN;; turn += GROUP / FAN) {
        const int level = max(turn - NEAR_FANS, 0);
        const index_t end = level == 0 ? tile : (long)far >> min(level * LEDGER_FAN_LOG2, 63);
        if (end == 0)
            break;
        const index_t number = (level == 0 ? far + turn * FAN : end - end % FAN) + ITEM % FAN;
        if (number < end)
            before = narrow_state_join(before, ledger_await(ledger, level, number));
    }
    narrow_state_scan_group(narrow_state_nothing(), &before, board);
    return before;
}
