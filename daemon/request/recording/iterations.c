#include "request/recording/iterations.h"

#include "request/recording/loop_state.h"
#include "request/recording/recorder.h"
#include "request/recording/replay.h"
#include "tensor/convert.h"

enum {
    LEAST_ITERATIONS_LEFT = 8,
    /* A loop with more is not recorded as a part of what encloses it. */
    MOST_ITERATIONS_ENCLOSED = 256,
    /* After so many misses in a row, only that many iterations in each period are tried. */
    PATIENCE = 6,
    RETRY_PERIOD = 256,
    SHARE_OF_LOOP = 4, /* of recording-limit */
};

struct loop_memory {
    struct loop_memory *next;      /* among the spares */
    struct recording_cache *cache; /* NULL once the loop has ended */
    uint64_t n_misses;

    /* Of the current iteration, if it has a `scratch`. */
    struct scope *scratch;
    struct loop_state state;
    struct replay_progress progress;
    struct recorder recorder;
    bool is_wanted;
};

static struct iteration_replayer *replayer_of(const struct trace *t)
{
    return CONTAINER_OF(t->replayer, struct iteration_replayer, hooks);
}

static void forget(void *memory)
{
    struct loop_memory *self = memory;
    if (self->cache)
        recording_cache_fini(self->cache);
    free(self->cache);
    self->cache = NULL;
}

/* In the root scope, which outlasts the `scratch` that points to it. A loop takes up the memory of
 * one that has ended, so there are only as many as loops nest. */
static struct loop_memory *memory_new(struct iteration_replayer *replayer)
{
    struct graph_run *run = replayer->run;
    struct graph *g = run->g;
    struct loop_memory *memory = replayer->spares;
    if (memory) {
        replayer->spares = memory->next;
    } else {
        struct scope *current = g->scope;
        g->scope = &g->root;
        memory = GRAPH_NEW(g, struct loop_memory, 1);
        graph_hold(g, memory, forget);
        g->scope = current;
    }
    *memory = (struct loop_memory){.cache = calloc(1, sizeof(*memory->cache))};
    if (!memory->cache)
        graph_fail_memory(g);
    recording_cache_set_limit(memory->cache, run->request->session->engine->recordings.limit_bytes /
                                                 SHARE_OF_LOOP);
    return memory;
}

static void end_attempt(struct graph_run *run, struct loop_memory *memory)
{
    struct graph *g = run->g;
    g->is_recorded = false;
    run->recorder = NULL;
    free_numbers_restart(g);
    scope_free(g, memory->scratch);
    memory->scratch = NULL;
}

/* The inputs are the state's numbers, and then the loop's index. */
static void add_inputs(struct graph *g, const struct loop_state *state, struct object *index)
{
    for (int i = 0; i < state->numbers.count + (index != NULL); i++) {
        struct object *object = i < state->numbers.count ? state->numbers.items[i] : index;
        struct free_number input = loop_state_input(object);
        object->free = free_number_add(g, &input);
    }
}

static void swap_state(struct graph *g, const struct loop_state *state,
                       const struct replay_progress *progress)
{
    const struct recording *recording = progress->recording;
    struct buffer **buffers = GRAPH_NEW(g, struct buffer *, state->nodes.count);
    for (int i = 0; i < state->nodes.count; i++)
        buffers[i] = buffer_ref(replay_buffer(progress, &recording->carried_buffers[i]));
    for (int i = 0; i < state->nodes.count; i++) {
        struct node *node = state->nodes.items[i];
        node_set_memory(node, buffers[i], &node->memory.layout);
        buffer_unref(buffers[i]);
    }
    for (int i = 0; i < state->numbers.count; i++) {
        struct free_operand next = recording->carried_numbers[i];
        struct object *number = state->numbers.items[i];
        bool is_literal = number->literal;
        *number = object_from_scalar(loop_state_input(number).type,
                                     next.free ? progress->numbers[next.free] : next.value);
        number->literal = is_literal;
    }
}

