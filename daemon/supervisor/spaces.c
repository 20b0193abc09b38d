#include "supervisor/spaces.h"

#include <string.h>

#include "base/hash.h"

static bool has_same_owner(const struct space_id *a, const struct space_id *b)
{
    return a->shared == b->shared && a->owner == b->owner;
}

/* One that is not may still remember lost names, or have an engine on its way out. */
static bool is_in_use(const struct space *space)
{
    return space->waiting || space->is_wanted ||
           (space->engine && space->engine->state != ENGINE_STOPPING);
}

static enum status make_room(struct supervisor *supervisor, const struct space_id *id,
                             struct error *err)
{
    int limit = supervisor->config->options.max_spaces, n_in_use = 0, n_dormant = 0;
    struct space *idle = NULL, *space;
    DL_FOREACH (supervisor->spaces, space) {
        if (!has_same_owner(&space->id, id) || strcmp(space->id.name, id->name) == 0)
            continue;
        n_in_use += is_in_use(space);
        if (is_in_use(space) && space_is_idle(space))
            idle = space;
        if (!is_in_use(space) && !space->engine && ++n_dormant > limit)
            space->is_forgotten = true;
    }
    if (n_in_use < limit)
        return OK;
    if (!idle)
        return FAIL(err, E_LIMIT,
                    "you have %d spaces in use, the daemon's max-spaces; a space is free once it "
                    "has no client and no unsaved name",
                    n_in_use);
    space_stop_engine(idle);
    return OK;
}

enum status spaces_open(struct supervisor *supervisor, const struct space_id *id,
                        struct space **space, struct error *err)
{
    DL_FOREACH (supervisor->spaces, *space)
        if (has_same_owner(&(*space)->id, id) && strcmp((*space)->id.name, id->name) == 0)
            break;
    if (!*space || !is_in_use(*space))
        TRY(make_room(supervisor, id, err));
    if (!*space) {
        TRY(space_new(supervisor, id, space, err));
        DL_PREPEND(supervisor->spaces, *space); /* so the oldest are the first to be forgotten */
    }
    (*space)->is_forgotten = false;
    return OK;
}

static bool is_finished(const struct space *space)
{
    if (space->engine || is_in_use(space))
        return false;
    return space->supervisor->stopping || space->is_forgotten ||
           (space->n_failures == 0 && lost_names_count(&space->shared->lost_names) == 0);
}

void spaces_update(struct supervisor *supervisor)
{
    struct space *space, *next;
    DL_FOREACH_SAFE (supervisor->spaces, space, next) {
        space_update(space);
        if (is_finished(space)) {
            DL_DELETE(supervisor->spaces, space);
            space_free(space);
        }
    }
}
