/* The end of a recording: the values that it gives, and when each slot is freed. */
#include "request/recording/recorder_memory.h"
#include "request/request_job.h"

enum {
    /* A dictionary that tracing made counts towards host-limit for as long as it is kept. */
    MAX_DICTIONARY_BYTES = 16 << 10
};

static void release_dictionary(void *dictionary)
{
    dictionary_unref(dictionary);
}

static void keep_dictionary(struct recorder *r, struct dictionary *dictionary)
{
    if (!recorder_is_first_use(r, dictionary))
        return;
    size_t size_bytes = dictionary_size_bytes(dictionary->facts);
    recorder_require(r, size_bytes <= MAX_DICTIONARY_BYTES &&
                            recording_keep(r->recording, dictionary_ref(dictionary),
                                           release_dictionary, size_bytes));
}

static int take_buffer(struct recorder *r, struct view *view)
{
    int slot = view->buffer ? recorder_use_slot(r, view->buffer, UNTIL_THE_END) : NO_SLOT;
    view->buffer = NULL;
    return slot;
}

static void record_dictionary(struct recorder *r, struct recorded_array *kept)
{
    struct dictionary *dictionary = kept->array.dictionary;
    if (node_table_find(&r->inputs->dictionaries, dictionary->id))
        return;
    if (dictionary_is_on_host(dictionary)) {
        keep_dictionary(r, dictionary);
        return;
    }
    struct recorded_dictionary made = {dictionary->facts};
    for (size_t part = 0; part < ARRAY_LEN(made.parts); part++) {
        made.parts[part] = dictionary->parts[part];
        made.slots[part] = take_buffer(r, &made.parts[part]);
    }
    kept->made = recorder_copy(r, &made, 1, sizeof(made));
    kept->array.dictionary = NULL;
}

void recorder_add_value(struct recorder *r, const char *name, struct value *value)
{
    int count = value_array_count(value);
    recorder_require(r, count > 0);
    struct recorded_value *recorded =
        r->g->is_recorded
            ? recorder_take(r, 1, sizeof(*recorded) + (size_t)count * sizeof(struct recorded_array))
            : NULL;
    if (!recorded)
        return;
    *recorded = (struct recorded_value){NULL, recorder_copy_text(r, name), value->kind,
                                        value->number, count};
    for (int i = 0; i < count; i++) {
        struct recorded_array *kept = &recorded->arrays[i];
        kept->name =
            value->kind == VALUE_TABLE ? recorder_copy_text(r, value->columns[i].name) : NULL;
        kept->array = *value_array_at(value, i);
        for (int plane = 0; plane < MAX_PLANES; plane++)
            kept->plane_slots[plane] = take_buffer(r, &kept->array.planes[plane]);
        kept->valid_slot = take_buffer(r, &kept->array.valid);
        if (kept->array.dictionary)
            record_dictionary(r, kept);
    }
    r->recording->n_results += !name;
    *r->values_end = recorded;
    r->values_end = &recorded->next;
}

void recorder_add_carried(struct recorder *r, struct node_list nodes,
                          const struct free_operand *numbers, int n_numbers)
{
    struct recording *recording = r->recording;
    recording->carried_numbers = recorder_copy(r, numbers, n_numbers, sizeof(*numbers));
    recording->carried_buffers = recorder_take(r, nodes.count, sizeof(struct slot_place));
    for (int i = 0; i < nodes.count && r->g->is_recorded; i++)
        recording->carried_buffers[i] =
            recorder_use_buffer(r, nodes.items[i]->memory.buffer, UNTIL_THE_END);
}

/* To pin a number is to pin the inputs that it comes from. A seed is never the same again. */
static void spread_pins(struct recorder *r, struct free_number *numbers, int count)
{
    for (int i = count - 1; i >= 0; i--) {
        recorder_require(r, !numbers[i].is_pinned || numbers[i].kind != FREE_SEED);
        for (int k = 0; numbers[i].is_pinned && k < OP_MAX_ARITY; k++)
            if (numbers[i].operands[k].free)
                numbers[numbers[i].operands[k].free - 1].is_pinned = true;
    }
}

static void list_releases(const struct recorder *r, struct recording *recording)
{
    for (int slot = r->inputs->buffers.count; slot < recording->n_slots; slot++) {
        int last = MAX(r->last_uses.items[slot], r->last_guard);
        if (last == UNTIL_THE_END)
            continue;
        recording->next_released[slot] = recording->actions[last].first_released;
        recording->actions[last].first_released = slot;
    }
}

void recorder_finish(struct recorder *r, struct recording_cache *cache, struct script *script)
{
    struct graph *g = r->g;
    struct recording *recording = r->recording;
    recorder_require(r, r->request->n_job_uses == r->n_job_uses);
    if (!g->is_recorded)
        return;
    recording->n_numbers = g->free_numbers.count;
    recording->n_slots = r->last_uses.count;
    recording->n_actions = r->actions.count;
    spread_pins(r, g->free_numbers.items, g->free_numbers.count);
    recording->numbers =
        recorder_copy(r, g->free_numbers.items, recording->n_numbers, sizeof(struct free_number));
    recording->actions =
        recorder_copy(r, r->actions.items, r->actions.count, sizeof(struct recorded_action));
    recording->next_released = recorder_take(r, recording->n_slots, sizeof(int));
    if (!g->is_recorded)
        return;
    list_releases(r, recording);
    recording_cache_add(cache, r->inputs, script, r->trunk, recording);
}
