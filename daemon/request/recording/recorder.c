#include "request/recording/recorder.h"

#include <string.h>

#include "request/recording/recorder_memory.h"
#include "request/request_job.h"

#define RECORDER_PUSH(r, vector, item)         \
    do {                                       \
        struct scope *current = (r)->g->scope; \
        (r)->g->scope = (r)->scope;            \
        VECTOR_PUSH((r)->g, vector, item);     \
        (r)->g->scope = current;               \
    } while (0)

struct recorder *recorder_start(struct recorder *r, struct request *request,
                                struct fingerprint *inputs, struct replay_progress *progress,
                                bool is_wanted)
{
    struct graph *g = inputs->g;
    g->is_recorded = is_wanted || progress->recording;
    if (!g->is_recorded)
        return NULL;
    *r = (struct recorder){g,
                           request,
                           g->scope,
                           .inputs = inputs,
                           .recording = recording_new(),
                           .progress = progress->recording ? progress : NULL,
                           .n_job_uses = request->n_job_uses};
    if (!r->recording)
        graph_fail_memory(g);
    graph_hold(g, r->recording, recording_unref);
    r->values_end = &r->recording->values;
    for (int slot = 0; slot < inputs->buffers.count; slot++)
        VECTOR_PUSH(g, r->last_uses, 0);
    return r;
}

static void stop_following(struct recorder *r)
{
    if (r->progress)
        replay_progress_release(r->progress);
    r->progress = NULL;
}

static struct recorded_action *last_action(const struct recorder *r)
{
    return &r->actions.items[r->actions.count - 1];
}

/* NULL if the request is not being recorded. */
static struct recorded_action *add_action(struct recorder *r, enum action_kind kind, int n_places,
                                          int n_values)
{
    recorder_require(r, r->actions.count < MAX_ACTIONS && r->request->n_job_uses == r->n_job_uses);
    struct recorded_action action = {kind, n_places, n_values, .first_released = NO_SLOT};
    if (r->g->is_recorded) {
        action.places = recorder_take(r, n_places, sizeof(*action.places));
        action.values = recorder_take(r, n_values, sizeof(*action.values));
    }
    if (!r->g->is_recorded) {
        stop_following(r);
        return NULL;
    }
    r->recording->most_places = MAX(r->recording->most_places, n_places);
    r->recording->most_values = MAX(r->recording->most_values, n_values);
    RECORDER_PUSH(r, r->actions, action);
    return last_action(r);
}

static void set_place(struct recorder *r, int index, const struct buffer *buffer, int64_t offset,
                      enum type type)
{
    struct slot_place *place = &last_action(r)->places[index];
    *place = recorder_use_buffer(r, buffer, r->actions.count - 1);
    place->type = type;
    place->offset = offset;
}

/* The replay's action that is the same as the last one, or NULL. Tracing is repeatable, so it
 * strays only if another request has meanwhile used the room in a buffer. */
static const struct recorded_action *follow(struct recorder *r)
{
    if (!r->progress)
        return NULL;
    const struct recorded_action *own = last_action(r);
    const struct recorded_action *done = &r->progress->recording->actions[r->actions.count - 1];
    if (r->g->is_recorded && own->kind == done->kind && own->device == done->device &&
        own->n_places == done->n_places && own->n_values == done->n_values &&
        (!own->plan || own->plan->key_hash == done->plan->key_hash) &&
        memcmp(own->places, done->places, (size_t)own->n_places * sizeof(*own->places)) == 0)
        return done;
    stop_following(r);
    return NULL;
}

static void release_script(void *script)
{
    script_unref(script);
}

static void record_checks(struct recorder *r, struct recorded_action *action,
                          const struct check_description *checks)
{
    int count = action->plan->inputs[INPUT_CHECK].count;
    action->checks = recorder_copy(r, checks, count, sizeof(*checks));
    for (int i = 0; i < count && r->g->is_recorded; i++) {
        struct script *script = checks[i].site.script;
        action->checks[i].message = recorder_copy_text(r, checks[i].message);
        if (recorder_is_first_use(r, script))
            recorder_require(r, recording_keep(r->recording, script_ref(script), release_script,
                                               script->arena.total_bytes));
    }
}

static void record_host_inputs(struct recorder *r, struct recorded_action *action,
                               const struct stage *stage, const struct plan_inputs *inputs)
{
    const struct stage_places *data = &action->plan->inputs[INPUT_HOST_DATA];
    const struct stage_places *scalars = &action->plan->inputs[INPUT_SCALAR];
    action->host_data = recorder_take(r, data->count, sizeof(void *));
    action->free = recorder_take(r, scalars->count, sizeof(int));
    for (int i = 0; i < data->count && r->g->is_recorded; i++) {
        const struct node *node = stage->nodes.items[data->items[i]];
        action->host_data[i] =
            recorder_copy(r, inputs->host_data[i], node->count, type_size(node->type));
    }
    for (int i = 0; i < scalars->count && r->g->is_recorded; i++) {
        const struct node *node = stage->nodes.items[scalars->items[i]];
        action->values[i] = inputs->scalars[i];
        action->free[i] =
            node->kind == NODE_SCALAR ? free_number_place(r->g, node->number.free) : 0;
    }
}

