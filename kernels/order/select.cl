/* Finds the first k entries of each row by a tournament. Level 0 is the row, and each level above
 * has the first entry of each chunk of the one below. The first k of a level all lie in the chunks
 * that gave the first k of the next. So `hold_round` reads the row once, at a speed that no data
 * can change, and `select_first` comes down again through only k chunks of each level.
 *
 * A chunk has FAN entries, SUBGROUP apart, so that the items of a subgroup read neighbours. */

#define FAN SELECT_FAN
#define ROUND (GROUP * OFFERS)

struct level {
    index_t count;
    global entry *entries; /* of one row; unused at level 0 */
};

INLINE index_t chunk_of(uindex_t number)
{
    return number / (SUBGROUP * FAN) * SUBGROUP + number % SUBGROUP;
}

INLINE index_t chunk_start(uindex_t chunk)
{
    return chunk / SUBGROUP * (SUBGROUP * FAN) + chunk % SUBGROUP;
}

INLINE struct level level_of(struct select_shape shape, global entry *winners, index_t row,
                             int height)
{
    struct level level = {shape.length, winners + row * shape.row_winners};
    for (int below = 0; below < height; below++) {
        level.entries += below > 0 ? level.count : 0;
        level.count = chunk_of(level.count - 1) / SUBGROUP * SUBGROUP + SUBGROUP;
    }
    return level;
}

/* These read the last in place of any past the end, so that loads need no branch. */
INLINE entry row_entry(const step_t *s, index_t row, struct level level, index_t number,
                       code_t flip)
{
    const index_t position = min(number, level.count - 1);
    const raw_t raw = key_at(s, row, position);
    const bool counts =
        (number < level.count) & !key_is_nan(raw) & IS_WANTED(s, point_at(s, row, position));
    return counts ? ENTRY(code_of(raw, flip), position) : NO_ENTRY;
}

INLINE entry level_entry(struct level level, index_t number)
{
    const entry found = level.entries[min(number, level.count - 1)];
    return number < level.count ? found : NO_ENTRY;
}

/* Sets `count` entries to those of the level whose numbers are `number`, an expression of `i`. */
#define LOAD_ENTRIES(entries, count, number)                           \
    if (height == 0) {                                                 \
        FOR_EACH (i, count)                                            \
            entries[i] = row_entry(s, row, level, number, shape.flip); \
    } else {                                                           \
        FOR_EACH (i, count)                                            \
            entries[i] = level_entry(level, number);                   \
    }

/* Makes the level above `height`. */
KERNEL(GROUP)
hold_round(STEP_PARAMS(args), struct select_shape shape, global entry *winners, int height,
           struct divisor row_groups)
{
    BIND_STEP(s, args);
    index_t row = get_group_id(0);
    const index_t begin = divide(&row, row_groups) * SELECT_GROUP_CHUNKS;
    const struct level level = level_of(shape, winners, row, height);
    const struct level above = level_of(shape, winners, row, height + 1);
    const index_t end = min(begin + SELECT_GROUP_CHUNKS, above.count);
    for (index_t chunk = begin + ITEM; chunk < end; chunk += GROUP) {
        entry winner = NO_ENTRY;
        for (int done = 0; done < FAN; done += ITEMS) {
            entry rivals[ITEMS];
            LOAD_ENTRIES(rivals, ITEMS, chunk_start(chunk) + (done + i) * SUBGROUP);
            FOR_EACH (i, ITEMS)
                winner = PRECEDES(rivals[i], winner) ? rivals[i] : winner;
        }
        above.entries[chunk] = winner;
    }
}

/* The entries that may be among the first k. All but the pointers' targets is the same in every
 * item. */
struct pool {
    local entry *entries;
    local int *next;
    int count;
    entry bar; /* k entries are known that are no later than this */
};

/* Ends a round of offers. Cuts the pool to its first k, in order, if asked to or if it has grown.
 */
INLINE void pool_settle(struct pool *pool, int k, bool cut)
{
    BARRIER();
    pool->count = *pool->next;
    cut |= pool->count > min(2 * k + GROUP, MOST_ENTRIES - ROUND);
    entries_sort(pool->entries, 1, cut ? pool->count : 0);
    if (cut && pool->count >= k) {
        pool->count = k;
        pool->bar = pool->entries[k - 1];
    }
    BARRIER();
    if (ITEM == 0)
        *pool->next = pool->count;
    BARRIER();
}

/* The number, at `height`, of one entry of the chunk there that holds a position of the row. */
INLINE index_t chunk_member(index_t position, int height, int member)
{
    for (int level = 0; level <= height; level++)
        position = chunk_of(position);
    return chunk_start(position) + member * SUBGROUP;
}

/* A work-group for each row. The positions of one level's first k, which are in the pool already,
 * wait in the output while their chunks are searched. */
KERNEL(GROUP) select_first(STEP_PARAMS(args), struct select_shape shape, global entry *winners)
{
    BIND_STEP(s, args);
    local entry entries[MOST_ENTRIES];
    local int next;
    const index_t row = get_group_id(0);
    const int k = shape.wanted;
    global long *leaders = FOUND_POSITIONS + row * shape.wanted;
    struct pool pool = {entries, &next, 0, NO_ENTRY};
    if (ITEM == 0)
        next = 0;
    BARRIER();
    for (int height = shape.height; height >= 0; height--) {
        const struct level level = level_of(shape, winners, row, height);
        const bool is_top = height == shape.height;
        const int total = is_top ? level.count : pool.count * FAN;
        for (int first = 0; first < total; first += ROUND) {
            index_t leader[OFFERS], numbers[OFFERS];
            entry offers[OFFERS];
            FOR_EACH (i, OFFERS) {
                const int offer = first + i * GROUP + ITEM;
                leader[i] = is_top || offer >= total ? -1 : leaders[offer / FAN];
                numbers[i] = offer >= total ? level.count
                             : is_top       ? offer
                                            : chunk_member(leader[i], height, offer % FAN);
            }
            LOAD_ENTRIES(offers, OFFERS, numbers[i]);
            FOR_EACH (i, OFFERS)
                if (PRECEDES(offers[i], pool.bar) && POSITION_OF(offers[i]) != leader[i])
                    entries[atomic_inc(&next)] = offers[i];
            pool_settle(&pool, k, first + ROUND >= total);
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (int i = ITEM; i < k; i += GROUP)
            leaders[i] = i < pool.count ? POSITION_OF(entries[i]) : -1;
        barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    }
    for (int i = ITEM; i < k; i += GROUP)
        FOUND_KEYS[row * shape.wanted + i] =
            i < pool.count ? key_at(s, row, POSITION_OF(entries[i])) : 0;
    if (ITEM == 0)
        FOUND_COUNTS[row] = pool.count;
}
