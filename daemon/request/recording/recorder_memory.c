#include "request/recording/recorder_memory.h"

#include <string.h>

void recorder_require(struct recorder *r, bool condition)
{
    r->g->is_recorded &= condition;
}

void *recorder_take(struct recorder *r, int count, size_t size_bytes)
{
    void *memory = arena_alloc(&r->recording->arena, (size_t)count * size_bytes + 1);
    recorder_require(r, memory != NULL);
    return memory;
}

void *recorder_copy(struct recorder *r, const void *items, int64_t count, size_t size_bytes)
{
    void *memory = arena_copy(&r->recording->arena, count ? items : "", (size_t)count * size_bytes);
    recorder_require(r, memory != NULL);
    return memory;
}

const char *recorder_copy_text(struct recorder *r, const char *text)
{
    return text ? recorder_copy(r, text, (int64_t)strlen(text), 1) : NULL;
}

union node_word *recorder_table_add(struct recorder *r, struct node_table *table, uint64_t id)
{
    struct graph *g = r->g;
    struct scope *current = g->scope;
    g->scope = r->scope;
    union node_word *word = node_table_add(g, table, id);
    g->scope = current;
    return word;
}

bool recorder_is_first_use(struct recorder *r, const void *thing)
{
    return thing && recorder_table_add(r, &r->kept, (uintptr_t)thing)->index++ == 0;
}

int recorder_use_slot(struct recorder *r, const struct buffer *buffer, int until)
{
    const union node_word *slot = node_table_find(&r->inputs->slots, buffer->id);
    recorder_require(r, slot != NULL);
    if (!slot)
        return NO_SLOT;
    r->last_uses.items[slot->index] = until;
    return slot->index;
}

static void release_buffer(void *buffer)
{
    buffer_unref(buffer);
}

struct slot_place recorder_use_buffer(struct recorder *r, const struct buffer *buffer, int until)
{
    if (buffer->id > r->last_fixed_id || node_table_find(&r->inputs->slots, buffer->id))
        return (struct slot_place){recorder_use_slot(r, buffer, until)};
    struct buffer *fixed = (struct buffer *)buffer;
    if (recorder_is_first_use(r, fixed))
        recorder_require(r, recording_keep(r->recording, buffer_ref(fixed), release_buffer, 0));
    return (struct slot_place){NO_SLOT, .fixed = fixed};
}
