/* Reads the TZif format of RFC 8536, version 2 or later. */
#include "tensor/time/zone.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tensor/time/zone_rule.h"

enum {
    MAX_NAME_LENGTH = 64,
    MAX_FILE_BYTES = 32768, /* eight times the largest zone's */
    HEAD_BYTES = 44,
    COUNTS_AT = 20,
    TYPE_BYTES = 6,
    SECONDS_PER_YEAR = ZONE_CYCLE_SECONDS / 400,
    FARTHEST_YEARS = 1000, /* from 1970, of a listed change */
    /* A rule is spelled out for a cycle, and for this many years on either side. */
    MARGIN_YEARS = 2,
    MAX_RULE_CHANGES = 2 * (FARTHEST_YEARS + 400 + 2 * MARGIN_YEARS + 1),
};

struct known_zone {
    struct zone zone;
    char name[MAX_NAME_LENGTH + 1];
    struct known_zone *next;
    int64_t numbers[];
};

static struct known_zone *known_zones;
static pthread_mutex_t known_zones_lock = PTHREAD_MUTEX_INITIALIZER;

/* A head and the data that follow it. */
struct tzif_block {
    int64_t n_changes, n_types;
    const uint8_t *times, *type_numbers, *types, *end;
};

static int64_t read_signed(const uint8_t *bytes, int size_bytes)
{
    uint64_t value = bytes[0] >> 7 ? UINT64_MAX : 0;
    for (int i = 0; i < size_bytes; i++)
        value = value << 8 | bytes[i];
    return (int64_t)value;
}

/* Zones that count leap seconds are refused, since timestamps do not. */
static bool read_block(const uint8_t *at, const uint8_t *end, int time_bytes,
                       struct tzif_block *block)
{
    enum {
        UT_FLAGS,
        STANDARD_FLAGS,
        LEAPS,
        CHANGES,
        TYPES,
        LETTERS,
        N_COUNTS
    };
    if (end - at < HEAD_BYTES || memcmp(at, "TZif", 4) != 0)
        return false;
    int64_t counts[N_COUNTS];
    for (int i = 0; i < N_COUNTS; i++)
        counts[i] = (uint32_t)read_signed(at + COUNTS_AT + 4 * i, 4);
    int64_t size_bytes = HEAD_BYTES + counts[CHANGES] * (time_bytes + 1) +
                         counts[TYPES] * TYPE_BYTES + counts[LETTERS] + counts[STANDARD_FLAGS] +
                         counts[UT_FLAGS];
    if (counts[LEAPS] > 0 || counts[TYPES] == 0 || size_bytes > end - at)
        return false;
    const uint8_t *numbers = at + HEAD_BYTES + counts[CHANGES] * time_bytes;
    *block =
        (struct tzif_block){counts[CHANGES],           counts[TYPES],  at + HEAD_BYTES, numbers,
                            numbers + counts[CHANGES], at + size_bytes};
    return true;
}

/* A change at the time of the last replaces it, and an earlier one is ignored. */
static void add_change(struct zone *zone, int64_t time, int64_t offset)
{
    if (zone->n_changes == 0 || time > zone->changes[zone->n_changes - 1])
        zone->changes[zone->n_changes++] = time;
    if (time == zone->changes[zone->n_changes - 1])
        zone->offsets[zone->n_changes] = offset;
}

static bool add_listed_changes(struct zone *zone, const struct tzif_block *block)
{
    const int64_t farthest = (int64_t)FARTHEST_YEARS * SECONDS_PER_YEAR;
    zone->offsets[0] = read_signed(block->types, 4);
    for (int64_t i = 0; i < block->n_changes; i++) {
        int64_t time = read_signed(block->times + 8 * i, 8);
        if (block->type_numbers[i] >= block->n_types || time > farthest)
            return false;
        int64_t offset = read_signed(block->types + TYPE_BYTES * block->type_numbers[i], 4);
        if (time < -farthest)
            zone->offsets[0] = offset;
        else
            add_change(zone, time, offset);
    }
    return true;
}

