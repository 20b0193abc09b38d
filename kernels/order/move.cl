/* The moving half of a radix pass (digits.cl). A work-group puts its tile in order in local memory,
 * so that the keys of each digit leave as one run. Each team of TEAM items takes a contiguous share
 * of the tile, and ranks it TEAM keys at a time. */

#define TEAMS (GROUP / TEAM)
#define ITEM_DIGITS (DIGITS / GROUP)
#define TILE_COUNT_BITS 16 /* a tile's count is scanned in one word with its row's */

/* How many keys of this digit the team has met before this one. */
INLINE uint rank_in_team(uint digit, local uint *met, local uint *board)
{
    const uint up_to_me = UINT_MAX >> (31 - ITEM % TEAM);
    const uint peers = team_peers(digit, board);
    const uint including = met[digit] + popcount(peers & up_to_me);
    TEAM_BARRIER();
    if (peers <= up_to_me)
        met[digit] = including;
    TEAM_BARRIER();
    return including - 1;
}

/* Turns each team's count of a digit into where its keys start in the ordered tile, and sets
 * `shifts` to what takes a key from there to its place in the output. */
INLINE void place_digits(local uint (*met)[DIGITS], local index_t *shifts,
                         const struct digit_counts *counts, index_t row_start, local void *board)
{
    ulong total = 0;
    FOR_EACH (i, ITEM_DIGITS) {
        uint in_tile = 0;
        FOR_EACH (team, TEAMS)
            in_tile += met[team][ITEM * ITEM_DIGITS + i];
        total += (ulong)counts[i].in_row << TILE_COUNT_BITS | in_tile;
    }
    const ulong before = ulong_scan_lanes(0, &total, (struct crew){ITEM, GROUP, 1, board});
    uint start = (ushort)before;
    index_t output_start = row_start + (index_t)(before >> TILE_COUNT_BITS);
    FOR_EACH (i, ITEM_DIGITS) {
        const int digit = ITEM * ITEM_DIGITS + i;
        shifts[digit] = output_start + counts[i].before_tile - start;
        output_start += counts[i].in_row;
        FOR_EACH (team, TEAMS) {
            const uint count = met[team][digit];
            met[team][digit] = start;
            start += count;
        }
    }
}

/* A tile in order. Until then `board` serves the work-group's exchanges. */
typedef union {
    struct {
        raw_t keys[TILE];
#ifdef TAG
        tag_t tags[TILE];
#endif
    };
    ulong board[GROUP];
} stage_t;

INLINE void write_tile(local const stage_t *stage, local const index_t *shifts, int count,
                       struct side to, bool is_last, code_t flip, int pass)
{
#pragma unroll 4
    for (int place = ITEM; place < count; place += GROUP) {
        const raw_t key = stage->keys[place];
        const index_t target = shifts[digit_of(key, flip, pass)] + place;
        put_key(to, is_last, target, key);
#ifdef TAG
        put_tag(to, is_last, target, stage->tags[place]);
#endif
    }
}

KERNEL(GROUP) move_tiles(PASS_PARAMS)
{
    BIND_STEP;
    local stage_t stage;
    local uint met[TEAMS][DIGITS];
    local index_t shifts[DIGITS];
    if (!IS_NEEDED(pass))
        return;
    const int passes_left = PASSES_AFTER(pass);
    const struct side from = SIDE(passes_left + 1);
    index_t row = get_group_id(0);
    const index_t tile = divide(&row, shape.tiles), row_start = row * shape.length;
    const index_t first = tile * TILE + ITEM / TEAM * (TEAM * ITEMS) + ITEM % TEAM;
    const index_t end = shape.length;

    raw_t keys[ITEMS];
    LOAD_PASS(keys, FRESH_KEY, from.keys, first, TEAM, end);
    struct digit_counts counts[ITEM_DIGITS];
    FOR_EACH (i, ITEM_DIGITS)
        counts[i] = counts_of(shape, tile_counts, part_counts, row, tile, ITEM * ITEM_DIGITS + i);
    local uint *team_met = met[ITEM / TEAM];
    FOR_EACH (i, DIGITS / TEAM)
        team_met[i * TEAM + ITEM % TEAM] = 0;
    TEAM_BARRIER();

    /* Places past the end take the last digit, and so stay past the end. */
    uint ranks[ITEMS]; /* each above its digit */
    EACH_RANKED (i) {
        const uint digit =
            i * TEAM < end - first ? digit_of(keys[i], shape.flip, pass) : DIGITS - 1;
        ranks[i] = rank_in_team(digit, team_met, (local uint *)stage.board) * DIGITS + digit;
    }
#ifdef TAG
    tag_t tags[ITEMS];
    LOAD_PASS(tags, FRESH_TAG, from.tags, first, TEAM, end);
#endif
    BARRIER();
    place_digits(met, shifts, counts, row_start, stage.board);
    BARRIER();
    FOR_EACH (i, ITEMS) {
        const uint place = team_met[ranks[i] % DIGITS] + ranks[i] / DIGITS;
        stage.keys[place] = keys[i];
#ifdef TAG
        stage.tags[place] = tags[i];
#endif
    }
    BARRIER();
    write_tile(&stage, shifts, min(end - tile * TILE, (index_t)TILE), SIDE(passes_left),
               passes_left == 0, shape.flip, pass);
}
