#include "request/recording/replay.h"

#include <string.h>

#include "request/execute.h"
#include "tensor/convert.h"
#include "tensor/literal.h"

struct replay {
    struct graph_run *run;
    struct replay_progress *progress;
    /* Room for any one action. */
    struct binding *buffers, *outputs;
    union scalar *values;
};

static union scalar seed_at(struct graph *g, int index)
{
    if (index == g->seeds.count)
        VECTOR_PUSH(g, g->seeds, fresh_seed());
    return (union scalar){.u = g->seeds.items[index]};
}

static union scalar apply(const struct free_number *number, const union scalar *numbers)
{
    union scalar args[OP_MAX_ARITY];
    for (int i = 0; i < OP_MAX_ARITY; i++)
        args[i] = number->operands[i].free ? numbers[number->operands[i].free]
                                           : number->operands[i].value;
    return op_apply(number->op, number->type, number->operand_type, args);
}

/* False if one does not fit its type, which is for tracing to deal with. */
static bool work_out_numbers(struct graph *g, const struct recording *recording,
                             union scalar *numbers)
{
    for (int i = 0, n_seeds = 0; i < recording->n_numbers; i++) {
        const struct free_number *number = &recording->numbers[i];
        int from = number->operands[0].free;
        union scalar value;
        if (number->kind == FREE_INPUT)
            value = g->free_numbers.items[i].value;
        else if (number->kind == FREE_SEED)
            value = seed_at(g, n_seeds++);
        else if (number->kind == FREE_APPLIED)
            value = apply(number, numbers);
        else if (!number_convert(
                     object_from_scalar(recording->numbers[from - 1].type, numbers[from]),
                     number->type, &value))
            return false;
        numbers[i + 1] = scalar_narrow(number->type, value);
    }
    return true;
}

/* Changes to `recording`, at the same action. */
static bool take_up(struct replay *replay, struct recording *recording)
{
    struct graph *g = replay->run->g;
    struct replay_progress *progress = replay->progress;
    graph_hold(g, recording_ref(recording), recording_unref);
    replay->progress->numbers =
        GRAPH_NEW(g, union scalar, 1 + recording->n_numbers + recording->most_values);
    if (!work_out_numbers(g, recording, replay->progress->numbers))
        return false;
    replay->values = replay->progress->numbers + 1 + recording->n_numbers;
    replay->buffers =
        GRAPH_NEW(g, struct binding, recording->most_places + recording->most_outputs);
    replay->outputs = replay->buffers + recording->most_places;
    if (recording->n_slots > progress->n_slots) {
        struct buffer **slots = GRAPH_NEW(g, struct buffer *, recording->n_slots);
        for (int slot = 0; slot < progress->n_slots; slot++)
            slots[slot] = progress->slots[slot];
        progress->slots = slots;
        progress->n_slots = recording->n_slots;
    }
    progress->recording = recording;
    return true;
}

static void launch(struct replay *replay, const struct recorded_action *action)
{
    struct request *request = replay->run->request;
    struct buffer **slots = replay->progress->slots;
    for (int i = 0; i < action->n_places; i++)
        replay->buffers[i] = (struct binding){replay_buffer(replay->progress, &action->places[i]),
                                              action->places[i].offset};
    for (int i = 0; i < action->n_values; i++)
        replay->values[i] =
            action->free[i] ? replay->progress->numbers[action->free[i]] : action->values[i];
    struct plan_launch launch = {
        action->plan,
        action->device,
        {replay->buffers, action->host_data, replay->values, action->checks}};
    request->session->engine->stats.plan_cache_hits++;
    run_check(replay->run, request_queue_plan(request, &launch, replay->outputs));
    for (int i = 0; i < action->plan->outputs.count; i++) {
        struct buffer **slot = &slots[action->outputs[i].slot];
        if (*slot)
            buffer_unref(replay->outputs[i].buffer);
        else
            *slot = replay->outputs[i].buffer;
    }
}

