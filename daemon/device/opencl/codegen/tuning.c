/* Every tuning value: by kind of device, then as GPUC_TUNING overrides them, then cut to what the
 * device allows. */
#include "device/opencl/codegen/tuning.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

/* Within what any GPU with OpenCL 1.2 offers. */
static const struct tuning gpu_tuning = {
    .group_size = 256,
    .group_points = 1,
    .groups_per_unit = 32,
    .vector_bytes = 16,
    .aligned_vectors = 1,
    .map_loads = 4,
    .batch = 4,
    .part_batches = 4,
    .row_lanes = 32,
    .tile = 64,
    .small_triangle = 64,
    .strip_rows = 8,
    .sort_items = 16,
    .local_bytes = 32768,
    .aggregate_bytes = 32768,
    .aggregate_item_points = 16,
    .inline_ptx = 1,
};

static const struct tuning cpu_tuning = {
    .group_size = 1,
    .group_points = 32768,
    .groups_per_unit = 8,
    .vector_bytes = 64,
    .map_loads = 1,
    .batch = 8,
    .part_batches = 256,
    .row_lanes = 1,
    .tile = 64,
    .small_triangle = 64,
    .strip_rows = 64,
    .local_bytes = 32768,
    .aggregate_bytes = 32768,
    .aggregate_item_points = 16,
};

/* A GPU in small, so that a simulator reaches every method with few elements. */
static const struct tuning simulator_tuning = {
    .group_size = 32,
    .group_points = 1,
    .groups_per_unit = 8,
    .vector_bytes = 16,
    .aligned_vectors = 1,
    .map_loads = 2,
    .batch = 2,
    .part_batches = 2,
    .row_lanes = 8,
    .tile = 32,
    .sort_items = 4,
    .small_triangle = 16,
    .strip_rows = 4,
    .local_bytes = 32768,
    .aggregate_bytes = 32768,
    .aggregate_item_points = 2,
};

static const struct preset {
    const char *name;
    const struct tuning *tuning;
} presets[] = {{"gpu", &gpu_tuning}, {"cpu", &cpu_tuning}, {"simulator", &simulator_tuning}};

#define FIELD(name) #name, offsetof(struct tuning, name)

static const struct setting {
    const char *name;
    size_t offset_bytes;
    int lowest, highest;
} settings[] = {
    {FIELD(group_size), 1, 1024},
    {FIELD(group_points), 1, 1 << 20},
    {FIELD(groups_per_unit), 1, 1024},
    {FIELD(vector_bytes), 1, 64},
    {FIELD(aligned_vectors), 0, 1},
    {FIELD(map_loads), 1, 16},
    {FIELD(batch), 1, 16},
    {FIELD(part_batches), 1, 4096},
    {FIELD(row_lanes), 1, 1024},
    {FIELD(tile), 8, 128},
    {FIELD(small_triangle), 0, 65536},
    {FIELD(strip_rows), 1, 1024},
    {FIELD(sort_items), 1, 32},
    {FIELD(local_bytes), 4096, 65536},
    {FIELD(long_indices), 0, 1},
    {FIELD(inline_ptx), 0, 1},
    {FIELD(aggregate_bytes), 1024, 65536},
    {FIELD(aggregate_item_points), 1, 4096},
    {FIELD(matmul_wgmma), 0, 1},
    {FIELD(matmul_m), 0, 256},
    {FIELD(matmul_n), 0, 256},
    {FIELD(matmul_k), 0, 64},
    {FIELD(matmul_item_n), 0, 64},
    {FIELD(matmul_parts), 0, 512},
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
