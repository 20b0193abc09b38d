/* How far a replay has come. If a guard fails, tracing starts from the beginning and takes the
 * results of the actions so far from here, so none is carried out twice. */
#pragma once

#include "request/recording/recording.h"

struct replay_progress {
    const struct recording *recording; /* NULL if nothing has been carried out */
    int action;                        /* the current one: afterwards, the guard that failed */
    union scalar *found;               /* by that guard */
    union scalar *numbers;             /* the values of the recording's free numbers, from 1 */
    int n_inputs, n_slots;
    struct buffer **slots; /* references, but for the inputs */
};

static inline struct buffer *replay_buffer(const struct replay_progress *progress,
                                           const struct slot_place *place)
{
    return place->fixed ? place->fixed : progress->slots[place->slot];
}

/* Lets go of the buffers. Takes a struct replay_progress, any number of times. */
static inline void replay_progress_release(void *progress)
{
    struct replay_progress *self = progress;
    for (; self->n_slots > self->n_inputs; self->n_slots--)
        buffer_unref(self->slots[self->n_slots - 1]);
}
