/* gpucd's settings. Each is one row of the table in options.c, which makes it a flag, a key of the
 * configuration file and a line of --help. The supervisor passes an engine its settings as flags,
 * so both read them from this struct. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "device/device.h"

#define NO_GROUP ((gid_t)-1)

enum {
    MAX_SETTINGS = 48
};

struct options {
    /* In an engine this folder, like `devices.cache_dir`, is its space's own. It is absolute, may
     * not exist yet, and is NULL if the user has no home. */
    const char *state_dir;
    const char *top_state_dir; /* the daemon's, whose tuning is inherited; NULL if the same */
    bool state_is_default;     /* nobody chose it */
    struct device_options devices;
    bool warms;
    uint64_t host_limit_bytes;
    uint64_t recording_limit_bytes; /* 0 for no recordings */
    uint64_t save_limit_bytes;      /* 0 for none */
    uint64_t request_timeout_ms;    /* 0 for none */

    /* Only the supervisor uses these. */
    const char *socket_path; /* NULL for the user's */
    const char *config_path;
    bool multi_user, detach, help, version;
    gid_t kernel_group;
    int max_connections, max_spaces;
    uint64_t engine_idle_ms, idle_exit_ms, stop_timeout_ms; /* 0 for never */

    const char *space; /* that the supervisor opens first, or that an engine names in its log */
    bool is_engine, is_builder;
    const char *given[MAX_SETTINGS]; /* each row's text, unless it has its default */
};

enum setting_scope {
    SCOPE_SPACE,   /* reaches engines, and a shared space may have its own */
    SCOPE_DAEMON,  /* the supervisor's */
    SCOPE_COMMAND, /* a flag, and no key */
};

struct setting {
    const char *name;
    const struct setting_type *type;
    size_t offset;        /* of its field in struct options */
    const char *fallback; /* NULL leaves the field zero */
    const char *help;     /* NULL hides it */
    enum setting_scope scope;
};

/* Ends with a row that has no name. */
extern const struct setting settings[];

/* NULL if there is none. */
const struct setting *setting_find(const char *name);
/* Shows `near` the settings that a command line, or else a file, may give. */
struct near_name;
void settings_consider(bool as_flags, struct near_name *near);

/* Gives every setting its default. */
void options_init(struct options *options);
/* `text` must last. The error begins with the setting's name. */
enum status options_set(struct options *options, const struct setting *setting, const char *text,
                        struct error *err);
enum status options_parse(struct options *options, int argc, char **argv, struct error *err);
void options_print_help(FILE *out);
