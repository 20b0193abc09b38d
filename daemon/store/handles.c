#include "store/handles.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/alloc.h"

struct request_outcome *outcome_new(void)
{
    struct request_outcome *outcome = calloc_small(sizeof(*outcome));
    return outcome ? outcome_ref(outcome) : NULL;
}

struct request_outcome *outcome_ref(struct request_outcome *outcome)
{
    outcome->refs++;
    return outcome;
}

void outcome_unref(struct request_outcome *outcome)
{
    if (!outcome || --outcome->refs > 0)
        return;
    error_clear(&outcome->error);
    free(outcome);
}

static void handle_free(struct handle *handle)
{
    value_unref(handle->value);
    outcome_unref(handle->outcome);
    free(handle);
}

enum status handles_add(struct handles *handles, uint64_t id, struct value *value,
                        struct request_outcome *outcome, struct error *err)
{
    if (id == 0 || handles_find(handles, id))
        return FAIL(err, E_HANDLE, "handle number %" PRIu64 " is not free", id);
    if (handles_count(handles) >= MAX_HANDLES)
        return FAIL(err, E_LIMIT, "a connection holds at most %d handles", MAX_HANDLES);
    TRY(value_charge(value, err));
    struct handle *handle = calloc_small(sizeof(*handle));
    if (!handle)
        return FAIL_MEMORY(err);
    handle->id = id;
    handle->value = value_ref(value);
    handle->outcome = outcome_ref(outcome);
    HASH_ADD(hh, handles->table, id, sizeof(id), handle);
    if (handle->hh.tbl)
        return OK;
    handle_free(handle);
    return FAIL_MEMORY(err);
}

struct handle *handles_find(const struct handles *handles, uint64_t id)
{
    struct handle *handle = NULL;
    HASH_FIND(hh, handles->table, &id, sizeof(id), handle);
    return handle;
}

void handle_consume(struct handle *handle)
{
    value_unref(handle->value);
    handle->value = NULL;
    handle->consumed = true;
}

void handles_release(struct handles *handles, uint64_t id)
{
    struct handle *handle = handles_find(handles, id);
    if (!handle)
        return;
    HASH_DEL(handles->table, handle);
    handle_free(handle);
}

size_t handles_count(const struct handles *handles)
{
    return HASH_COUNT(handles->table);
}

void handles_fini(struct handles *handles)
{
    struct handle *handle = handles->table;
    HASH_CLEAR(hh, handles->table);
    while (handle) {
        struct handle *next = handle->hh.next;
        handle_free(handle);
        handle = next;
    }
}