static void read_places(struct replay *replay, const struct recorded_action *action)
{
    struct element *elements = GRAPH_NEW(replay->run->g, struct element, action->n_places);
    for (int i = 0; i < action->n_places; i++) {
        const struct slot_place *place = &action->places[i];
        elements[i] =
            (struct element){replay_buffer(replay->progress, place), place->offset, place->type};
    }
    run_read(replay->run, elements, action->n_places, replay->values);
}

/* False for a guard that fails. */
static bool carry_out(struct replay *replay, const struct recorded_action *action)
{
    switch (action->kind) {
    case ACTION_LAUNCH:
        launch(replay, action);
        return true;
    case ACTION_PAUSE:
        run_pause(replay->run);
        return true;
    case ACTION_REMEMBER:
        replay_buffer(replay->progress, action->places)->seen =
            seen_range_from_values(action->values);
        return true;
    case ACTION_READ:
        read_places(replay, action);
        break;
    case ACTION_RECALL:
        seen_range_to_values(&replay_buffer(replay->progress, action->places)->seen,
                             replay->values);
        break;
    }
    replay->progress->found = replay->values;
    return memcmp(replay->values, action->values,
                  (size_t)action->n_values * sizeof(union scalar)) == 0;
}

static void release_spent_slots(struct replay_progress *progress)
{
    const struct recording *recording = progress->recording;
    for (int slot = recording->actions[progress->action].first_released; slot != NO_SLOT;
         slot = recording->next_released[slot]) {
        buffer_unref(progress->slots[slot]);
        progress->slots[slot] = NULL;
    }
}

bool replay_run(struct graph_run *run, struct recording_cache *cache,
                const struct fingerprint *inputs, struct recording *recording,
                struct replay_progress *progress, bool *is_wanted)
{
    struct replay replay = {run, progress};
    int n_inputs = inputs->buffers.count;
    *progress = (struct replay_progress){
        .n_inputs = n_inputs, .n_slots = n_inputs, .slots = inputs->buffers.items};
    *is_wanted = true;
    graph_hold(run->g, progress, replay_progress_release);
    if (!take_up(&replay, recording))
        return false;
    for (; progress->action < progress->recording->n_actions; progress->action++) {
        if (!carry_out(&replay, &progress->recording->actions[progress->action])) {
            recording = recording_cache_find_branch(cache, inputs, progress, is_wanted);
            if (!recording || !take_up(&replay, recording))
                return false;
        }
        release_spent_slots(progress);
        graph_spend(run->g, 1);
    }
    return true;
}

static struct array replay_array(const struct replay_progress *progress,
                                 const struct recorded_array *recorded)
{
    struct array array = recorded->array;
    for (int plane = 0; plane < dtype_plane_count(array.dtype); plane++)
        array.planes[plane].buffer = progress->slots[recorded->plane_slots[plane]];
    if (recorded->valid_slot != NO_SLOT)
        array.valid.buffer = progress->slots[recorded->valid_slot];
    return array_share(&array);
}

static struct dictionary *replay_dictionary(struct graph *g, const struct replay_progress *progress,
                                            const struct recorded_dictionary *recorded)
{
    struct dictionary *made = dictionary_new(recorded->facts);
    if (!made)
        graph_fail_memory(g);
    for (size_t part = 0; part < ARRAY_LEN(recorded->parts); part++)
        dictionary_add_part(
            made, part,
            (struct view){progress->slots[recorded->slots[part]], recorded->parts[part].layout});
    return made;
}

struct value *replay_value(struct graph *g, const struct replay_progress *progress,
                           const struct recorded_value *recorded)
{
    int n_columns = recorded->kind == VALUE_TABLE ? recorded->n_arrays : 0;
    struct value *value = graph_hold_value(g, value_new(recorded->kind, n_columns));
    value->number = recorded->number;
    for (int i = 0; i < recorded->n_arrays; i++) {
        graph_spend(g, 1);
        *value_array_at(value, i) = replay_array(progress, &recorded->arrays[i]);
        if (recorded->arrays[i].made)
            value_array_at(value, i)->dictionary =
                replay_dictionary(g, progress, recorded->arrays[i].made);
        if (n_columns && !(value->columns[i].name = strdup(recorded->arrays[i].name)))
            graph_fail_memory(g);
    }
    return value;
}
