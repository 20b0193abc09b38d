#include "device/pool.h"

#include <stdlib.h>

#include "base/hash.h"
#include "device/doorbell.h"

enum {
    SMALLEST_BLOCK_BYTES = 512,
    /* Sizes are rounded up to one of 4 steps in each power of two, or from here on one of 32, so
     * a large block wastes at most 3%. */
    LARGE_BLOCK_BYTES = 1 << 20,
    COARSE_BITS = 2,
    FINE_BITS = 5,
    /* A request may also take a block this many classes larger: up to 12% more. */
    CLASS_REACH = 3,
};

static const uint64_t IDLE_LIFETIME_NS = 5000000000;
static const uint64_t TRIM_INTERVAL_NS = 100000000;

static int log2_floor(uint64_t value)
{
    return 63 - __builtin_clzll(value);
}

static uint64_t round_size(uint64_t size_bytes)
{
    if (size_bytes <= SMALLEST_BLOCK_BYTES)
        return SMALLEST_BLOCK_BYTES;
    int bits = size_bytes < LARGE_BLOCK_BYTES ? COARSE_BITS : FINE_BITS;
    uint64_t step = UINT64_C(1) << (log2_floor(size_bytes) - bits);
    return (size_bytes + step - 1) & ~(step - 1);
}

static int class_of(uint64_t size_bytes)
{
    uint64_t rounded = round_size(size_bytes);
    int power = log2_floor(rounded);
    return (power << FINE_BITS) + (int)(rounded >> (power - FINE_BITS)) - (1 << FINE_BITS);
}

void pool_init(struct memory_pool *pool, struct backend *backend, struct inflight *inflight)
{
    pool->backend = backend;
    pool->inflight = inflight;
}

static void leave_idle(struct memory_pool *pool, struct pool_block *block)
{
    struct pool_block **list = &pool->classes[class_of(block->size_bytes)];
    DL_DELETE(*list, block);
    DL_DELETE2(pool->idle, block, older, newer);
    pool->idle_bytes -= block->size_bytes;
}

static void free_oldest(struct memory_pool *pool)
{
    struct pool_block *block = pool->idle;
    leave_idle(pool, block);
    pool->held_bytes -= block->size_bytes;
    pool->backend->ops->release(pool->backend, block->memory);
    free(block);
}

void pool_fini(struct memory_pool *pool)
{
    while (pool->idle)
        free_oldest(pool);
}

static bool is_ready_for(const struct memory_pool *pool, const struct pool_block *block,
                         enum queue queue)
{
    enum queue other = queue == QUEUE_COMPUTE ? QUEUE_COPY : QUEUE_COMPUTE;
    return inflight_has_passed(pool->inflight, other, block->last_batch[other]);
}

static bool is_unused(const struct memory_pool *pool, const struct pool_block *block)
{
    return is_ready_for(pool, block, QUEUE_COMPUTE) && is_ready_for(pool, block, QUEUE_COPY);
}

/* Prefers the block that came back last, which is the likeliest to be in a cache. */
static struct pool_block *take_idle(struct memory_pool *pool, uint64_t size_bytes, enum queue queue)
{
    int first = class_of(size_bytes);
    for (int index = first; index <= first + CLASS_REACH; index++)
        for (struct pool_block *block = pool->classes[index]; block; block = block->next)
            if (block->size_bytes >= size_bytes && is_ready_for(pool, block, queue)) {
                leave_idle(pool, block);
                return block;
            }
    return NULL;
}

/* Frees idle blocks until at most `held_bytes` are held, or none is left. */
static void shrink_to(struct memory_pool *pool, uint64_t held_bytes)
{
    while (pool->idle && pool->held_bytes > held_bytes) {
        if (!is_unused(pool, pool->idle))
            inflight_drain(pool->inflight);
        free_oldest(pool);
    }
}

