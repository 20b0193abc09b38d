#include "supervisor/config.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/folder.h"
#include "proto/frame.h"
#include "proto/host.h"
#include "supervisor/config_file.h"

enum status space_name_check(const char *name, struct error *err)
{
    size_t length = 0, most = sizeof((struct greeting){0}.space) - 1;
    while (isalnum((unsigned char)name[length]) || (name[length] && strchr("_-.", name[length])))
        length++;
    if (name[length] || length == 0 || length > most || *name == '.')
        return FAIL(err, E_INVALID,
                    "the name of a space is 1 to %zu letters, digits, '_', '-' and '.', and does "
                    "not begin with '.'",
                    most);
    return OK;
}

const struct shared_space *config_find_space(const struct config *config, const char *name)
{
    const struct shared_space *space = config->shared_spaces;
    while (space && strcmp(space->name, name) != 0)
        space = space->next;
    return space;
}

static enum status join(struct config *config, const char *folder, const char *rest,
                        const char **path, struct error *err)
{
    *path = arena_printf(&config->arena, "%s/%s", folder, rest);
    return *path ? OK : FAIL_MEMORY(err);
}

/* gpuc's folder in one of the user's XDG folders. Leaves `path` alone if there is no home. */
static enum status find_user_folder(struct config *config, const char *variable,
                                    const char *in_home, const char **path, struct error *err)
{
    const char *base = host_setting(variable), *home = host_setting("HOME");
    if (base && *base == '/')
        return join(config, base, "gpuc", path, err);
    return home ? join(config, home, in_home, path, err) : OK;
}

/* A daemon that detaches leaves the folder that it started in. */
static enum status settle_folder(struct config *config, const char *variable, const char *in_home,
                                 const char **path, struct error *err)
{
    if (!*path)
        return find_user_folder(config, variable, in_home, path, err);
    TRY(folder_make(*path, err));
    if (**path == '/')
        return OK;
    char here[PATH_MAX];
    if (!getcwd(here, sizeof(here)))
        return FAIL(err, E_IO, "cannot tell where %s is: %s", *path, strerror(errno));
    return join(config, here, *path, path, err);
}

static enum status read_file(struct config *config, struct error *err)
{
    if (config->options.config_path)
        return config_file_read(config, config->options.config_path, err);
    const char *path = NULL;
    TRY(find_user_folder(config, "XDG_CONFIG_HOME", ".config/gpuc", &path, err));
    if (path)
        TRY(join(config, path, "gpucd.conf", &path, err));
    return path && access(path, F_OK) == 0 ? config_file_read(config, path, err) : OK;
}

enum status config_load(struct config *config, struct error *err)
{
    struct options *options = &config->options;
    TRY(read_file(config, err));
    if (!options->socket_path)
        options->socket_path = host_setting("GPUC_SOCKET");
    const struct setting *clear_memory = setting_find("clear-memory");
    if (options->multi_user && !options->given[clear_memory - settings])
        TRY(options_set(options, clear_memory, "yes", err));
    TRY(settle_folder(config, "XDG_STATE_HOME", ".local/state/gpuc", &options->state_dir, err));
    return settle_folder(config, "XDG_CACHE_HOME", ".cache/gpuc", &options->devices.cache_dir, err);
}

void config_fini(struct config *config)
{
    arena_fini(&config->arena);
}
