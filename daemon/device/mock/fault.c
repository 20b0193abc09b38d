/* The mock's faults, which count calls on its own thread and so strike at the same place each run.
 */
#include "device/mock/fault.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    HOUR_MS = 60 * 60 * 1000
};

static const struct {
    const char *name;
    uint64_t default_amount;
} kinds[] = {
    [FAULT_MEMORY] = {"memory", UINT64_MAX},
    [FAULT_STALL] = {"stall", HOUR_MS},
    [FAULT_VANISH] = {"vanish", 0},
};

/* Takes ":NUMBER" from the front of `*text`, if it is there. */
static bool take_number(const char **text, uint64_t *number)
{
    if ((*text)[0] != ':' || !isdigit((unsigned char)(*text)[1]))
        return false;
    char *end;
    *number = strtoull(*text + 1, &end, 10);
    *text = end;
    return true;
}

static bool parse(struct mock_fault *fault, enum fault_kind kind, const char *text)
{
    size_t length = strlen(kinds[kind].name);
    if (strncmp(text, kinds[kind].name, length) != 0)
        return false;
    text += length;
    *fault = (struct mock_fault){.kind = kind, .amount = kinds[kind].default_amount};
    if (!take_number(&text, &fault->after))
        return false;
    take_number(&text, &fault->amount);
    return *text == '\0';
}

enum status fault_init(struct mock_fault *fault, struct error *err)
{
    const char *text = getenv("GPUC_MOCK_FAULT");
    *fault = (struct mock_fault){0};
    if (!text || !*text)
        return OK;
    for (enum fault_kind kind = FAULT_MEMORY; kind < ARRAY_LEN(kinds); kind++)
        if (parse(fault, kind, text))
            return OK;
    return FAIL(err, E_INVALID,
                "GPUC_MOCK_FAULT is '%s', not memory:N[:COUNT], stall:N[:MS] or vanish:N", text);
}

enum status fault_on_transfer(const struct mock_fault *fault, struct error *err)
{
    if (fault->kind == FAULT_VANISH && fault->calls > fault->after)
        return FAIL(err, E_DEVICE_LOST, "the mock device has vanished");
    return OK;
}

enum status fault_on_allocate(struct mock_fault *fault, struct error *err)
{
    if (fault->kind == FAULT_MEMORY && ++fault->calls > fault->after &&
        fault->calls - fault->after <= fault->amount)
        return FAIL(err, E_MEMORY, "the mock device is out of memory");
    return fault_on_transfer(fault, err);
}

static void sleep_ms(uint64_t duration_ms)
{
    struct timespec left = {(time_t)(duration_ms / 1000), (long)(duration_ms % 1000) * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

enum status fault_on_step(struct mock_fault *fault, struct error *err)
{
    if (fault->kind != FAULT_MEMORY)
        fault->calls++;
    if (fault->kind == FAULT_STALL && fault->calls > fault->after)
        sleep_ms(fault->amount);
    return fault_on_transfer(fault, err);
}
