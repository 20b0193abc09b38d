/* What a recorder keeps, and the slots that it gives to buffers. A failure here clears the graph's
 * `is_recorded`, and gives NULL or NO_SLOT. */
#pragma once

#include "request/recording/recorder.h"

enum {
    MAX_ACTIONS = 4096,
    UNTIL_THE_END = MAX_ACTIONS,
};

void recorder_require(struct recorder *r, bool condition);

/* Memory of the recording's: zeroed, or a copy. */
void *recorder_take(struct recorder *r, int count, size_t size_bytes);
void *recorder_copy(struct recorder *r, const void *items, int64_t count, size_t size_bytes);
const char *recorder_copy_text(struct recorder *r, const char *text);

/* As node_table_add, in the recorder's scope. */
union node_word *recorder_table_add(struct recorder *r, struct node_table *table, uint64_t id);
/* True once for each address but NULL. */
bool recorder_is_first_use(struct recorder *r, const void *thing);

/* The buffer's slot, which must then last until action `until` is over. */
int recorder_use_slot(struct recorder *r, const struct buffer *buffer, int until);
/* The same for a buffer that may be fixed. */
struct slot_place recorder_use_buffer(struct recorder *r, const struct buffer *buffer, int until);
