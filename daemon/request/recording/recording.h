/* A recording: what tracing asked of the devices, in order, and the values that it gave. It serves
 * any request with the same fingerprint and the same pinned numbers, as far as its guards hold. It
 * names each buffer by its slot, so a request's recording holds none. Immutable once made. */
#pragma once

#include "ir/free_number.h"
#include "planner/plan.h"
#include "store/value.h"

enum {
    NO_SLOT = -1
};

struct slot_place {
    int slot;
    enum type type; /* of an element that is read */
    int64_t offset;
    struct buffer *fixed; /* in place of a slot, for what every iteration of a loop reads */
};

enum action_kind {
    ACTION_LAUNCH,   /* queue `plan` on `places` and `values` */
    ACTION_READ,     /* a guard: the elements at `places` are `values` */
    ACTION_RECALL,   /* a guard: the seen range of the one place's buffer is `values` */
    ACTION_REMEMBER, /* make it so */
    ACTION_PAUSE,    /* between a loop's iterations */
};

struct recorded_action {
    enum action_kind kind;
    int n_places, n_values;
    struct slot_place *places;
    union scalar *values;
    int first_released; /* the slots that nothing needs after it, through `next_released` */

    struct plan *plan;
    struct device *device;
    int *free; /* for each of `values`, the free number that takes its place, or 0 */
    const void **host_data;
    struct check_description *checks;
    struct slot_place *outputs;
};

/* A dictionary that the request makes on a device. Each replay makes another. */
struct recorded_dictionary {
    struct dictionary_facts facts;
    struct view parts[DICTIONARY_BYTES + 1]; /* without buffers */
    int slots[DICTIONARY_BYTES + 1];
};

struct recorded_array {
    const char *name; /* of a column */
    struct array
        array; /* without buffers; its dictionary is an input's, or is kept, or is `made` */
    const struct recorded_dictionary *made;
    int plane_slots[MAX_PLANES], valid_slot;
};

struct recorded_value {
    struct recorded_value *next;
    const char *name; /* that is written; NULL for a result */
    enum value_kind kind;
    struct number number;
    int n_arrays;
    struct recorded_array arrays[];
};

struct recording {
    int refs;
    uint64_t id; /* never used again */
    struct arena arena;
    struct kept_thing *kept;
    size_t kept_bytes;

    int n_numbers, n_slots, n_actions, n_results;
    int most_places, most_values, most_outputs; /* of any one action */
    struct free_number *numbers;                /* the inputs come first */
    struct recorded_action *actions;
    int *next_released;            /* for each slot */
    struct recorded_value *values; /* of a request */
    /* Of an iteration: the buffers and numbers of the next one's state. */
    struct slot_place *carried_buffers;
    struct free_operand *carried_numbers;
};

/* With one reference. NULL when out of host memory. */
struct recording *recording_new(void);
struct recording *recording_ref(struct recording *recording);
/* Takes a struct recording, or NULL. */
void recording_unref(void *recording);
/* Takes over a reference to `thing` for the recording's life. False, having released it, if the
 * recording is too large. */
bool recording_keep(struct recording *recording, void *thing, void (*release)(void *thing),
                    size_t size_bytes);
size_t recording_size_bytes(const struct recording *recording);

enum {
    SEEN_RANGE_VALUES = 7
};

void seen_range_to_values(const struct seen_range *range, union scalar *values);
struct seen_range seen_range_from_values(const union scalar *values);
