/* The moving half of a radix pass (digits.cl). A work-group puts its tile in order in local memory,
 * so that the keys of each digit leave as one run. Each subgroup of SUBGROUP items takes a
 * contiguous share of the tile. It counts its digits first, so that a key can go to its place as
 * soon as it has been ranked among the SUBGROUP keys beside it, and no rank takes up a register.
 *
 * The larger the tile, the longer the runs and the fewer the partly written cache lines. So GROUP
 * may here be larger than in count.cl, and then not every item has a digit to look after. */

#define SUBGROUPS (GROUP / SUBGROUP)
#define ITEM_DIGITS ((DIGITS + GROUP - 1) / GROUP)
#define HAS_DIGITS (GROUP <= DIGITS || ITEM < DIGITS)
#define TILE_COUNT_BITS 16 /* a tile's count is scanned in one word with its row's */

/* Turns each subgroup's count of a digit into where its keys start in the ordered tile, and sets
 * `shifts` to what takes a key from there to its place in the output. */
INLINE void place_digits(local uint (*met)[DIGITS], local index_t *shifts,
                         const struct digit_counts *counts, index_t row_start, local void *scratch)
{
    ulong total = 0;
    if (HAS_DIGITS) {
        FOR_EACH (i, ITEM_DIGITS) {
            uint in_tile = 0;
            FOR_EACH (subgroup, SUBGROUPS)
                in_tile += met[subgroup][ITEM * ITEM_DIGITS + i];
            total += (ulong)counts[i].in_row << TILE_COUNT_BITS | in_tile;
        }
    }
    const ulong before = ulong_scan_group(0, &total, scratch);
    if (!HAS_DIGITS)
        return;
    uint start = (ushort)before;
    index_t output_start = row_start + (index_t)(before >> TILE_COUNT_BITS);
    FOR_EACH (i, ITEM_DIGITS) {
        const int digit = ITEM * ITEM_DIGITS + i;
        shifts[digit] = output_start + counts[i].before_tile - start;
        output_start += counts[i].in_row;
        FOR_EACH (subgroup, SUBGROUPS) {
            const uint count = met[subgroup][digit];
            met[subgroup][digit] = start;
            start += count;
        }
    }
}

/* A tile in order. Until then `scratch` serves the work-group's exchanges. A key and a tag of four
 * bytes each are PAIRED, to take one access. */
typedef union {
#if PAIRED
    uint2 pairs[TILE];
#else
    struct {
        raw_t keys[TILE];
#ifdef TAG
        tag_t tags[TILE];
#endif
    };
#endif
    ulong scratch[GROUP];
} stage_t;

struct tagged {
    raw_t key;
    tag_t tag;
};

INLINE void stage_put(local stage_t *stage, int place, struct tagged value)
{
#if PAIRED
    stage->pairs[place] = (uint2)(value.key, value.tag);
#else
    stage->keys[place] = value.key;
#ifdef TAG
    stage->tags[place] = value.tag;
#endif
#endif
}

INLINE struct tagged stage_get(local const stage_t *stage, int place)
{
#if PAIRED
    const uint2 pair = stage->pairs[place];
    return (struct tagged){pair.x, pair.y};
#elif defined TAG
    return (struct tagged){stage->keys[place], stage->tags[place]};
#else
    return (struct tagged){stage->keys[place]};
#endif
}

/* An ordered tile, and where it goes. */
struct departure {
    local const stage_t *stage;
    local const index_t *shifts;
    struct side to;
    code_t flip;
    int byte;         /* of the keys, that has the digit */
    int dropped_bits; /* from a key that is cut */
};

/* Writes `cut` bytes of each key, or with 0 all. */
INLINE void write_tile(struct departure tile, int count, bool is_last, int cut)
{
#pragma unroll 8
    for (int i = 0; i < ITEMS; i++) {
        const int place = ITEM + i * GROUP;
        if (count < TILE && place >= count)
            break;
        const struct tagged value = stage_get(tile.stage, place);
        const index_t target = tile.shifts[digit_of(value.key, tile.flip, tile.byte)] + place;
        if (cut == 1)
            ((global uchar *)tile.to.keys)[target] = value.key >> tile.dropped_bits;
        else if (cut == 2)
            ((global ushort *)tile.to.keys)[target] = value.key >> tile.dropped_bits;
        else
            put_key(tile.to, is_last, target, value.key);
#ifdef TAG
        put_tag(tile.to, is_last, target, value.tag);
#endif
    }
}

/* Has a loop without branches for each kind of whole tile. */
INLINE void write_any_tile(struct departure tile, int count, bool is_last, int cut)
{
    if (count < TILE)
        write_tile(tile, count, is_last, cut);
    else if (is_last)
        write_tile(tile, TILE, true, 0);
    else if (cut == 1)
        write_tile(tile, TILE, false, 1);
    else if (cut == 2)
        write_tile(tile, TILE, false, 2);
    else
        write_tile(tile, TILE, false, 0);
}

CAPPED_KERNEL(GROUP) move_tiles(PASS_PARAMS)
{
    BIND_STEP(s, args);
    local stage_t stage;
    local uint met[SUBGROUPS][DIGITS];
    local uint scratch[GROUP];
    local index_t shifts[DIGITS];
    local int shared_byte;
    if (!IS_NEEDED(pass))
        return;
    const int passes_left = PASSES_AFTER(pass);
    const struct side from = SIDE(passes_left + 1);
    index_t row = get_group_id(0);
    const index_t tile = divide(&row, shape.tiles), row_start = row * shape.length;
    const index_t first = tile * TILE + ITEM / SUBGROUP * (SUBGROUP * ITEMS) + ITEM % SUBGROUP;
    const index_t end = shape.length;

    /* Places past the end take the last digit, and so stay past the end. */
    raw_t keys[ITEMS];
    tag_t tags[ITEMS] = {0};
    struct digit_counts counts[ITEM_DIGITS];
    LOAD_KEYS(keys, first, SUBGROUP, end, last_key(shape.flip, pass));
    if (HAS_DIGITS)
        FOR_EACH (i, ITEM_DIGITS)
            counts[i] =
                counts_of(shape, tile_counts, part_counts, row, tile, ITEM * ITEM_DIGITS + i);
#ifdef TAG
    LOAD_PASS(tags, FRESH_TAG, from.tags, first, SUBGROUP, end, 0);
#endif
    local uint *subgroup_met = met[ITEM / SUBGROUP];
    FOR_EACH (i, DIGITS / SUBGROUP)
        subgroup_met[i * SUBGROUP + ITEM % SUBGROUP] = 0;
    if (ITEM == 0)
        shared_byte = BYTE(pass);
    SUBGROUP_BARRIER();
    FOR_EACH (i, ITEMS)
        atomic_inc(&subgroup_met[digit_of(keys[i], shape.flip, BYTE(pass))]);
    BARRIER();
    place_digits(met, shifts, counts, row_start, stage.scratch);
    BARRIER();

    /* By way of local memory, or the compiler would keep every digit in a register until now. */
    const int byte = shared_byte;
    EACH_RANKED (i) {
        const uint place = take_place(digit_of(keys[i], shape.flip, byte), subgroup_met, scratch);
        stage_put(&stage, place, (struct tagged){keys[i], tags[i]});
    }
    BARRIER();
    const int next = next_pass(*needed, pass);
    const struct departure ordered = {&stage,     shifts, SIDE(passes_left),
                                      shape.flip, byte,   8 * (next - pass + byte)};
    write_any_tile(ordered, min(end - tile * TILE, (index_t)TILE), passes_left == 0,
                   passes_left == 0 ? 0 : CUT(next));
}