/* In the scratch scope. */
static bool replay_or_record(struct graph_run *run, struct loop_memory *memory)
{
    struct fingerprint *print = &memory->state.print;
    struct recording *recording = recording_cache_find(memory->cache, print, &memory->is_wanted);
    if (recording &&
        replay_run(run, memory->cache, print, recording, &memory->progress, &memory->is_wanted)) {
        swap_state(run->g, &memory->state, &memory->progress);
        return true;
    }
    run->recorder = recorder_start(&memory->recorder, run->request, print, &memory->progress,
                                   memory->is_wanted);
    memory->recorder.last_fixed_id = buffer_last_id();
    return false;
}

static bool is_worth_trying(const struct trace *t, const struct loop_memory *memory,
                            uint64_t n_left)
{
    const struct graph_run *run = replayer_of(t)->run;
    if (memory)
        return memory->n_misses % RETRY_PERIOD < PATIENCE;
    return recording_cache_is_on(&run->request->session->engine->recordings) && !run->reporting &&
           !t->interceptor &&
           (t->graph.is_recorded ? n_left > MOST_ITERATIONS_ENCLOSED
                                 : n_left >= LEAST_ITERATIONS_LEFT);
}

static bool try_replay(struct trace *t, struct loop_memory **loop, struct object *index,
                       uint64_t n_left)
{
    struct graph *g = &t->graph;
    struct graph_run *run = replayer_of(t)->run;
    bool tries = is_worth_trying(t, *loop, n_left);
    if (tries && !*loop)
        *loop = memory_new(replayer_of(t));
    struct loop_memory *memory = *loop;
    if (memory)
        memory->n_misses++;
    if (!tries)
        return false;

    struct scope *iteration = g->scope;
    memory->scratch = scope_new(g);
    memory->progress = (struct replay_progress){0};
    memory->is_wanted = false;
    run->recorder = NULL;
    free_numbers_restart(g);
    g->is_recorded = true;
    loop_state_take(&memory->state, t, memory->scratch);
    add_inputs(g, &memory->state, index);
    g->scope = memory->scratch;
    bool is_replayed = g->is_recorded && replay_or_record(run, memory);
    g->scope = iteration;
    if (is_replayed) {
        run->request->session->engine->stats.iterations_replayed++;
        memory->n_misses = 0;
        end_attempt(run, memory);
    }
    return is_replayed;
}

static void keep(struct trace *t, struct loop_memory *memory)
{
    struct graph *g = &t->graph;
    struct scope *iteration = g->scope;
    struct loop_state next;
    loop_state_take(&next, t, memory->scratch);
    if (!g->is_recorded || !loop_states_match(&memory->state, &next))
        return;
    g->scope = memory->scratch;
    struct free_operand *numbers = GRAPH_NEW(g, struct free_operand, next.numbers.count);
    for (int i = 0; i < next.numbers.count; i++)
        numbers[i] = (struct free_operand){free_number_place(g, next.numbers.items[i]->free),
                                           loop_state_input(next.numbers.items[i]).value};
    recorder_add_carried(&memory->recorder, next.nodes, numbers, next.numbers.count);
    recorder_finish(&memory->recorder, memory->cache, NULL);
    g->scope = iteration;
}

static void note_traced(struct trace *t, struct loop_memory *memory, bool goes_on)
{
    if (!memory || !memory->scratch)
        return;
    if (goes_on && memory->is_wanted && t->graph.is_recorded)
        keep(t, memory);
    end_attempt(replayer_of(t)->run, memory);
}

static void end_loop(struct trace *t, struct loop_memory *memory)
{
    if (!memory)
        return;
    forget(memory);
    LL_PREPEND(replayer_of(t)->spares, memory);
}

struct iteration_replayer iteration_replayer_of(struct graph_run *run)
{
    return (struct iteration_replayer){{try_replay, note_traced, end_loop}, run};
}
