#include "device/tunable.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/near_name.h"

#include "device/runtime.h"

enum {
    LONGEST_ENTRY_BYTES = 80
};

static enum status check_value(const struct tunable *tunable, int64_t value, struct error *err)
{
    if (value >= tunable->lowest && value <= tunable->highest &&
        (tunable->takes_any_integer || (value & (value - 1)) == 0))
        return OK;
    const char *kind = tunable->takes_any_integer || tunable->highest <= 2 ? "an integer"
                       : tunable->lowest == 0                              ? "0 or a power of two"
                                                                           : "a power of two";
    return FAIL(err, E_INVALID, "%s takes %s from %d to %d, not %" PRId64, tunable->name, kind,
                tunable->lowest, tunable->highest, value);
}

enum status tunables_change(struct tunables tunables, const char *name, int64_t value,
                            struct tuning_changes *changes, struct error *err)
{
    for (int number = 0; number < tunables.count; number++) {
        if (strcmp(tunables.items[number].name, name) != 0)
            continue;
        TRY(check_value(&tunables.items[number], value, err));
        changes->is_set[number] = true;
        changes->values[number] = (int)value;
        return OK;
    }
    struct near_name near = {name};
    for (int number = 0; number < tunables.count; number++)
        near_name_consider(&near, tunables.items[number].name);
    return FAIL(err, E_NOT_FOUND, "no tuning value is named '%.*s'%s", LONGEST_ENTRY_BYTES, name,
                near_name_question(&near).text);
}

enum status tunables_parse(struct tunables tunables, const char *text, size_t length,
                           struct tuning_changes *changes, struct error *err)
{
    char entry[LONGEST_ENTRY_BYTES + 1];
    snprintf(entry, sizeof(entry), "%.*s", (int)MIN(length, LONGEST_ENTRY_BYTES), text);
    char *equals = strchr(entry, '='), *end = entry;
    int64_t value = equals ? strtoll(equals + 1, &end, 10) : 0;
    if (!equals || end == equals + 1 || (size_t)(end - entry) != length)
        return FAIL(err, E_INVALID, "expected NAME=INTEGER");
    *equals = '\0';
    return tunables_change(tunables, entry, value, changes, err);
}

struct tunables device_tunables(const struct device *device)
{
    return device->backend->tunables;
}

struct tunable_state device_tunable_state(const struct device *device, int number)
{
    return device->backend->ops->tunable_state(device->backend, number);
}

void device_tune(struct device *device, enum tuning_source source,
                 const struct tuning_changes *changes)
{
    device->backend->ops->tune(device->backend, source, changes);
}
