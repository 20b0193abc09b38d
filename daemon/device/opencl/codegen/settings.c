#include "device/opencl/codegen/settings.h"

#include <string.h>

const struct tuning_setting TUNING_SETTINGS[N_SETTINGS] = {
#define SETTING(name, lowest, highest, ...) {#name, offsetof(struct tuning, name), lowest, highest},
#define INTEGER_SETTING(name, lowest, highest, ...) \
    {#name, offsetof(struct tuning, name), lowest, highest, true},
#include "device/opencl/codegen/settings/all.def"
};

int tuning_setting_find(const char *name, size_t length)
{
    for (int number = 0; number < N_SETTINGS; number++) {
        const char *known = TUNING_SETTINGS[number].name;
        if (strlen(known) == length && strncmp(known, name, length) == 0)
            return number;
    }
    return -1;
}

bool tuning_setting_allows(int number, long value)
{
    const struct tuning_setting *setting = &TUNING_SETTINGS[number];
    return value >= setting->lowest && value <= setting->highest &&
           (setting->takes_any_integer || (value & (value - 1)) == 0);
}

int *tuning_field(struct tuning *tuning, int number)
{
    return (int *)((char *)tuning + TUNING_SETTINGS[number].offset_bytes);
}
