/* Changes to the folder of saved names. Each is prepared on the loop thread and made on another. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "store/disk/save_dir.h"
#include "store/disk/save_dir_files.h"

#define DAMAGED_FOLDER "../damaged"

struct change {
    const char *path;
    int folder_fd;
    struct saved_draft *draft;
    const char *name;
    bool keeps_old;
};

static enum status fail_change(const struct change *change, struct error *err)
{
    return FAIL(err, E_IO, "cannot change %s: %s", change->path, strerror(errno));
}

static enum status take_folder(void *context, struct error *err)
{
    struct change *change = context;
    return save_dir_take_folder(change->path, &change->folder_fd, err);
}

static enum status ensure_folder(struct save_dir *save_dir, struct error *err)
{
    if (!save_dir->path)
        return FAIL(err, E_UNSUPPORTED, "the daemon has no state folder; give it --state-dir");
    TRY(error_copy(err, &save_dir->refusal));
    while (save_dir->is_opening)
        task_wait(&save_dir->opened);
    if (save_dir->is_open)
        return OK;
    struct change change = {save_dir->path};
    save_dir->is_opening = true;
    enum status status = disk_run(&save_dir->disk, take_folder, &change, err);
    save_dir->is_opening = false;
    save_dir->is_open = status == OK;
    save_dir->fd = change.folder_fd;
    task_wake(&save_dir->opened);
    return status;
}

static enum status create_draft(void *context, struct error *err)
{
    struct change *change = context;
    change->draft->fd = openat(change->folder_fd, change->draft->name,
                               O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, S_IRUSR | S_IWUSR);
    return change->draft->fd >= 0 ? OK : fail_change(change, err);
}

static enum status charge_draft(struct save_dir *save_dir, struct saved_draft *draft,
                                uint64_t size_bytes, const struct saved_copy *older,
                                struct error *err)
{
    uint64_t charge = save_dir_charge(size_bytes);
    uint64_t others = save_dir->used_bytes - (older ? older->charged_bytes : 0);
    if (save_dir->limit_bytes && others + charge > save_dir->limit_bytes)
        return FAIL(err, E_LIMIT, "it needs %s, and other files take %s of the save-limit of %s",
                    size_text(charge).text, size_text(others).text,
                    size_text(save_dir->limit_bytes).text);
    draft->charged_bytes = charge;
    save_dir->used_bytes += charge;
    return OK;
}

enum status save_dir_begin_draft(struct save_dir *save_dir, struct saved_draft *draft,
                                 uint64_t size_bytes, const struct saved_copy *older,
                                 struct error *err)
{
    TRY(charge_draft(save_dir, draft, size_bytes, older, err));
    TRY(ensure_folder(save_dir, err));
    snprintf(draft->name, sizeof(draft->name), DRAFT_PREFIX "%" PRIu64, save_dir->n_drafts++);
    return disk_run(&save_dir->disk, create_draft,
                    &(struct change){save_dir->path, save_dir->fd, draft}, err);
}

/* Failing is harmless, since the next start removes every draft. */
static enum status delete_draft(void *context, struct error *err)
{
    (void)err;
    struct change *change = context;
    unlinkat(change->folder_fd, change->draft->name, 0);
    return OK;
}

void save_dir_drop_draft(struct save_dir *save_dir, struct saved_draft *draft)
{
    if (*draft->name)
        disk_run(&save_dir->disk, delete_draft,
                 &(struct change){save_dir->path, save_dir->fd, draft}, &(struct error){0});
    save_dir->used_bytes -= draft->charged_bytes;
    *draft = (struct saved_draft){0};
}

static enum status set_aside(const struct change *change, struct error *err)
{
    char kept[sizeof(DAMAGED_FOLDER) + NAME_MAX + 1];
    mkdirat(change->folder_fd, DAMAGED_FOLDER, S_IRWXU);
    unsigned number = 0;
    do
        snprintf(kept, sizeof(kept), DAMAGED_FOLDER "/%.200s.%u", change->name, ++number);
    while (faccessat(change->folder_fd, kept, F_OK, AT_SYMLINK_NOFOLLOW) == 0);
    if (renameat(change->folder_fd, change->name, change->folder_fd, kept) != 0)
        return errno == ENOENT ? OK : fail_change(change, err);
    log_info("the unreadable file of '%s' is kept as %s/%s", change->name, change->path, kept);
    return OK;
}

static enum status replace_file(void *context, struct error *err)
{
    struct change *change = context;
    int fd = change->folder_fd;
    if (change->keeps_old)
        TRY(set_aside(change, err));
    bool done = change->draft ? renameat(fd, change->draft->name, fd, change->name) == 0
                              : unlinkat(fd, change->name, 0) == 0 || errno == ENOENT;
    return done ? OK : fail_change(change, err);
}

/* A request that took the name's value earlier may have yet to load it. */
static void keep_readable(const struct save_dir *save_dir, struct saved_copy *copy)
{
    struct error missing = {0};
    if (copy->refs > 1)
        save_dir_open_copy(save_dir, copy, &missing);
    copy->has_left = true;
    error_clear(&missing);
}

enum status save_dir_replace(struct save_dir *save_dir, struct name *name,
                             struct saved_draft *draft, struct error *err)
{
    struct saved_copy *fresh = draft ? saved_copy_new(name->text) : NULL;
    if (draft && !fresh)
        return FAIL_MEMORY(err);
    if (name->copy)
        keep_readable(save_dir, name->copy);
    struct change change = {save_dir->path, save_dir->fd, draft, name->text,
                            name->copy && name->copy->damage.status != OK};
    enum status status = disk_run(&save_dir->disk, replace_file, &change, err);
    if (status == OK && name->copy)
        save_dir->used_bytes -= name->copy->charged_bytes;
    saved_copy_unref(status == OK ? name->copy : fresh);
    TRY(status);
    name->copy = fresh;
    if (draft) {
        fresh->charged_bytes = draft->charged_bytes;
        *draft = (struct saved_draft){0};
    }
    return OK;
}

static enum status sync_folder(void *context, struct error *err)
{
    struct change *change = context;
    return fsync(change->folder_fd) == 0 ? OK : fail_change(change, err);
}

enum status save_dir_sync(struct save_dir *save_dir, struct error *err)
{
    return disk_run(&save_dir->disk, sync_folder, &(struct change){save_dir->path, save_dir->fd},
                    err);
}
