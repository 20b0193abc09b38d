/* Making a recording while a request is traced. The runner tells the recorder of all that it does.
 * Whatever a recording cannot repeat clears the graph's `is_recorded`, after which these functions
 * do nothing: a buffer of unknown origin, a job that the recorder was not told of, a change to an
 * input, or too much to keep. */
#pragma once

#include "planner/stage.h"
#include "request/execute.h"
#include "request/recording/fingerprint.h"
#include "request/recording/progress.h"

struct recorder {
    struct graph *g;
    struct request *request;
    struct scope *scope; /* that it works in */
    /* In a loop: buffers up to this id that are not inputs are the same in each iteration, and the
     * inputs may be changed. Otherwise 0. */
    uint64_t last_fixed_id;
    struct fingerprint *inputs; /* whose slots it continues */
    struct recording *recording;
    struct replay_progress *progress;    /* until tracing has caught up with it, or strayed */
    const struct replay_progress *trunk; /* the same, once it has caught up */

    uint64_t n_job_uses;  /* the request's, after the last action */
    bool has_overwritten; /* or let go of a buffer, so no guard can follow */
    int last_guard;
    VECTOR(struct recorded_action) actions;
    VECTOR(int) last_uses;  /* for each slot, an action */
    struct node_table kept; /* by address */
    struct recorded_value **values_end;
};

/* For when a replay could not be found or finished. Gives `recorder`, which then works in the
 * current scope, if the recording `is_wanted` or there is `progress` to follow. Otherwise NULL. */
struct recorder *recorder_start(struct recorder *recorder, struct request *request,
                                struct fingerprint *inputs, struct replay_progress *progress,
                                bool is_wanted);

/* Each `begin` gives true, having filled in its last argument, if the replay has done the action.
 * Either way an `end` follows, with the action's results. */
bool recorder_begin_launch(struct recorder *recorder, const struct stage *stage,
                           const struct plan_launch *launch, struct binding *outputs);
void recorder_end_launch(struct recorder *recorder, const struct binding *outputs);
bool recorder_begin_read(struct recorder *recorder, const struct element *elements, int count,
                         union scalar *values);
bool recorder_begin_recall(struct recorder *recorder, const struct buffer *buffer,
                           union scalar *values);
void recorder_end_guard(struct recorder *recorder, const union scalar *values);

void recorder_note_remember(struct recorder *recorder, const struct buffer *buffer,
                            const struct seen_range *range);
void recorder_note_pause(struct recorder *recorder);

/* A result, or with a `name` what that is to hold. */
void recorder_add_value(struct recorder *recorder, const char *name, struct value *value);
/* What an iteration leaves to the next. The numbers are by their places. */
void recorder_add_carried(struct recorder *recorder, struct node_list nodes,
                          const struct free_operand *numbers, int n_numbers);
/* Adds the recording to `cache`, if it can be replayed. `script` is as for recording_cache_add. */
void recorder_finish(struct recorder *recorder, struct recording_cache *cache,
                     struct script *script);
