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
    struct fingerprint *inputs; /* whose slots it continues */
    struct recording *recording;
    struct replay_progress *progress; /* until tracing has caught up with it, or strayed */
    bool has_caught_up;

    uint64_t n_job_uses;  /* the request's, after the last action */
    bool has_overwritten; /* or let go of a buffer, so no guard can follow */
    int last_guard;
    VECTOR(struct recorded_action) actions;
    VECTOR(int) last_uses;  /* for each slot, an action */
    struct node_table kept; /* by address */
    struct recorded_value **values_end;
};

/* `progress` may be NULL. The graph's root scope holds the recording. */
void recorder_start(struct recorder *recorder, struct request *request, struct fingerprint *inputs,
                    struct replay_progress *progress);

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
/* NULL if the request cannot be replayed. */
struct recording *recorder_finish(struct recorder *recorder);
