#include "server/setting_types.h"

#include <ctype.h>
#include <grp.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <uv.h>

#include "device/device.h"

static bool parse_switch(const char *text, void *field)
{
    *(bool *)field = strcmp(text, "yes") == 0;
    return *(bool *)field || strcmp(text, "no") == 0;
}

static bool parse_count(const char *text, void *field)
{
    char *end;
    long count = strtol(text, &end, 10);
    *(int *)field = (int)count;
    return !*end && count >= 1 && count <= INT32_MAX;
}

/* What a suffix multiplies by, or 0. K, KB and KiB all mean 1024, as memory is sold. */
static double size_unit(const char *suffix)
{
    static const char units[] = "KMGT";
    if (!*suffix || strcasecmp(suffix, "B") == 0)
        return 1;
    const char *unit = strchr(units, toupper((unsigned char)*suffix)), *rest = suffix + 1;
    if (!unit || (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0))
        return 0;
    return ldexp(1, 10 * (int)(unit - units + 1));
}

static bool parse_size(const char *text, void *field)
{
    char *suffix;
    double size = strtod(text, &suffix);
    size *= size_unit(suffix);
    if (!(size >= 1 && size < 0x1p63))
        return false;
    *(uint64_t *)field = (uint64_t)size;
    return true;
}

/* A share is of the machine's memory, or of a control group's limit if that is lower. */
static bool parse_host_size(const char *text, void *field)
{
    char *suffix;
    double percent = strtod(text, &suffix);
    if (suffix == text || (percent != 0 && strcmp(suffix, "%") != 0))
        return parse_size(text, field);
    if (!(percent >= 0 && percent <= 100) || (*suffix != '%' && size_unit(suffix) == 0))
        return false;
    uint64_t total_bytes = uv_get_total_memory(), allowed_bytes = uv_get_constrained_memory();
    if (allowed_bytes > 0 && allowed_bytes < total_bytes)
        total_bytes = allowed_bytes;
    *(uint64_t *)field = (uint64_t)((double)total_bytes * percent / 100);
    return true;
}

static bool parse_seconds(const char *text, void *field)
{
    char *end;
    double seconds = strtod(text, &end);
    if (end == text || *end || !(seconds >= 0 && seconds <= INT32_MAX))
        return false;
    *(uint64_t *)field = (uint64_t)ceil(seconds * 1000);
    return true;
}

static bool parse_group(const char *text, void *field)
{
    char *end;
    unsigned long number = strtoul(text, &end, 10);
    bool is_number = isdigit((unsigned char)*text) && !*end && number < UINT32_MAX;
    const struct group *group = is_number ? NULL : getgrnam(text);
    *(gid_t *)field = group ? group->gr_gid : (gid_t)number;
    return is_number || group;
}

/* 0 if there is none of that name. */
static unsigned feature_named(const char *name, size_t length)
{
    static const struct {
        const char *name;
        enum device_feature feature;
    } features[] = {{"f64", FEATURE_F64},
                    {"int64-atomics", FEATURE_INT64_ATOMICS},
                    {"large-groups", FEATURE_LARGE_GROUPS}};
    for (size_t i = 0; i < ARRAY_LEN(features); i++)
        if (strlen(features[i].name) == length && strncmp(features[i].name, name, length) == 0)
            return features[i].feature;
    return 0;
}

static bool parse_features(const char *text, void *field)
{
    *(unsigned *)field = 0;
    if (strcmp(text, "none") == 0)
        return true;
    do {
        size_t length = strcspn(text, ", ");
        unsigned feature = feature_named(text, length);
        if (!feature)
            return false;
        *(unsigned *)field |= feature;
        text += length + strspn(text + length, ", ");
    } while (*text);
    return true;
}

static bool parse_compile_mode(const char *text, void *field)
{
    static const char *const names[] = {[COMPILE_WAIT] = "wait",
                                        [COMPILE_BACKGROUND] = "background",
                                        [COMPILE_GENERAL] = "general"};
    for (size_t mode = 0; mode < ARRAY_LEN(names); mode++) {
        if (strcmp(text, names[mode]) == 0) {
            *(enum compile_mode *)field = (enum compile_mode)mode;
            return true;
        }
    }
    return false;
}

static bool parse_text(const char *text, void *field)
{
    *(const char **)field = text;
    return *text != '\0';
}

const struct setting_type setting_switch = {NULL, "yes or no", parse_switch};
const struct setting_type setting_count = {"N", "a whole number from 1 up", parse_count};
const struct setting_type setting_size = {"SIZE", "a size such as 512M", parse_size};
const struct setting_type setting_host_size = {"SIZE", "a size such as 512M or 25%",
                                               parse_host_size};
const struct setting_type setting_seconds = {"SECONDS", "a number of seconds", parse_seconds};
const struct setting_type setting_group = {"GROUP", "the name or number of a group that exists",
                                           parse_group};
const struct setting_type setting_features = {
    "LIST", "none, or a list of f64, int64-atomics and large-groups", parse_features};
const struct setting_type setting_compile_mode = {"MODE", "wait, background or general",
                                                  parse_compile_mode};
const struct setting_type setting_path = {"PATH", "a path", parse_text};
const struct setting_type setting_name = {"NAME", "a name", parse_text};
