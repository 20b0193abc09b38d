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

KERNEL(GROUP) move_tiles(PASS_PARAMS)
{
    BIND_STEP;
    local ulong stage[STAGE_WORDS];
    local uint met[TEAMS][DIGITS];
    local index_t shifts[DIGITS];
    if (!IS_NEEDED(pass))
        return;
    const int passes_left = PASSES_AFTER(pass);
    const struct side from = SIDE(passes_left + 1), to = SIDE(passes_left);
    index_t row = get_group_id(0);
    const index_t tile = divide(&row, shape.tiles), row_start = row * shape.length;
    const index_t first = tile * TILE + ITEM / TEAM * (TEAM * ITEMS) + ITEM % TEAM;
    const index_t end = shape.length;
    const int count = min(end - tile * TILE, (index_t)TILE);

    raw_t keys[ITEMS];
    LOAD_PASS(keys, KEY, first, TEAM, end);
    struct digit_counts counts[ITEM_DIGITS];
    FOR_EACH (i, ITEM_DIGITS)
        counts[i] = counts_of(shape, tile_counts, part_counts, row, tile, ITEM * ITEM_DIGITS + i);
    local uint *team_met = met[ITEM / TEAM];
    FOR_EACH (i, DIGITS / TEAM)
        team_met[i * TEAM + ITEM % TEAM] = 0;
    TEAM_BARRIER();

    /* Places past the end take the last digit, and so stay past the end. */
    uint places[ITEMS]; /* a rank, above its digit, until the digits have their places */
    EACH_RANKED (i) {
        const uint digit =
            i * TEAM < end - first ? digit_of(keys[i], shape.flip, pass) : DIGITS - 1;
        places[i] = rank_in_team(digit, team_met, (local uint *)stage) * DIGITS + digit;
    }
    BARRIER();
    place_digits(met, shifts, counts, row_start, stage);
    BARRIER();
    local raw_t *staged_keys = (local raw_t *)stage;
    FOR_EACH (i, ITEMS) {
        places[i] = team_met[places[i] % DIGITS] + places[i] / DIGITS;
        staged_keys[places[i]] = keys[i];
    }
#ifdef TAG
    tag_t tags[ITEMS];
    LOAD_PASS(tags, TAG, first, TEAM, end);
#endif
    BARRIER();

    index_t targets[ITEMS];
    FOR_EACH (i, ITEMS) {
        const int place = i * GROUP + ITEM;
        const raw_t key = staged_keys[place];
        targets[i] = shifts[digit_of(key, shape.flip, pass)] + place;
        if (place < count)
            put_key(to, passes_left == 0, targets[i], key);
    }
#ifdef TAG
    BARRIER();
    local tag_t *staged_tags = (local tag_t *)stage;
    FOR_EACH (i, ITEMS)
        staged_tags[places[i]] = tags[i];
    BARRIER();
    FOR_EACH (i, ITEMS)
        if (i * GROUP + ITEM < count)
            put_tag(to, passes_left == 0, targets[i], staged_tags[i * GROUP + ITEM]);
#endif
}
