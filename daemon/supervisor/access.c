#include "supervisor/access.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum status access_identify(const struct config *config, int fd, struct ucred *peer,
                            struct error *err)
{
    socklen_t size_bytes = sizeof(*peer);
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &size_bytes) != 0)
        return FAIL(err, E_PERMISSION, "cannot tell who is connecting: %s", strerror(errno));
    if (!config->options.multi_user && peer->uid != geteuid())
        return FAIL(err, E_PERMISSION, "this daemon serves only the user who started it");
    return OK;
}

enum status access_find_space(const struct config *config, uid_t user, const char *name,
                              struct space_id *id, struct error *err)
{
    name = *name ? name : DEFAULT_SPACE;
    TRY(space_name_check(name, err));
    *id = (struct space_id){config_find_space(config, name)};
    id->owner = id->shared ? 0 : user;
    snprintf(id->name, sizeof(id->name), "%s", name);
    return OK;
}

/* The groups come from the socket, since a look-up could block, and a process id be reused. */
static bool is_member(int fd, const struct ucred *peer, gid_t group)
{
    if (group == NO_GROUP)
        return false;
    if (group == peer->gid)
        return true;
    socklen_t size_bytes = 0;
    getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, NULL, &size_bytes);
    gid_t *groups = size_bytes ? malloc(size_bytes) : NULL;
    bool found = false;
    if (groups && getsockopt(fd, SOL_SOCKET, SO_PEERGROUPS, groups, &size_bytes) == 0)
        for (size_t i = 0; i < size_bytes / sizeof(*groups); i++)
            found |= groups[i] == group;
    free(groups);
    return found;
}

enum status access_admit(const struct config *config, int fd, const struct ucred *peer,
                         const struct space_id *id, struct admission *admission, struct error *err)
{
    bool read_only = id->shared && !is_member(fd, peer, id->shared->writers);
    if (read_only && !is_member(fd, peer, id->shared->readers))
        return FAIL(err, E_PERMISSION, "the space '%s' is shared by groups that you are not in",
                    id->name);
    bool owns_daemon = peer->uid == 0 || peer->uid == geteuid();
    bool is_trusted = owns_daemon || is_member(fd, peer, config->options.kernel_group);
    /* A kernel can be called so that it writes out of bounds, which a reader must not. */
    *admission = (struct admission){.read_only = read_only,
                                    .may_use_kernels = is_trusted && !read_only,
                                    .may_stop = owns_daemon,
                                    .ticket = (uint32_t)fd % MAX_TICKETS};
    return OK;
}