static void note_overwrites(struct recorder *r, const struct stage *stage)
{
    for (int i = 0; i < stage->nodes.count; i++) {
        if (!(stage->flags[i] & STAGE_WRITABLE))
            continue;
        r->has_overwritten = true;
        int slot = recorder_use_slot(r, stage->nodes.items[i]->memory.buffer, r->actions.count - 1);
        recorder_require(r, r->last_fixed_id || slot >= r->inputs->buffers.count);
    }
}

bool recorder_begin_launch(struct recorder *r, const struct stage *stage,
                           const struct plan_launch *launch, struct binding *outputs)
{
    struct plan *plan = launch->plan;
    struct recorded_action *action = add_action(r, ACTION_LAUNCH, plan->inputs[INPUT_BUFFER].count,
                                                plan->inputs[INPUT_SCALAR].count);
    if (!action)
        return false;
    action->plan = plan;
    action->device = launch->device;
    if (recorder_is_first_use(r, plan))
        recorder_require(
            r, recording_keep(r->recording, plan_ref(plan), plan_unref, plan->arena.total_bytes));
    for (int i = 0; i < action->n_places; i++)
        set_place(r, i, launch->inputs.buffers[i].buffer, launch->inputs.buffers[i].offset,
                  TYPE_NONE);
    record_host_inputs(r, action, stage, &launch->inputs);
    record_checks(r, action, launch->inputs.checks);
    note_overwrites(r, stage);
    const struct recorded_action *done = follow(r);
    for (int i = 0; done && i < plan->outputs.count; i++)
        outputs[i] = (struct binding){buffer_ref(r->progress->slots[done->outputs[i].slot]),
                                      done->outputs[i].offset};
    return done != NULL;
}

void recorder_end_launch(struct recorder *r, const struct binding *outputs)
{
    if (!r->g->is_recorded)
        return;
    struct recorded_action *action = last_action(r);
    int count = action->plan->outputs.count, now = r->actions.count - 1;
    r->n_job_uses = r->request->n_job_uses;
    r->recording->most_outputs = MAX(r->recording->most_outputs, count);
    action->outputs = recorder_take(r, count, sizeof(*action->outputs));
    for (int i = 0; i < count && r->g->is_recorded; i++) {
        union node_word *slot = recorder_table_add(r, &r->inputs->slots, outputs[i].buffer->id);
        if (r->inputs->slots.count > (uint32_t)r->last_uses.count) {
            slot->index = r->last_uses.count;
            RECORDER_PUSH(r, r->last_uses, now);
        }
        action->outputs[i] = (struct slot_place){recorder_use_slot(r, outputs[i].buffer, now),
                                                 .offset = outputs[i].offset};
    }
}

/* Tracing may have to go on from a guard, and needs for that every buffer as it was made. */
static struct recorded_action *add_guard(struct recorder *r, enum action_kind kind, int n_places,
                                         int n_values)
{
    recorder_require(r, !r->has_overwritten);
    r->last_guard = r->actions.count;
    return add_action(r, kind, n_places, n_values);
}

static bool follow_guard(struct recorder *r, union scalar *values)
{
    const struct recorded_action *done = follow(r);
    if (!done)
        return false;
    r->trunk = r->last_guard == r->progress->action ? r->progress : NULL;
    memcpy(values, r->trunk ? r->progress->found : done->values,
           (size_t)done->n_values * sizeof(*values));
    if (r->trunk)
        stop_following(r);
    return true;
}

bool recorder_begin_read(struct recorder *r, const struct element *elements, int count,
                         union scalar *values)
{
    if (!add_guard(r, ACTION_READ, count, count))
        return false;
    for (int i = 0; i < count; i++)
        set_place(r, i, elements[i].buffer, elements[i].offset, elements[i].type);
    return follow_guard(r, values);
}

bool recorder_begin_recall(struct recorder *r, const struct buffer *buffer, union scalar *values)
{
    if (!add_guard(r, ACTION_RECALL, 1, SEEN_RANGE_VALUES))
        return false;
    set_place(r, 0, buffer, 0, TYPE_NONE);
    return follow_guard(r, values);
}

void recorder_end_guard(struct recorder *r, const union scalar *values)
{
    if (!r->g->is_recorded)
        return;
    r->n_job_uses = r->request->n_job_uses;
    memcpy(last_action(r)->values, values, (size_t)last_action(r)->n_values * sizeof(*values));
}

void recorder_note_remember(struct recorder *r, const struct buffer *buffer,
                            const struct seen_range *range)
{
    if (!add_action(r, ACTION_REMEMBER, 1, SEEN_RANGE_VALUES))
        return;
    set_place(r, 0, buffer, 0, TYPE_NONE);
    seen_range_to_values(range, last_action(r)->values);
    follow(r);
}

void recorder_note_pause(struct recorder *r)
{
    r->has_overwritten = true;
    if (add_action(r, ACTION_PAUSE, 0, 0))
        follow(r);
}
