#include "formats/csv/parallel.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

#include "formats/csv/chunk.h"
#include "formats/csv/draft.h"
#include "proto/host.h"

enum {
    MAX_WORKERS = 32, /* more would only wait for the thread that merges */
    SLOTS_PER_WORKER = 2,
    MAX_CHUNK_BYTES = 1 << 20,
    MAX_DRAFT_COLUMNS = 1 << 17 /* in all the slots together */
};

struct chunk_slot {
    struct csv_chunk chunk;
    struct csv_draft draft;
    uint64_t generation; /* of the models that the draft was started from; 0 for none */
    bool is_busy;        /* a worker is parsing it */
};

/* Chunk i is in slot i % n_slots from when it is read until it has been taken. */
struct chunk_pool {
    struct csv_pass *pass;
    struct csv_feeder feeder;
    struct csv_chunker chunker;
    struct chunk_slot *slots;
    size_t n_slots;
    pthread_t workers[MAX_WORKERS];
    int n_workers, n_allowed_workers;

    pthread_mutex_t lock; /* guards the rest, and the last two fields of each slot */
    pthread_cond_t has_work, has_draft;
    struct csv_column *models; /* the formats of the pass's columns, as they last were */
    uint64_t generation;       /* counts the changes of the models */
    size_t n_read, n_taken;
    bool is_reading, has_read_all, is_stopping;
};

static struct chunk_slot *slot_of(const struct chunk_pool *pool, size_t chunk)
{
    return &pool->slots[chunk % pool->n_slots];
}

static struct byte_span text_of(const struct chunk_slot *slot)
{
    return (struct byte_span){slot->chunk.text.data, slot->chunk.text.size};
}

/* These two are called with the lock held, drop it while they work, and give whether they did. */
static bool read_next(struct chunk_pool *pool)
{
    if (pool->is_reading || pool->has_read_all || pool->n_read == pool->n_taken + pool->n_slots)
        return false;
    struct chunk_slot *slot = slot_of(pool, pool->n_read);
    pool->is_reading = true;
    pthread_mutex_unlock(&pool->lock);
    csv_chunker_next(&pool->chunker, &slot->chunk);
    pthread_mutex_lock(&pool->lock);
    slot->generation = 0;
    pool->n_read++;
    pool->is_reading = false;
    pool->has_read_all = slot->chunk.is_last;
    pthread_cond_signal(&pool->has_work);
    return true;
}

static bool parse_next(struct chunk_pool *pool)
{
    for (size_t i = pool->n_taken; i < pool->n_read; i++) {
        struct chunk_slot *slot = slot_of(pool, i);
        if (slot->is_busy || slot->generation == pool->generation)
            continue;
        slot->is_busy = true;
        slot->generation = pool->generation;
        csv_draft_start(&slot->draft, pool->pass->file, pool->models, pool->pass->n_columns);
        pthread_mutex_unlock(&pool->lock);
        csv_draft_parse(&slot->draft, text_of(slot));
        pthread_mutex_lock(&pool->lock);
        slot->is_busy = false;
        pthread_cond_signal(&pool->has_draft);
        return true;
    }
    return false;
}

