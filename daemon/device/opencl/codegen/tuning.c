/* Every tuning value: its default for the kind of device, then as the vendor, the model, the user's
 * tuning and GPUC_TUNING replace it in turn, then cut to what the device allows. */
#include "device/opencl/codegen/tuning.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static const struct tuning gpu_tuning = {
#define SETTING(name, lowest, highest, gpu, cpu, simulator) .name = (gpu),
#include "device/opencl/codegen/settings/all.def"
};

static const struct tuning cpu_tuning = {
#define SETTING(name, lowest, highest, gpu, cpu, simulator) .name = (cpu),
#include "device/opencl/codegen/settings/all.def"
};

static const struct tuning simulator_tuning = {
#define SETTING(name, lowest, highest, gpu, cpu, simulator) .name = (simulator),
#include "device/opencl/codegen/settings/all.def"
};

static const struct preset {
    const char *name;
    const struct tuning *tuning;
} presets[] = {{"gpu", &gpu_tuning}, {"cpu", &cpu_tuning}, {"simulator", &simulator_tuning}};

/* What GPUC_TUNING asks for. */
static struct {
    const struct tuning *preset;
    struct tuning_changes changes;
} overrides;

static bool override_setting(int number, const char *digits, const char *end)
{
    char *stop = NULL;
    long value = strtol(digits, &stop, 10);
    if (stop == digits || stop != end || !tuning_setting_allows(number, value))
        return false;
    overrides.changes.is_set[number] = true;
    overrides.changes.values[number] = (int)value;
    return true;
}

static bool override_entry(const char *entry, size_t length)
{
    for (size_t i = 0; i < ARRAY_LEN(presets); i++) {
        if (strlen(presets[i].name) == length && strncmp(presets[i].name, entry, length) == 0) {
            overrides.preset = presets[i].tuning;
            return true;
        }
    }
    size_t name_length = strcspn(entry, "=,");
    int number = name_length < length ? tuning_setting_find(entry, name_length) : -1;
    return number >= 0 && override_setting(number, entry + name_length + 1, entry + length);
}

static void overrides_read(void)
{
    const char *entry = getenv("GPUC_TUNING");
    while (entry && *entry) {
        size_t length = strcspn(entry, ",");
        if (!override_entry(entry, length))
            log_warning("GPUC_TUNING: ignoring '%.*s', which is neither a preset nor a known name "
                        "with a value that it allows",
                        (int)length, entry);
        entry += length + (entry[length] == ',');
    }
}

static void replace(struct tuning_lookup *lookup, int number, int value, enum tuning_source source)
{
    *tuning_field(&lookup->tuning, number) = value;
    lookup->sources[number] = source;
}

static void replace_all(struct tuning_lookup *lookup, struct tuning tuning,
                        enum tuning_source source)
{
    for (int number = 0; number < N_SETTINGS; number++)
        replace(lookup, number, *tuning_field(&tuning, number), source);
}

static void replace_some(struct tuning_lookup *lookup, const struct tuning_changes *changes,
                         enum tuning_source source)
{
    for (int number = 0; changes && number < N_SETTINGS; number++)
        if (changes->is_set[number])
            replace(lookup, number, changes->values[number], source);
}

/* A value that is built in for a vendor's GPUs, or for some models. */
static const struct known_value {
    enum tuning_source source;
    int number, value;
    enum opencl_vendor vendor;
    const char *models;
} known_values[] = {
#define FOR_VENDOR(vendor, name, value) {TUNING_VENDOR, SETTING_##name, value, VENDOR_##vendor},
#define FOR_MODEL(pattern, name, value) {TUNING_MODEL, SETTING_##name, value, .models = (pattern)},
#include "device/opencl/codegen/settings/all.def"
    {TUNING_DEFAULT}, /* the end */
};

static void replace_known(struct tuning_lookup *lookup, const struct opencl_facts *facts,
                          const char *model)
{
    for (const struct known_value *known = known_values; known->source; known++) {
        bool applies = known->models ? fnmatch(known->models, model, 0) == 0
                                     : facts->is_gpu && facts->vendor == known->vendor;
        if (applies && known->source >= lookup->sources[known->number])
            replace(lookup, known->number, known->value, known->source);
    }
}

static void halve_to_fit(struct tuning_lookup *lookup, int number, uint64_t limit)
{
    const int *value = tuning_field(&lookup->tuning, number);
    while (*value > 1 && (uint64_t)*value > limit)
        replace(lookup, number, *value / 2, TUNING_LIMIT);
}

static const struct tuning *defaults_of(const struct opencl_facts *facts)
{
    if (facts->vendor == VENDOR_OCLGRIND)
        return &simulator_tuning;
    return facts->is_gpu ? &gpu_tuning : &cpu_tuning;
}

struct tuning_lookup tuning_look_up(const struct opencl_facts *facts, const char *model,
                                    const struct tuning_changes *tuned)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, overrides_read);

    struct tuning_lookup lookup;
    replace_all(&lookup, *defaults_of(facts), TUNING_DEFAULT);
    replace_known(&lookup, facts, model);
    replace_some(&lookup, tuned, TUNING_TUNED);
    if (overrides.preset)
        replace_all(&lookup, *overrides.preset, TUNING_ENVIRONMENT);
    replace_some(&lookup, &overrides.changes, TUNING_ENVIRONMENT);
    halve_to_fit(&lookup, SETTING_group_size, facts->max_group_size);
    halve_to_fit(&lookup, SETTING_local_bytes, facts->local_memory_bytes);
    halve_to_fit(&lookup, SETTING_aggregate_bytes, facts->local_memory_bytes);
    return lookup;
}

struct tuning tuning_of(const struct opencl_facts *facts)
{
    return facts->tuning;
}
