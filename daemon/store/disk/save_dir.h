/* The folder of saved names: STATE/saved holds a file for each, under the name itself. A file is
 * written as a draft and renamed when it is whole, so a crash or a full disk leaves the older one.
 * Only one daemon at a time has the folder. Functions marked "waits" are for tasks. */
#pragma once

#include "store/disk/worker.h"
#include "store/names.h"

struct save_dir_options {
    const char *state_dir; /* NULL if nothing can be saved */
    /* Nobody asked for this folder: it is made by the first save, and while another daemon has it
     * this one runs without. */
    bool is_default;
    uint64_t limit_bytes;        /* 0 for none */
    void (*wake)(void *context); /* as in struct errands */
    void *wake_context;
};

/* Starts zeroed. */
struct save_dir {
    struct errands disk;
    bool has_disk;
    char *path;
    bool is_open, is_opening;
    struct waiters opened;
    int fd;               /* of the folder, and its lock */
    struct error refusal; /* why nothing can be saved, if so */
    uint64_t n_drafts;
    uint64_t used_bytes, limit_bytes; /* of saved copies and drafts */
};

/* A file that is being written. Starts zeroed. */
struct saved_draft {
    char name[32]; /* empty unless it is in the folder */
    int fd;
    uint64_t charged_bytes;
};

/* Blocks. Adds the saved names to `names`, with their arrays still in the files. */
enum status save_dir_open(struct save_dir *save_dir, const struct save_dir_options *options,
                          const struct device_set *devices, struct names *names, struct error *err);
void save_dir_close(struct save_dir *save_dir);

/* Opens the copy's file, unless it is open. */
enum status save_dir_open_copy(const struct save_dir *save_dir, struct saved_copy *copy,
                               struct error *err);
/* Records in `err` that `copy` cannot be loaded, and in the copy too if `cause` is in its bytes. */
enum status save_dir_report(const struct save_dir *save_dir, struct saved_copy *copy,
                            const struct error *cause, struct error *err);

/* Waits. The caller closes `draft->fd`. Fails if a file of `size_bytes` would pass the limit, even
 * without the copy that it is to replace, which may be NULL. */
enum status save_dir_begin_draft(struct save_dir *save_dir, struct saved_draft *draft,
                                 uint64_t size_bytes, const struct saved_copy *older,
                                 struct error *err);
/* Waits. Does nothing once the draft has been adopted. */
void save_dir_drop_draft(struct save_dir *save_dir, struct saved_draft *draft);
/* Waits. Makes `draft` a name's saved copy, which is claimed; or, if it is NULL, deletes that. */
enum status save_dir_replace(struct save_dir *save_dir, struct name *name,
                             struct saved_draft *draft, struct error *err);
/* Waits until what save_dir_replace has done is on the disk. */
enum status save_dir_sync(struct save_dir *save_dir, struct error *err);
