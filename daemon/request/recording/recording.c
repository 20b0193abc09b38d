#include "request/recording/recording.h"

#include "base/alloc.h"
#include "base/hash.h"

enum {
    ARENA_LIMIT_BYTES = 4 << 20
};

struct kept_thing {
    struct kept_thing *next;
    void *thing;
    void (*release)(void *thing);
};

struct recording *recording_new(void)
{
    static uint64_t last_id;
    struct recording *recording = malloc(sizeof(*recording));
    if (recording)
        *recording = (struct recording){1, ++last_id, {.limit_bytes = ARENA_LIMIT_BYTES}};
    return recording;
}

struct recording *recording_ref(struct recording *recording)
{
    recording->refs++;
    return recording;
}

void recording_unref(void *recording)
{
    struct recording *self = recording;
    if (!self || --self->refs > 0)
        return;
    for (struct kept_thing *kept = self->kept; kept; kept = kept->next)
        kept->release(kept->thing);
    arena_fini(&self->arena);
    free(self);
}

bool recording_keep(struct recording *recording, void *thing, void (*release)(void *thing),
                    size_t size_bytes)
{
    struct kept_thing *kept = arena_alloc(&recording->arena, sizeof(*kept));
    if (!kept) {
        release(thing);
        return false;
    }
    *kept = (struct kept_thing){recording->kept, thing, release};
    recording->kept = kept;
    recording->kept_bytes += size_bytes;
    return true;
}

size_t recording_size_bytes(const struct recording *recording)
{
    return sizeof(*recording) + recording->arena.total_bytes + recording->kept_bytes;
}

void seen_range_to_values(const struct seen_range *range, union scalar *values)
{
    const union scalar fields[SEEN_RANGE_VALUES] = {
        {.i = range->offset},   {.i = range->stride}, {.i = range->count}, {.i = range->type},
        {.i = range->is_whole}, {.u = range->low},    {.u = range->span}};
    for (int i = 0; i < SEEN_RANGE_VALUES; i++)
        values[i] = range->count ? fields[i] : (union scalar){0};
}

struct seen_range seen_range_from_values(const union scalar *values)
{
    return (struct seen_range){values[0].i, values[1].i, values[2].i, (enum type)values[3].i,
                               values[4].i, values[5].u, values[6].u};
}
