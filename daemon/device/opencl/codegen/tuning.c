/* Every tuning value: by kind of device, then as GPUC_TUNING overrides them, then cut to what the
 * device allows. */
#include "device/opencl/codegen/tuning.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static const struct tuning gpu_tuning = {
#define SETTING(name, lowest, highest, gpu, cpu, simulator) .name = (gpu),
#include "device/opencl/codegen/settings/all.def"
#undef SETTING
};

static const struct tuning cpu_tuning = {
#define SETTING(name, lowest, highest, gpu, cpu, simulator) .name = (cpu),
#include "device/opencl/codegen/settings/all.def"
#undef SETTING
};

static const struct tuning simulator_tuning = {
#define SETTING(name, lowest, highest, gpu, cpu, simulator) .name = (simulator),
#include "device/opencl/codegen/settings/all.def"
#undef SETTING
};

static const struct preset {
    const char *name;
    const struct tuning *tuning;
} presets[] = {{"gpu", &gpu_tuning}, {"cpu", &cpu_tuning}, {"simulator", &simulator_tuning}};

static const struct setting {
    const char *name;
    size_t offset_bytes;
    int lowest, highest;
} settings[] = {
#define SETTING(name, lowest, highest, ...) {#name, offsetof(struct tuning, name), lowest, highest},
#include "device/opencl/codegen/settings/all.def"
#undef SETTING
};

/* What GPUC_TUNING asks for. */
static struct {
    const struct tuning *preset;
    bool is_set[ARRAY_LEN(settings)];
    int values[ARRAY_LEN(settings)];
} overrides;

static bool is_named(const char *name, const char *text, size_t length)
{
    return strlen(name) == length && strncmp(name, text, length) == 0;
}

static bool override_setting(size_t number, const char *digits, const char *end)
{
    char *stop = NULL;
    long value = strtol(digits, &stop, 10);
    if (stop == digits || stop != end || value < settings[number].lowest ||
        value > settings[number].highest || (value & (value - 1)) != 0)
        return false;
    overrides.is_set[number] = true;
    overrides.values[number] = (int)value;
    return true;
}

static bool override_entry(const char *entry, size_t length)
{
    for (size_t i = 0; i < ARRAY_LEN(presets); i++) {
        if (is_named(presets[i].name, entry, length)) {
            overrides.preset = presets[i].tuning;
            return true;
        }
    }
    size_t name_length = strcspn(entry, "=,");
    for (size_t i = 0; i < ARRAY_LEN(settings) && name_length < length; i++)
        if (is_named(settings[i].name, entry, name_length))
            return override_setting(i, entry + name_length + 1, entry + length);
    return false;
}

static void overrides_read(void)
{
    const char *entry = getenv("GPUC_TUNING");
    while (entry && *entry) {
        size_t length = strcspn(entry, ",");
        if (!override_entry(entry, length))
            log_warning("GPUC_TUNING: ignoring '%.*s', which is neither a preset nor a known name "
                        "set to a power of two in its range",
                        (int)length, entry);
        entry += length + (entry[length] == ',');
    }
}

static const struct tuning *preset_of(const struct opencl_facts *facts)
{
    if (overrides.preset)
        return overrides.preset;
    if (facts->vendor == VENDOR_OCLGRIND)
        return &simulator_tuning;
    return facts->is_gpu ? &gpu_tuning : &cpu_tuning;
}

struct tuning tuning_of(const struct opencl_facts *facts)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, overrides_read);

    struct tuning tuning = *preset_of(facts);
    for (size_t i = 0; i < ARRAY_LEN(settings); i++)
        if (overrides.is_set[i])
            memcpy((char *)&tuning + settings[i].offset_bytes, &overrides.values[i], sizeof(int));
    while (tuning.group_size > 1 && (size_t)tuning.group_size > facts->max_group_size)
        tuning.group_size /= 2;
    while ((uint64_t)tuning.local_bytes > facts->local_memory_bytes)
        tuning.local_bytes /= 2;
    while ((uint64_t)tuning.aggregate_bytes > facts->local_memory_bytes)
        tuning.aggregate_bytes /= 2;
    return tuning;
}
