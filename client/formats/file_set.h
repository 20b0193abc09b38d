/* The files that some paths stand for. A folder stands for those below it, in the order of their
 * names, but for hidden and empty ones and markers such as _SUCCESS. */
#pragma once

#include "formats/dataset.h"
#include "formats/input.h"

struct set_file {
    const char *path;
    uint64_t bytes_before; /* in the files before it */
    struct input input;
};

/* A column that Hive's folders give, as year=2024/ does. */
struct partition_key {
    const char *name;
    gpuc_type type;
    const char **values; /* for each file; NULL for a null */
};

/* Starts zeroed. What it points to belongs to the dataset. */
struct file_set {
    struct set_file *items;
    size_t count;
    uint64_t size_bytes;
    size_t n_shared; /* how many bytes start every path that was given */
    struct partition_key *keys;
    size_t n_keys;
    size_t current;     /* the one that was opened last */
    const char *blamed; /* the path that a failure is about, or NULL if its message needs none */
};

gpuc_status file_set_init(struct file_set *files, const char *const *paths, size_t n_paths,
                          struct dataset *dataset, struct failure *err);
void file_set_fini(struct file_set *files);
/* Opens a file's input and blames it. Closes the last one, unless that could not be read again. */
gpuc_status file_set_open(struct file_set *files, size_t index, struct failure *err);