/* Reading comes first, since only one thread at a time can do it. */
static void *work(void *context)
{
    struct chunk_pool *pool = context;
    pthread_mutex_lock(&pool->lock);
    while (!pool->is_stopping)
        if (!read_next(pool) && !parse_next(pool))
            pthread_cond_wait(&pool->has_work, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static struct chunk_slot *await_chunk(struct chunk_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    struct chunk_slot *slot = slot_of(pool, pool->n_taken);
    if (pool->n_workers == 0)
        read_next(pool);
    while (pool->n_workers > 0 &&
           (pool->n_read == pool->n_taken || slot->is_busy || slot->generation != pool->generation))
        pthread_cond_wait(&pool->has_draft, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
    return slot;
}

/* A change of format makes the workers start their drafts again. */
static void update_models(struct chunk_pool *pool)
{
    const struct csv_pass *pass = pool->pass;
    bool has_changed = pool->generation == 0;
    for (size_t i = 0; i < pass->n_columns; i++)
        has_changed |= pool->models[i].candidate != pass->columns[i]->candidate;
    for (size_t i = 0; i < pass->n_columns && has_changed; i++)
        pool->models[i] = *pass->columns[i];
    pool->generation += has_changed;
    if (has_changed)
        pthread_cond_broadcast(&pool->has_work);
}

/* Without threads the caller does all of the work. */
static void release_chunk(struct chunk_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->n_taken++;
    update_models(pool);
    pthread_cond_signal(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    if (pool->n_workers > 0 || !csv_drafts_may_begin(pool->pass, &pool->feeder))
        return;
    while (pool->n_workers < pool->n_allowed_workers &&
           pthread_create(&pool->workers[pool->n_workers], NULL, work, pool) == 0)
        pool->n_workers++;
}

static gpuc_status take_chunk(struct chunk_pool *pool, const struct chunk_slot *slot,
                              struct failure *err)
{
    struct csv_feeder *feeder = &pool->feeder;
    const struct csv_chunk *chunk = &slot->chunk;
    if (pool->n_workers > 0 && csv_draft_fits(&slot->draft, pool->pass, feeder))
        TRY(csv_draft_merge(&slot->draft, pool->pass, feeder, err));
    else if (chunk->text.size > 0)
        TRY(csv_feed(feeder, text_of(slot), err));
    if (feeder->scan->done)
        return GPUC_OK;
    if (chunk->status != GPUC_OK) {
        failure_set(err, "%s", chunk->failure.text);
        return csv_feed_failure(feeder, chunk->status, err);
    }
    if (chunk->is_last)
        return csv_feed_end(feeder, err);
    return reading_progress(&pool->pass->file->reading, chunk->position, err);
}

static gpuc_status take_chunks(struct chunk_pool *pool, csv_pause *pause, void *context,
                               struct failure *err)
{
    for (;;) {
        const struct chunk_slot *slot = await_chunk(pool);
        gpuc_status status = take_chunk(pool, slot, err);
        if (status != GPUC_OK) {
            csv_feeder_cite_line(&pool->feeder, err);
            return status;
        }
        bool is_last = slot->chunk.is_last || pool->pass->scan.done;
        if (!is_last)
            release_chunk(pool);
        TRY(pause(context, err));
        if (is_last)
            return GPUC_OK;
    }
}

static void divide_work(struct chunk_pool *pool)
{
    const struct reading *reading = &pool->pass->file->reading;
    const struct format_options *options = reading->options;
    size_t n_threads =
        (size_t)MIN(options->n_threads ? options->n_threads : host_cores(), MAX_WORKERS);
    n_threads = MIN(n_threads, MAX_DRAFT_COLUMNS / SLOTS_PER_WORKER / pool->pass->n_columns);
    pool->n_allowed_workers = n_threads > 1 ? (int)n_threads : 0;
    pool->n_slots = MAX(SLOTS_PER_WORKER * n_threads, 1);
    size_t share_bytes = reading->input.size_bytes / pool->n_slots;
    pool->chunker.chunk_bytes = options->chunk_bytes
                                    ? options->chunk_bytes
                                    : MIN(MAX(share_bytes, TEXT_CHUNK_BYTES), MAX_CHUNK_BYTES);
}

static void pool_fini(struct chunk_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->is_stopping = true;
    pthread_cond_broadcast(&pool->has_work);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->n_workers; i++)
        pthread_join(pool->workers[i], NULL);
    for (size_t i = 0; pool->slots && i < pool->n_slots; i++) {
        free(pool->slots[i].chunk.text.data);
        csv_draft_fini(&pool->slots[i].draft);
    }
    free(pool->slots);
    free(pool->models);
    free(pool->chunker.rest.data);
    csv_feeder_fini(&pool->feeder);
}

gpuc_status csv_pass_run(struct csv_pass *pass, csv_pause *pause, void *context,
                         struct failure *err)
{
    const struct reading *reading = &pass->file->reading;
    struct text_stream *stream;
    TRY(text_stream_new(&reading->input, reading->options->encoding, &stream, err));
    struct chunk_pool pool = {
        .pass = pass,
        .feeder = {&pass->scan, {.dialect = pass->scan.dialect, .line = 1}},
        .chunker = {stream, pass->scan.dialect},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .has_work = PTHREAD_COND_INITIALIZER,
        .has_draft = PTHREAD_COND_INITIALIZER,
    };
    divide_work(&pool);
    pool.slots = calloc(pool.n_slots, sizeof(*pool.slots));
    pool.models = calloc(pass->n_columns, sizeof(*pool.models));
    gpuc_status status =
        pool.slots && pool.models ? take_chunks(&pool, pause, context, err) : FAIL_MEMORY(err);
    pool_fini(&pool);
    pass->findings.guessed_windows = stream->guessed_windows;
    text_stream_free(stream);
    return status;
}
