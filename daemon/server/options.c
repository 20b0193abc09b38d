#include "server/options.h"

#include <getopt.h>
#include <string.h>

#include "proto/near_name.h"
#include "server/setting_types.h"

#define FIELD(member) offsetof(struct options, member)

enum {
    HELP_COLUMN = 26,
    FIRST_FLAG_CODE = 256, /* past every character that getopt gives */
};

const struct setting settings[] = {
    {"socket", &setting_path, FIELD(socket_path), NULL,
     "listen here (default: $GPUC_SOCKET, else the user's socket)", SCOPE_DAEMON},
    {"config", &setting_path, FIELD(config_path), NULL,
     "read settings from here (default: ~/.config/gpuc/gpucd.conf)", SCOPE_COMMAND},
    {"device", &setting_name, FIELD(devices.selection), "auto",
     "auto, gpu, cpu, a name such as gpu1, mock or mock:COUNT"},
    {"self-test", &setting_switch, FIELD(devices.runs_self_test), "yes",
     "use only devices that pass a short test of their driver"},
    {"cpu-threads", &setting_count, FIELD(devices.cpu_threads), NULL,
     "how many threads the CPU device uses (default: all)"},
    {"hide-features", &setting_features, FIELD(devices.hidden_features), NULL,
     "act as a device without these: f64,int64-atomics,large-groups"},
    {"compile", &setting_compile_mode, FIELD(devices.compile_mode), "background",
     "when fused kernels are built: wait, background or general"},
    {"warm", &setting_switch, FIELD(warms), "yes",
     "build the general kernels in the background after starting"},
    {"memory-limit", &setting_size, FIELD(devices.memory_limit_bytes), NULL,
     "the most that a space uses of each device, such as 512M or 1.5GiB"},
    {"spill-limit", &setting_host_size, FIELD(devices.spill_limit_bytes), "25%",
     "host memory for a space's arrays when a device is full; 0 for none"},
    {"host-limit", &setting_host_size, FIELD(host_limit_bytes), "50%",
     "host memory for a space's small dictionaries, pipelines and shared buffers"},
    {"recording-limit", &setting_host_size, FIELD(recording_limit_bytes), "64M",
     "host memory for a space's recorded requests; 0 to trace every one"},
    {"save-limit", &setting_size, FIELD(save_limit_bytes), NULL,
     "disk space for a space's saved values (default: no limit)"},
    {"request-timeout", &setting_seconds, FIELD(request_timeout_ms), "600",
     "restart a space whose kernel runs this long; 0 for never"},
    {"clear-memory", &setting_switch, FIELD(devices.clears_memory), NULL,
     "zero memory that comes from a GPU's driver (default: with --multi-user)"},
    {"state-dir", &setting_path, FIELD(state_dir), NULL,
     "the folder of saved values (default: ~/.local/state/gpuc)"},
    {"cache-dir", &setting_path, FIELD(devices.cache_dir), NULL,
     "the folder of compiled kernels (default: ~/.cache/gpuc)"},
    {"multi-user", &setting_switch, FIELD(multi_user), NULL,
     "serve every user who can reach the socket", SCOPE_DAEMON},
    {"kernel-group", &setting_group, FIELD(kernel_group), NULL,
     "the other users who may build and call OpenCL kernels", SCOPE_DAEMON},
    {"max-connections", &setting_count, FIELD(max_connections), "4096", "for each user",
     SCOPE_DAEMON},
    {"max-spaces", &setting_count, FIELD(max_spaces), "8", "in use at once, for each user",
     SCOPE_DAEMON},
    {"engine-idle", &setting_seconds, FIELD(engine_idle_ms), "300",
     "end a space's engine after this long empty; 0 for never", SCOPE_DAEMON},
    {"idle-exit", &setting_seconds, FIELD(idle_exit_ms), NULL,
     "exit after this long with no client and no unsaved name", SCOPE_DAEMON},
    {"stop-timeout", &setting_seconds, FIELD(stop_timeout_ms), "30",
     "how long a stop waits for accepted work; 0 for ever", SCOPE_DAEMON},
    {"space", &setting_name, FIELD(space), NULL, "the space whose engine starts first",
     SCOPE_COMMAND},
    {"detach", &setting_switch, FIELD(detach), NULL, "go into the background once it serves",
     SCOPE_COMMAND},
    {"help", &setting_switch, FIELD(help), NULL, "print this and exit", SCOPE_COMMAND},
    {"version", &setting_switch, FIELD(version), NULL, "print the version and exit", SCOPE_COMMAND},
    {"state-is-default", &setting_switch, FIELD(state_is_default), NULL, NULL},
    {"top-state-dir", &setting_path, FIELD(top_state_dir), NULL, NULL, SCOPE_COMMAND},
    {"shared-cache-dir", &setting_path, FIELD(devices.shared_cache_dir), NULL, NULL, SCOPE_COMMAND},
    {"builder", &setting_switch, FIELD(is_builder), NULL, NULL, SCOPE_COMMAND},
    {"engine", &setting_switch, FIELD(is_engine), NULL, NULL, SCOPE_COMMAND},
    {0},
};

