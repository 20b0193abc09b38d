/* How sums leave the registers of matmul/warpgroups_nvidia.cl. A warp lays its 16 rows on a sheet
 * in local memory, and delivers them from there in short turns, while the tensor cores work on its
 * next tile. That hides the stores and the expressions fused after the product, and makes runs of
 * the pairs in which a work-item has its sums.
 *
 * A sheet holds the product's own type, to which the sums would be rounded first in any case, or
 * f32 if they are only a part. A tile that is wider than a sheet takes several, and the warp
 * delivers all but the last at once. */

#if RUN == 8 && !IN_PARTS
typedef ushort held_t;

INLINE void hold_pair(local held_t *to, float first, float second)
{
    uint pair;
    __asm__("cvt.rn." PTX_TYPE "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    *(local uint *)to = pair;
}

INLINE float held_sum(held_t held)
{
    float sum;
    __asm__(SM_90A "cvt.f32." PTX_TYPE " %0, %1;" : "=f"(sum) : "h"(held));
    return sum;
}

INLINE sums_t held_run(local const held_t *from)
{
    uint x, y, z, w; /* left to itself the compiler reads these in two pieces */
    __asm__ volatile("ld.shared.v4.u32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
                     : ADDRESS(from)
                     : "memory");
    const ushort8 held = as_ushort8((uint4)(x, y, z, w));
    sums_t sums;
    FOR_EACH (lane, SUM_RUN)
        LANE(float, sums, lane) = held_sum(LANE(ushort, held, lane));
    return sums;
}
#else
typedef float held_t;

INLINE void hold_pair(local held_t *to, float first, float second)
{
    *(local float2 *)to = (float2)(first, second);
}

INLINE float held_sum(held_t held)
{
    return held;
}

INLINE sums_t held_run(local const held_t *from)
{
    return *(local const sums_t *)from;
}
#endif

#define SHEET_ROW_BYTES 512 /* 256 leave room for another stage, which gains less */
#define SHEET_MOST_N (SHEET_ROW_BYTES / (int)sizeof(held_t))
#define SHEET_N (TILE_N < SHEET_MOST_N ? TILE_N : SHEET_MOST_N)
#define SHEET_SIZE (16 * SHEET_N)
#define TURN_SIZE (32 * SUM_RUN)

struct sheet {
    local held_t *held;
    struct tile tile; /* with the sheet's first row and column */
    uint delivered;
};

/* The 8 rows that a warp writes at once are shuffled into different banks. */
INLINE local held_t *sheet_at(const struct sheet *sheet, uint row, uint column)
{
    return sheet->held + (row * SHEET_N + (column ^ row % 8 * 8));
}

/* Neighbouring work-items take neighbouring runs of the result, or elements if it has no runs. */
INLINE void sheet_deliver_turn(const step_t *s, struct sheet *sheet)
{
    const uint place = (uint)ITEM % 32;
    if (RESULT_IN_RUNS || IN_PARTS) {
        const uint at = sheet->delivered + place * SUM_RUN, m = at / SHEET_N, n = at % SHEET_N;
        tile_deliver(s, &sheet->tile, m, n, held_run(sheet_at(sheet, m, n)));
    } else {
        FOR_EACH (lane, SUM_RUN) {
            const uint at = sheet->delivered + 32 * lane + place, m = at / SHEET_N;
            const uint n = at % SHEET_N;
            tile_deliver_one(s, &sheet->tile, m, n, held_sum(*sheet_at(sheet, m, n)));
        }
    }
    sheet->delivered += TURN_SIZE;
}

INLINE void sheet_deliver_rest(const step_t *s, struct sheet *sheet)
{
#pragma unroll 1
    while (sheet->delivered < SHEET_SIZE)
        sheet_deliver_turn(s, sheet);
}

/* Takes the sums from a column on. Registers have no variable index, so this tests each pair. */
INLINE void sheet_fill(struct sheet *sheet, const struct tile *tile, uint warp, int column,
                       const float *sums)
{
    const uint row = (uint)ITEM % 32 / 4, first = (uint)ITEM % 4 * 2;
    SYNC_WARP();
    UNROLLED
    for (int n = 0; n < TILE_N; n += 8) {
        if (n / SHEET_N * SHEET_N == column) {
            local held_t *to = sheet_at(sheet, row, first + n % 64) + n % SHEET_N / 64 * 64;
            hold_pair(to, sums[n / 2], sums[n / 2 + 1]);
            hold_pair(to + 8 * SHEET_N, sums[n / 2 + 2], sums[n / 2 + 3]);
        }
    }
    SYNC_WARP();
    *sheet = (struct sheet){sheet->held, *tile};
    sheet->tile.m += 16 * warp;
    sheet->tile.n += column;
}