static enum status fail_full(const struct memory_pool *pool, uint64_t size_bytes,
                             const char *reason, struct error *err)
{
    const struct device_info *info = &pool->backend->info;
    return FAIL(err, E_MEMORY, "%s is out of memory: %s more is needed, with %s in use of %s%s%s",
                info->name, size_text(size_bytes).text, size_text(pool->resident_bytes).text,
                size_text(info->limit_bytes).text, *reason ? "; " : "", reason);
}

/* Gives `block` a whole class's size if there is room, and else no more than it needs. */
static enum status allocate(struct memory_pool *pool, uint64_t size_bytes, struct pool_block *block,
                            struct error *err)
{
    struct backend *backend = pool->backend;
    uint64_t limit_bytes = backend->info.limit_bytes;
    uint64_t exact_bytes = MAX(size_bytes, 1);
    uint64_t rounded_bytes = round_size(size_bytes);
    shrink_to(pool, limit_bytes - MIN(rounded_bytes, limit_bytes));
    block->size_bytes =
        pool->held_bytes + rounded_bytes <= limit_bytes ? rounded_bytes : exact_bytes;

    struct error cause = {0};
    enum status status = backend->ops->allocate(backend, block->size_bytes, &block->memory, &cause);
    if (status == E_MEMORY && (pool->idle || block->size_bytes > exact_bytes)) {
        error_clear(&cause);
        shrink_to(pool, 0);
        block->size_bytes = exact_bytes;
        status = backend->ops->allocate(backend, block->size_bytes, &block->memory, &cause);
    }
    if (status == E_MEMORY)
        fail_full(pool, size_bytes, error_message(&cause), err);
    error_copy(err, &cause);
    error_clear(&cause);
    return status;
}

static enum status grow(struct memory_pool *pool, uint64_t size_bytes, struct pool_block **block,
                        struct error *err)
{
    struct pool_block *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_MEMORY(err);
    enum status status = allocate(pool, size_bytes, fresh, err);
    if (status != OK) {
        free(fresh);
        return status;
    }
    pool->held_bytes += fresh->size_bytes;
    *block = fresh;
    return OK;
}

uint64_t pool_shortfall(const struct memory_pool *pool, uint64_t size_bytes)
{
    uint64_t room_bytes = pool->backend->info.limit_bytes - pool->resident_bytes;
    return size_bytes - MIN(size_bytes, room_bytes);
}

enum status pool_take(struct memory_pool *pool, uint64_t size_bytes, enum queue queue,
                      struct pool_block **block, struct error *err)
{
    if (pool_shortfall(pool, size_bytes) > 0)
        return fail_full(pool, size_bytes, "", err);
    *block = take_idle(pool, size_bytes, queue);
    if (!*block)
        TRY(grow(pool, size_bytes, block, err));
    (*block)->charged_bytes = size_bytes;
    uint64_t resident_bytes = atomic_fetch_add(&pool->resident_bytes, size_bytes) + size_bytes;
    if (resident_bytes > pool->peak_bytes)
        pool->peak_bytes = resident_bytes;
    return OK;
}

void pool_refund(struct memory_pool *pool, const struct pool_block *block)
{
    pool->resident_bytes -= block->charged_bytes;
}

void pool_return(struct memory_pool *pool, struct pool_block *block)
{
    struct pool_block **list = &pool->classes[class_of(block->size_bytes)];
    block->idle_since_ns = now_ns();
    DL_PREPEND(*list, block);
    DL_APPEND2(pool->idle, block, older, newer);
    pool->idle_bytes += block->size_bytes;
}

uint64_t pool_trim(struct memory_pool *pool, uint64_t time_ns)
{
    while (pool->idle && pool->idle->idle_since_ns + IDLE_LIFETIME_NS <= time_ns &&
           is_unused(pool, pool->idle))
        free_oldest(pool);
    if (!pool->idle)
        return NEVER;
    return MAX(pool->idle->idle_since_ns + IDLE_LIFETIME_NS, time_ns + TRIM_INTERVAL_NS);
}
