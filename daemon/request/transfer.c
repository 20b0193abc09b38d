/* Transfers between devices, which go through host memory.
 *
 * A node's level is the most transfers that lie between it and resident memory. Levels are carried
 * out in order. Before waiting for one level's reads, everything that needs no later level is
 * queued too, so that devices work on their parts at the same time. */
#include "ir/walk.h"
#include "request/run.h"

enum {
    WAVE_BYTES = 256 << 20 /* of host memory at a time */
};

struct transfer_levels {
    struct node_walk nodes;
    int *level;
    bool *costly; /* the node depends on a step that has yet to run */
    int highest;
};

struct transfer_piece {
    struct node *transfer;
    uint64_t start_bytes;
    size_t size_bytes;
    struct job_staging *staging;
};

struct transfer_wave {
    VECTOR(struct transfer_piece) pieces;
    size_t size_bytes;
};

static bool is_pending(const struct node *node, int input, const void *context)
{
    (void)input;
    (void)context;
    return node->count > 0 && !node->memory.buffer;
}

static struct transfer_levels find_levels(struct graph *g, struct node *const *roots, int count)
{
    struct transfer_levels levels = {node_walk(g, roots, count, is_pending, NULL)};
    levels.level = GRAPH_NEW(g, int, levels.nodes.count);
    levels.costly = GRAPH_NEW(g, bool, levels.nodes.count);
    for (int i = 0; i < levels.nodes.count; i++) {
        const struct node *node = levels.nodes.items[i];
        if (!is_pending(node, 0, NULL))
            continue;
        levels.costly[i] = node_is_step(node);
        for (int k = 0; k < node->n_inputs; k++) {
            int input = walk_index(&levels.nodes, node->inputs[k]);
            levels.level[i] = MAX(levels.level[i], levels.level[input]);
            levels.costly[i] |= levels.costly[input];
        }
        levels.level[i] += node->kind == NODE_TRANSFER;
        levels.highest = MAX(levels.highest, levels.level[i]);
    }
    return levels;
}

static void add_if_ready(struct graph *g, const struct transfer_levels *levels, struct node *node,
                         struct node_list *ready)
{
    while (node->kind == NODE_VIEW && is_pending(node, 0, NULL) && node->inputs[0]->device)
        node = node->inputs[0];
    int index = walk_index(&levels->nodes, node);
    if (levels->level[index] == 0 && levels->costly[index] && node->device)
        VECTOR_PUSH(g, *ready, node);
}

/* The costly work that needs no transfer, and that the roots or later levels wait for. */
static struct node_list find_ready(struct graph *g, const struct transfer_levels *levels,
                                   struct node *const *roots, int count)
{
    struct node_list ready = {0};
    for (int i = 0; i < count; i++)
        add_if_ready(g, levels, roots[i], &ready);
    for (int i = 0; i < levels->nodes.count; i++) {
        const struct node *node = levels->nodes.items[i];
        for (int k = 0; k < node->n_inputs && levels->level[i] > 0; k++)
            add_if_ready(g, levels, node->inputs[k], &ready);
    }
    return ready;
}

static void read_piece(struct graph_run *run, struct transfer_piece *piece)
{
    const struct node *source = piece->transfer->inputs[0];
    struct buffer *buffer = source->memory.buffer;
    uint64_t offset_bytes = (uint64_t)source->memory.layout.offset * type_size(source->type);
    piece->staging = run_staging(run, piece->size_bytes);
    job_read(run_job(run, buffer->device), buffer, offset_bytes + piece->start_bytes,
             piece->staging->bytes, piece->size_bytes, NULL);
    staging_attach(piece->staging, run->request, buffer->device);
}

static void write_piece(struct graph_run *run, const struct transfer_piece *piece)
{
    struct buffer *buffer = piece->transfer->memory.buffer;
    while (piece->staging->in_flight)
        run_check(run, request_sleep(run->request, &run->request->session->changed));
    run_check(run, request_error(run->request)->status);
    job_write(run_job(run, buffer->device), buffer, piece->start_bytes, piece->staging->bytes,
              piece->size_bytes, NULL);
    staging_attach(piece->staging, run->request, buffer->device);
    run->request->session->engine->stats.bytes_moved += piece->size_bytes;
}

/* Moves the wave's pieces and empties it. `meanwhile` is queued behind the reads. */
static void run_wave(struct graph_run *run, struct transfer_wave *wave, struct node_list meanwhile)
{
    struct graph *g = run->g;
    struct scope *outer = g->scope, *stagings = scope_new(g);
    g->scope = stagings;
    for (int i = 0; i < wave->pieces.count; i++)
        read_piece(run, &wave->pieces.items[i]);
    request_submit(run->request);
    run_stages(run, meanwhile.items, meanwhile.count, NONE_DYING);
    request_submit(run->request);
    for (int i = 0; i < wave->pieces.count; i++)
        write_piece(run, &wave->pieces.items[i]);
    g->scope = outer;
    scope_free(g, stagings);
    *wave = (struct transfer_wave){0};
}

static void add_transfer(struct graph_run *run, struct transfer_wave *wave, struct node *transfer)
{
    uint64_t size_bytes = (uint64_t)transfer->count * type_size(transfer->type);
    struct buffer *buffer = buffer_new(transfer->device, size_bytes);
    if (!buffer)
        graph_fail_memory(run->g);
    struct layout layout = layout_contiguous(&transfer->shape);
    run->g->is_recorded = false;
    node_set_memory(transfer, buffer, &layout);
    buffer_unref(buffer);
    if (run->reporting)
        run_report_transfer(run, transfer);

    for (uint64_t start = 0; start < size_bytes && !run->g->dry;) {
        if (wave->size_bytes == WAVE_BYTES) {
            run_wave(run, wave, (struct node_list){0});
            run_check(run, request_wait(run->request, 1));
        }
        struct transfer_piece piece = {transfer, start,
                                       MIN(size_bytes - start, WAVE_BYTES - wave->size_bytes)};
        VECTOR_PUSH(run->g, wave->pieces, piece);
        wave->size_bytes += piece.size_bytes;
        start += piece.size_bytes;
    }
}

static void run_first_level(struct graph_run *run, const struct transfer_levels *levels,
                            struct node_list ready)
{
    struct node_list transfers = {0}, sources = {0};
    for (int i = 0; i < levels->nodes.count; i++) {
        struct node *node = levels->nodes.items[i];
        if (node->kind == NODE_TRANSFER && levels->level[i] == 1) {
            VECTOR_PUSH(run->g, transfers, node);
            VECTOR_PUSH(run->g, sources, node->inputs[0]);
        }
    }
    run_stages(run, sources.items, sources.count, NONE_DYING);
    struct transfer_wave wave = {0};
    for (int i = 0; i < transfers.count; i++)
        add_transfer(run, &wave, transfers.items[i]);
    run_wave(run, &wave, ready);
}

void run_transfers(struct graph_run *run, struct node *const *nodes, int count)
{
    for (int left = 1; left > 0;) {
        struct transfer_levels levels = find_levels(run->g, nodes, count);
        if (levels.highest > 0)
            run_first_level(run, &levels, find_ready(run->g, &levels, nodes, count));
        left = levels.highest - 1;
    }
}
