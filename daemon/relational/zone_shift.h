/* Timestamps between UTC and the clocks of a time zone (tensor/time/zone.h). Each finds its offset
 * by a search among the zone's changes. */
#pragma once

#include "tensor/tensor.h"

enum zone_direction {
    TO_ZONE,
    /* A time that the clocks show twice is the later one, and one that they skip is read as if they
     * had not yet changed. */
    FROM_ZONE,
};

/* `microseconds` are those of a timestamp. Fails for a zone that there is none of. */
struct node *zone_shift(struct graph *g, struct node *microseconds, const char *name,
                        enum zone_direction direction);