_Static_assert(ARRAY_LEN(settings) <= MAX_SETTINGS, "every setting has a place in `given`");

const struct setting *setting_find(const char *name)
{
    for (const struct setting *setting = settings; setting->name; setting++)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

void settings_consider(bool as_flags, struct near_name *near)
{
    for (const struct setting *setting = settings; setting->name; setting++)
        if (setting->help && (as_flags || setting->scope != SCOPE_COMMAND))
            near_name_consider(near, setting->name);
}

void options_init(struct options *options)
{
    *options = (struct options){.kernel_group = NO_GROUP};
    for (const struct setting *setting = settings; setting->name; setting++)
        if (setting->fallback)
            setting->type->parse(setting->fallback, (char *)options + setting->offset);
}

enum status options_set(struct options *options, const struct setting *setting, const char *text,
                        struct error *err)
{
    if (!setting->type->parse(text, (char *)options + setting->offset))
        return FAIL(err, E_INVALID, "%s takes %s, not '%s'", setting->name, setting->type->phrase,
                    text);
    options->given[setting - settings] = text;
    return OK;
}

static enum status fail_unknown_flag(const char *word, struct error *err)
{
    const char *start = word + strspn(word, "-");
    char name[NEAR_NAME_MAX_BYTES + 1];
    snprintf(name, sizeof(name), "%.*s", (int)strcspn(start, "="), start);
    struct near_name near = {name};
    settings_consider(true, &near);
    if (near.best)
        return FAIL(err, E_INVALID, "unknown option '%s'; did you mean '--%s'?", word, near.best);
    return FAIL(err, E_INVALID, "unknown option '%s'", word);
}

static enum status apply_flag(struct options *options, int code, const char *word,
                              struct error *err)
{
    if (code == ':')
        return FAIL(err, E_INVALID, "%s needs a value", word);
    if (code == '?')
        return fail_unknown_flag(word, err);
    const struct setting *setting =
        code == 'h' ? setting_find("help") : &settings[code - FIRST_FLAG_CODE];
    struct error cause = {0};
    if (options_set(options, setting, optarg ? optarg : "yes", &cause) != OK)
        error_set(err, cause.status, "--%s", error_message(&cause));
    error_clear(&cause);
    return err->status;
}

enum status options_parse(struct options *options, int argc, char **argv, struct error *err)
{
    struct option flags[ARRAY_LEN(settings)] = {0};
    for (int i = 0; settings[i].name; i++) {
        int takes = settings[i].type->placeholder ? required_argument : optional_argument;
        flags[i] = (struct option){settings[i].name, takes, NULL, FIRST_FLAG_CODE + i};
    }
    options_init(options);
    for (int code, at = optind; (code = getopt_long(argc, argv, "+:h", flags, NULL)) != -1;
         at = optind)
        TRY(apply_flag(options, code, argv[at], err));
    if (optind < argc)
        return FAIL(err, E_INVALID, "unexpected argument '%s'", argv[optind]);
    return OK;
}

void options_print_help(FILE *out)
{
    fputs("Usage: gpucd [OPTION...]\n"
          "Keeps arrays on a GPU, and computes on them for gpucli and libgpuc.\n\n",
          out);
    for (const struct setting *setting = settings; setting->name; setting++) {
        if (!setting->help)
            continue;
        char flag[2 * HELP_COLUMN];
        const char *placeholder = setting->type->placeholder;
        snprintf(flag, sizeof(flag), "--%s %s", setting->name, placeholder ? placeholder : "");
        fprintf(out, "  %-*s %s", HELP_COLUMN, flag, setting->help);
        if (setting->fallback)
            fprintf(out, " (default: %s)", setting->fallback);
        fputc('\n', out);
    }
}
