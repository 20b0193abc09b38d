/* Every tuning value: its default for the kind of device, then as the vendor, the model, the user's
 * tuning and GPUC_TUNING replace it in turn, then cut to what the device allows. */
#include "device/opencl/codegen/tuning.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static const struct tunable tunables[N_SETTINGS] = {
#define SETTING(name, lowest, highest, ...) {#name, lowest, highest},
#define INTEGER_SETTING(name, lowest, highest, ...) {#name, lowest, highest, true},
#include "device/opencl/codegen/settings/all.def"
};

const struct tunables OPENCL_TUNABLES = {tunables, N_SETTINGS};

_Static_assert((int)N_SETTINGS <= MAX_TUNABLES, "struct tuning_changes has room for every setting");

enum preset {
    PRESET_GPU,
    PRESET_CPU,
    PRESET_SIMULATOR,
    N_PRESETS
};

static const char *const preset_names[N_PRESETS] = {"gpu", "cpu", "simulator"};

static const int defaults[N_SETTINGS][N_PRESETS] = {
#define SETTING(name, lowest, highest, gpu, cpu, simulator) {gpu, cpu, simulator},
#include "device/opencl/codegen/settings/all.def"
};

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

/* What GPUC_TUNING asks for. */
static struct {
    bool has_preset;
    enum preset preset;
    struct tuning_changes changes;
} environment;

static void read_entry(const char *entry, size_t length)
{
    for (enum preset preset = 0; preset < N_PRESETS; preset++) {
        if (strlen(preset_names[preset]) == length &&
            strncmp(preset_names[preset], entry, length) == 0) {
            environment.has_preset = true;
            environment.preset = preset;
            return;
        }
    }
    struct error err = {0};
    if (tunables_parse(OPENCL_TUNABLES, entry, length, &environment.changes, &err) != OK)
        log_warning("GPUC_TUNING: ignoring '%.*s': %s", (int)length, entry, error_message(&err));
    error_clear(&err);
}

static void read_environment(void)
{
    const char *entry = getenv("GPUC_TUNING");
    while (entry && *entry) {
        size_t length = strcspn(entry, ",");
        read_entry(entry, length);
        entry += length + (entry[length] == ',');
    }
}

static void replace_all(struct tunable_state *states, enum preset preset, enum tuning_source source)
{
    for (int number = 0; number < N_SETTINGS; number++)
        states[number] = (struct tunable_state){defaults[number][preset], source};
}

static void replace_some(struct tunable_state *states, const struct tuning_changes *changes,
                         enum tuning_source source)
{
    for (int number = 0; number < N_SETTINGS; number++)
        if (changes->is_set[number])
            states[number] = (struct tunable_state){changes->values[number], source};
}

static void replace_known(struct tunable_state *states, const struct opencl_facts *facts,
                          const char *model)
{
    for (const struct known_value *known = known_values; known->source; known++) {
        bool applies = known->models ? fnmatch(known->models, model, 0) == 0
                                     : facts->is_gpu && facts->vendor == known->vendor;
        if (applies && known->source >= states[known->number].source)
            states[known->number] = (struct tunable_state){known->value, known->source};
    }
}

static void halve_to_fit(struct tunable_state *state, uint64_t limit)
{
    while (state->value > 1 && (uint64_t)state->value > limit)
        *state = (struct tunable_state){state->value / 2, TUNING_LIMIT};
}

static enum preset preset_of(const struct opencl_facts *facts)
{
    if (facts->vendor == VENDOR_OCLGRIND)
        return PRESET_SIMULATOR;
    return facts->is_gpu ? PRESET_GPU : PRESET_CPU;
}

struct tuning tuning_look_up(struct tuning_lookup *lookup, const struct opencl_facts *facts,
                             const char *model)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_environment);

    struct tunable_state *states = lookup->states;
    replace_all(states, preset_of(facts), TUNING_DEFAULT);
    replace_known(states, facts, model);
    replace_some(states, &lookup->inherited, TUNING_INHERITED);
    replace_some(states, &lookup->tuned, TUNING_TUNED);
    if (environment.has_preset)
        replace_all(states, environment.preset, TUNING_ENVIRONMENT);
    replace_some(states, &environment.changes, TUNING_ENVIRONMENT);
    halve_to_fit(&states[SETTING_group_size], facts->max_group_size);
    halve_to_fit(&states[SETTING_local_bytes], facts->local_memory_bytes);
    halve_to_fit(&states[SETTING_aggregate_bytes], facts->local_memory_bytes);
    return (struct tuning){
#define SETTING(name, ...) .name = states[SETTING_##name].value,
#include "device/opencl/codegen/settings/all.def"
    };
}

struct tuning tuning_of(const struct opencl_facts *facts)
{
    return facts->tuning;
}
