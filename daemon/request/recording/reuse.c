#include "request/recording/reuse.h"

#include "interp/globals.h"
#include "request/recording/replay.h"

static struct recording_cache *cache_of(const struct graph_run *run)
{
    return &run->request->session->engine->recordings;
}

static void add_target(struct fingerprint *print, const struct session *session,
                       const struct pipeline *pipeline)
{
    fingerprint_add_word(print, (uintptr_t)pipeline->script);
    fingerprint_add_value(print, pipeline->function);
    fingerprint_add_text(print, pipeline->function_name);
    fingerprint_add_word(print, (uintptr_t)print->g->default_device);
    fingerprint_add_word(print, (uint64_t)pipeline->n_arguments << 2 | session->read_only << 1 |
                                    session->bars_kernels);
}

/* False if the request is not to be recorded or replayed. */
static bool take_fingerprint(struct reuse *reuse, struct trace *t, const struct graph_run *run,
                             const struct pipeline *pipeline)
{
    struct graph *g = &t->graph;
    struct fingerprint *print = &reuse->inputs;
    if (!recording_cache_is_on(cache_of(run)) || pipeline->profile)
        return false;
    g->is_recorded = true;
    reuse->script = pipeline->script;
    reuse->n_globals = HASH_COUNT(t->globals);
    *print = fingerprint_start(g, reuse->n_globals + (size_t)pipeline->n_arguments);
    add_target(print, run->request->session, pipeline);
    int *free_arguments = GRAPH_NEW(g, int, pipeline->n_arguments);
    t->free_arguments = free_arguments;
    for (int i = 0; i < pipeline->n_arguments && g->is_recorded; i++, graph_spend(g, 1))
        free_arguments[i] = fingerprint_add_argument(print, &pipeline->arguments[i]);
    for (struct global *global = t->globals; global && g->is_recorded; global = global->hh.next) {
        graph_spend(g, 1);
        fingerprint_add_bytes(print, global->name, global->hh.keylen);
        global->free = fingerprint_add_value(print, global->value);
    }
    bool is_whole = g->is_recorded;
    g->is_recorded = false;
    return is_whole;
}

bool reuse_would_replay(struct reuse *reuse, struct trace *t, struct graph_run *run,
                        const struct pipeline *pipeline)
{
    return take_fingerprint(reuse, t, run, pipeline) &&
           recording_cache_find(cache_of(run), &reuse->inputs, NULL);
}

bool reuse_replay(struct reuse *reuse, struct trace *t, struct graph_run *run,
                  const struct pipeline *pipeline)
{
    struct engine_stats *stats = &run->request->session->engine->stats;
    struct recording *recording =
        take_fingerprint(reuse, t, run, pipeline)
            ? recording_cache_find(cache_of(run), &reuse->inputs, &reuse->is_wanted)
            : NULL;
    if (recording && replay_run(run, cache_of(run), &reuse->inputs, recording, &reuse->progress,
                                &reuse->is_wanted)) {
        stats->replays++;
        return true;
    }
    stats->traces++;
    if (reuse->inputs.g)
        run->recorder = recorder_start(&reuse->recorder, run->request, &reuse->inputs,
                                       &reuse->progress, reuse->is_wanted);
    return false;
}

void reuse_keep(struct reuse *reuse, struct trace *t, struct graph_run *run)
{
    if (reuse->is_wanted && t->graph.is_recorded && HASH_COUNT(t->globals) == reuse->n_globals)
        recorder_finish(run->recorder, cache_of(run), reuse->script);
}