static void add_rule_changes(struct zone *zone, const struct zone_rule *rule)
{
    int last = zone->n_changes ? (int)(zone->changes[zone->n_changes - 1] / SECONDS_PER_YEAR) : 0;
    int cycle = MAX(last, 0) + MARGIN_YEARS;
    zone->cycle_start = (int64_t)cycle * SECONDS_PER_YEAR;
    for (int year = last - 1; rule->has_summer && year <= cycle + 400 + 1; year++) {
        const int64_t starts[] = {zone_rule_start(rule, false, 1970 + year),
                                  zone_rule_start(rule, true, 1970 + year)};
        int first = starts[1] < starts[0];
        add_change(zone, starts[first], rule->offsets[first]);
        add_change(zone, starts[!first], rule->offsets[!first]);
    }
}

static enum status fail_damaged(const char *name, struct error *err)
{
    return FAIL(err, E_VALUE, "the file of the time zone \"%s\" is not one of tzdata's", name);
}

/* A zero follows the bytes. */
static enum status parse(const char *name, const uint8_t *bytes, const uint8_t *end,
                         struct known_zone **parsed, struct error *err)
{
    struct tzif_block old, block;
    struct zone_rule rule;
    if (!read_block(bytes, end, 4, &old) || !read_block(old.end, end, 8, &block) ||
        *block.end != '\n' || !zone_rule_parse((const char *)block.end + 1, &rule))
        return fail_damaged(name, err);
    size_t room = (size_t)block.n_changes + (rule.has_summer ? MAX_RULE_CHANGES : 0);
    struct known_zone *known = calloc(1, sizeof *known + (2 * room + 1) * sizeof(int64_t));
    if (!known)
        return FAIL_MEMORY(err);
    known->zone = (struct zone){0, known->numbers, known->numbers + room};
    if (!add_listed_changes(&known->zone, &block)) {
        free(known);
        return fail_damaged(name, err);
    }
    add_rule_changes(&known->zone, &rule);
    snprintf(known->name, sizeof known->name, "%s", name);
    *parsed = known;
    return OK;
}

/* Each part begins with a capital, as in every zone's name and unlike "localtime" or "right". */
static bool is_zone_name(const char *name)
{
    static const char allowed[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+-/";
    size_t length = strlen(name);
    if (length > MAX_NAME_LENGTH || strspn(name, allowed) != length)
        return false;
    for (size_t i = 0; i <= length; i++)
        if ((i == 0 || name[i - 1] == '/') && (name[i] < 'A' || name[i] > 'Z'))
            return false;
    return true;
}

/* -1 unless the name leads to a file within `folder`, which has no links. */
static int open_within(const char *folder, const char *name)
{
    char path[PATH_MAX + MAX_NAME_LENGTH + 1], resolved[PATH_MAX];
    size_t length = strlen(folder);
    if (!is_zone_name(name) || snprintf(path, sizeof path, "%s/%s", folder, name) < 0 ||
        !realpath(path, resolved) || strncmp(resolved, folder, length) != 0 ||
        resolved[length] != '/')
        return -1;
    return open(resolved, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
}

static enum status load(const char *name, struct known_zone **known, struct error *err)
{
    const char *given = getenv("TZDIR");
    given = given && *given ? given : "/usr/share/zoneinfo";
    char folder[PATH_MAX];
    if (!realpath(given, folder))
        return FAIL(err, E_NOT_FOUND,
                    "the daemon finds no time zones in %s; install tzdata, or set TZDIR", given);
    uint8_t *bytes = calloc(1, MAX_FILE_BYTES + 1);
    if (!bytes)
        return FAIL_MEMORY(err);
    int file = open_within(folder, name);
    ssize_t size_bytes = file < 0 ? -1 : read(file, bytes, MAX_FILE_BYTES);
    if (file >= 0)
        close(file);
    enum status status = size_bytes >= 0 ? parse(name, bytes, bytes + size_bytes, known, err)
                                         : FAIL(err, E_NOT_FOUND,
                                                "there is no time zone \"%.*s\"; names are "
                                                "tzdata's, such as \"Europe/Oslo\" or \"UTC\"",
                                                MAX_NAME_LENGTH, name);
    free(bytes);
    return status;
}

enum status zone_find(const char *name, const struct zone **zone, struct error *err)
{
    pthread_mutex_lock(&known_zones_lock);
    struct known_zone *known = known_zones;
    while (known && strcmp(known->name, name) != 0)
        known = known->next;
    enum status status = OK;
    if (!known && (status = load(name, &known, err)) == OK) {
        known->next = known_zones;
        known_zones = known;
    }
    pthread_mutex_unlock(&known_zones_lock);
    *zone = status == OK ? &known->zone : NULL;
    return status;
}
