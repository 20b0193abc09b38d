#include "supervisor/spawn.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "proto/host.h"

struct command_line {
    struct arena arena;
    const char *words[MAX_SETTINGS + 2];
    int count;
    bool failed;
};

void space_label(const struct space_id *id, char label[SPACE_LABEL_BYTES])
{
    if (id->shared)
        snprintf(label, SPACE_LABEL_BYTES, "shared/%s", id->name);
    else
        snprintf(label, SPACE_LABEL_BYTES, "users/%u/%s", id->owner, id->name);
}

static void add_word(struct command_line *line, const char *word)
{
    line->words[line->count++] = word;
    line->failed |= !word;
}

/* The daemon's own folder for that setting, if it is one that each space has its part of. */
static const char *const *parent_folder(const struct options *options,
                                        const struct setting *setting)
{
    const void *field = (const char *)options + setting->offset;
    return field == &options->state_dir || field == &options->devices.cache_dir ? field : NULL;
}

/* `label` is NULL for the default space of the daemon's own user, which has the folders' tops. */
static void add_setting(struct command_line *line, const struct options *options,
                        const struct space_id *id, const struct setting *setting, const char *label)
{
    const char *text = id->shared ? id->shared->own.given[setting - settings] : NULL;
    const char *const *folder = text ? NULL : parent_folder(options, setting);
    if (!text)
        text = folder ? *folder : options->given[setting - settings];
    if (text && folder && label)
        add_word(line, arena_printf(&line->arena, "--%s=%s/%s", setting->name, text, label));
    else if (text)
        add_word(line, arena_printf(&line->arena, "--%s=%s", setting->name, text));
}

static void write_command_line(struct command_line *line, const struct options *options,
                               const struct space_id *id)
{
    char label[SPACE_LABEL_BYTES];
    space_label(id, label);
    bool is_home = !id->shared && id->owner == geteuid() && strcmp(id->name, DEFAULT_SPACE) == 0;
    add_word(line, "gpucd");
    add_word(line, "--engine");
    if (!is_home)
        add_word(line, arena_printf(&line->arena, "--space=%s", label));
    if (!is_home && options->state_dir)
        add_word(line, arena_printf(&line->arena, "--top-state-dir=%s", options->state_dir));
    if (options->devices.cache_dir)
        add_word(line, arena_printf(&line->arena, "--shared-cache-dir=%s/general",
                                    options->devices.cache_dir));
    for (const struct setting *setting = settings; setting->name; setting++)
        if (setting->scope == SCOPE_SPACE)
            add_setting(line, options, id, setting, is_home ? NULL : label);
    /* The tuner times fused kernels. */
    if (!id->shared && strcmp(id->name, TUNE_SPACE) == 0)
        add_word(line, "--compile=wait");
}

/* Gives 0 or an errno. The stop signals stay blocked, so none is lost while drivers load. */
static int execute(const struct command_line *line, int engine_end, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    int cause =
        line->failed ? ENOMEM : posix_spawn_file_actions_adddup2(&files, engine_end, CHANNEL_FD);
    setenv("GLIBC_TUNABLES", MALLOC_TUNABLES, false);
    if (!cause)
        cause = posix_spawn(pid, "/proc/self/exe", &files, NULL, (char **)line->words, environ);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

enum status spawn_engine(const struct config *config, const struct space_id *id, int shared_fd,
                         pid_t *pid, int *channel_fd, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL(err, E_IO, "cannot make an engine's channel: %s", strerror(errno));
    struct command_line line = {0};
    write_command_line(&line, &config->options, id);
    int cause = channel_send(ends[0], &(struct note){NOTE_SHARED_STATE}, shared_fd)
                    ? execute(&line, ends[1], pid)
                    : errno;
    arena_fini(&line.arena);
    close(ends[1]);
    if (cause) {
        close(ends[0]);
        return FAIL(err, E_IO, "cannot execute an engine: %s", strerror(cause));
    }
    *channel_fd = ends[0];
    return OK;
}
