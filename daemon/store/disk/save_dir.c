/* Taking the folder of saved names, and finding what it holds. */
#include "store/disk/save_dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/directory.h"
#include "base/log.h"
#include "store/disk/save_dir_files.h"
#include "store/disk/saved_value.h"

enum {
    /* A daemon that is ending gives up its socket a moment before its folder. */
    LOCK_TRIES = 200,
    LOCK_PAUSE_US = 10 * 1000,
};

enum status save_dir_take_folder(const char *path, int *fd, struct error *err)
{
    TRY(directory_make(path, err));
    *fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*fd < 0)
        return FAIL(err, E_IO, "cannot open %s: %s", path, strerror(errno));
    int cause = EWOULDBLOCK;
    for (int tries = 0; cause == EWOULDBLOCK && tries < LOCK_TRIES; tries++) {
        if (flock(*fd, LOCK_EX | LOCK_NB) == 0)
            return OK;
        cause = errno;
        usleep(LOCK_PAUSE_US);
    }
    close(*fd);
    if (cause != EWOULDBLOCK)
        return FAIL(err, E_IO, "cannot lock %s: %s", path, strerror(cause));
    return FAIL(err, E_IO,
                "another daemon keeps its names in %s; give each a --state-dir of its own", path);
}

enum status save_dir_open_copy(const struct save_dir *save_dir, struct saved_copy *copy,
                               struct error *err)
{
    if (copy->fd < 0) /* without blocking, in case it is a pipe */
        copy->fd = openat(save_dir->fd, copy->name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return copy->fd >= 0 ? OK : FAIL(err, E_IO, "%s", strerror(errno));
}

enum status save_dir_report(const struct save_dir *save_dir, struct saved_copy *copy,
                            const struct error *cause, struct error *err)
{
    bool is_damaged = cause->status == E_VALUE;
    enum status status = is_damaged ? E_IO : cause->status;
    error_set(err, status, "cannot load '%s' from %s/%s: %s", copy->name, save_dir->path,
              copy->name, error_message(cause));
    if (is_damaged) {
        log_warning("%s", error_message(err));
        error_copy(&copy->damage, err);
    }
    return status;
}

static enum status read_value(struct saved_copy *copy, const struct device_set *devices,
                              struct saved_value *saved, struct error *err)
{
    struct saved_file file;
    struct saved_head head = {0};
    if (saved_file_init(&file, copy->fd, err) == OK &&
        saved_file_read_head(&file, &head, err) == OK &&
        saved_value_decode(saved, &head, devices, err) == OK && head.contents_bytes == 0)
        saved_file_read_end(&file, err);
    copy->head_checksum = head.checksum;
    free(head.description);
    saved_file_fini(&file);
    return err->status;
}

/* A file that cannot be read still holds its name, so that using the name says what is wrong. */
static struct value *restore_value(const struct save_dir *save_dir, struct saved_copy *copy,
                                   const struct device_set *devices)
{
    struct saved_value saved = {0};
    struct error cause = {0};
    struct value *value;
    if (save_dir_open_copy(save_dir, copy, &cause) == OK &&
        read_value(copy, devices, &saved, &cause) == OK) {
        value = value_ref(saved.value);
    } else {
        save_dir_report(save_dir, copy, &cause, &copy->damage);
        if (cause.status != E_VALUE)
            log_warning("%s", error_message(&copy->damage));
        value = cause.status == E_MEMORY ? NULL : value_new(VALUE_UNREADABLE, 0);
    }
    if (value && value->kind != VALUE_FUNCTION && value->kind != VALUE_KERNEL)
        value->unloaded = saved_copy_ref(copy);
    saved_copy_close(copy);
    saved_value_fini(&saved);
    error_clear(&cause);
    return value;
}

static enum status restore_name(struct save_dir *save_dir, const char *text,
                                const struct device_set *devices, struct names *names,
                                struct error *err)
{
    struct saved_copy *copy = saved_copy_new(text);
    struct value *value = copy ? restore_value(save_dir, copy, devices) : NULL;
    struct name *name = value ? names_claim(names, text, CLAIM_VALUE, NULL) : NULL;
    if (!name) {
        value_unref(value);
        saved_copy_unref(copy);
        return FAIL_MEMORY(err);
    }
    struct stat info;
    if (fstatat(save_dir->fd, text, &info, 0) == 0)
        copy->charged_bytes = save_dir_charge((uint64_t)info.st_size);
    save_dir->used_bytes += copy->charged_bytes;
    names_set(names, name, value);
    name->copy = copy;
    name->changed = false;
    names_release(names, name, CLAIM_VALUE);
    return OK;
}

static bool is_name(const char *text)
{
    struct error err = {0};
    bool valid = name_check(text, strlen(text), &err) == OK;
    error_clear(&err);
    return valid;
}

static enum status restore_names(struct save_dir *save_dir, const struct device_set *devices,
                                 struct names *names, struct error *err)
{
    DIR *folder = opendir(save_dir->path);
    if (!folder)
        return FAIL(err, E_IO, "cannot list %s: %s", save_dir->path, strerror(errno));
    for (const struct dirent *entry; err->status == OK && (entry = readdir(folder));) {
        if (strncmp(entry->d_name, DRAFT_PREFIX, strlen(DRAFT_PREFIX)) == 0)
            unlinkat(save_dir->fd, entry->d_name, 0);
        else if (is_name(entry->d_name))
            restore_name(save_dir, entry->d_name, devices, names, err);
    }
    closedir(folder);
    return err->status;
}

enum status save_dir_open(struct save_dir *save_dir, const struct save_dir_options *options,
                          const struct device_set *devices, struct names *names, struct error *err)
{
    errands_init(&save_dir->disk, MAX_DISK_THREADS, options->wake, options->wake_context);
    save_dir->has_disk = true;
    save_dir->limit_bytes = options->limit_bytes;
    if (!options->state_dir)
        return OK;
    char *path;
    if (asprintf(&path, "%s/saved", options->state_dir) < 0)
        return FAIL_MEMORY(err);
    save_dir->path = path;
    if (options->is_default && access(save_dir->path, F_OK) != 0)
        return OK;
    save_dir->is_open =
        save_dir_take_folder(save_dir->path, &save_dir->fd, &save_dir->refusal) == OK;
    if (save_dir->is_open)
        return restore_names(save_dir, devices, names, err);
    if (!options->is_default)
        return error_copy(err, &save_dir->refusal);
    log_warning("nothing can be saved: %s", error_message(&save_dir->refusal));
    return OK;
}

void save_dir_close(struct save_dir *save_dir)
{
    if (save_dir->has_disk)
        errands_fini(&save_dir->disk);
    if (save_dir->is_open)
        close(save_dir->fd);
    free(save_dir->path);
    error_clear(&save_dir->refusal);
    *save_dir = (struct save_dir){0};
}
