#include "supervisor/config.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/hash.h"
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
static enum status make_absolute(struct config *config, const char **path, struct error *err)
{
    if (**path == '/')
        return OK;
    char here[PATH_MAX];
    if (!getcwd(here, sizeof(here)))
        return FAIL(err, E_IO, "cannot tell where %s is: %s", *path, strerror(errno));
    return join(config, here, *path, path, err);
}

static enum status settle_folder(struct config *config, const char **path, struct error *err)
{
    TRY(directory_make(*path, err));
    return make_absolute(config, path, err);
}

/* Daemons at different sockets must not meet in one folder, so only the one at the user's socket
 * has the top of it. */
static enum status default_state_folder(struct config *config, struct error *err)
{
    struct options *options = &config->options;
    TRY(options_set(options, setting_find("state-is-default"), "yes", err));
    TRY(find_user_folder(config, "XDG_STATE_HOME", ".local/state/gpuc", &options->state_dir, err));
    const char *socket_path = options->socket_path;
    char user_socket[PATH_MAX];
    host_user_path(USER_SOCKET_NAME, user_socket);
    if (!options->state_dir || !socket_path || strcmp(socket_path, user_socket) == 0)
        return OK;
    TRY(make_absolute(config, &socket_path, err));
    options->state_dir = arena_printf(&config->arena, "%s/sockets/%016" PRIx64, options->state_dir,
                                      XXH3_64bits(socket_path, strlen(socket_path)));
    return options->state_dir ? OK : FAIL_MEMORY(err);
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
    TRY(options->state_dir ? settle_folder(config, &options->state_dir, err)
                           : default_state_folder(config, err));
    const char **cache_dir = &options->devices.cache_dir;
    return *cache_dir ? settle_folder(config, cache_dir, err)
                      : find_user_folder(config, "XDG_CACHE_HOME", ".cache/gpuc", cache_dir, err);
}

void config_fini(struct config *config)
{
    arena_fini(&config->arena);
}
