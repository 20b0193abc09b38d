#include "formats/file_set.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct file_search {
    struct file_set *files;
    struct dataset *dataset;
    struct byte_buffer found; /* struct set_file */
};

static gpuc_status add_file(struct file_search *search, const char *path, struct failure *err)
{
    struct set_file file = {path, .input.fd = -1};
    return buffer_append(&search->found, &file, sizeof(file)) ? GPUC_OK : FAIL_MEMORY(err);
}

/* Hadoop's rule, and the marker that it leaves on S3. */
static bool is_hidden(const char *name)
{
    return name[0] == '.' || (name[0] == '_' && !strchr(name, '=')) || strstr(name, "_$folder$");
}

static gpuc_status add_folder(struct file_search *search, const char *folder, struct failure *err);

static gpuc_status add_entry(struct file_search *search, const char *folder, const char *name,
                             struct failure *err)
{
    search->files->blamed = folder;
    if (strcmp(name, "_delta_log") == 0)
        return FAIL(err, GPUC_E_UNSUPPORTED,
                    "it is a Delta Lake table, whose files may hold rows that its log has removed; "
                    "export it, or name the files");
    if (is_hidden(name))
        return GPUC_OK;
    char *path = dataset_alloc(search->dataset, strlen(folder) + strlen(name) + 2, 1);
    if (!path)
        return FAIL_MEMORY(err);
    sprintf(path, "%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
    search->files->blamed = path;
    struct stat info;
    if (stat(path, &info) != 0)
        return FAIL_ERRNO(err);
    if (S_ISDIR(info.st_mode))
        return add_folder(search, path, err);
    return S_ISREG(info.st_mode) && info.st_size > 0 ? add_file(search, path, err) : GPUC_OK;
}

static gpuc_status add_folder(struct file_search *search, const char *folder, struct failure *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return FAIL_ERRNO(err);
    gpuc_status status = GPUC_OK;
    for (int i = 0; i < count; i++) {
        if (status == GPUC_OK)
            status = add_entry(search, folder, entries[i]->d_name, err);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

static gpuc_status add_path(struct file_search *search, const char *path, struct failure *err)
{
    search->files->blamed = path;
    struct stat info;
    if (strcmp(path, "-") == 0 || stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return add_file(search, path, err);
    size_t size_before = search->found.size;
    TRY(add_folder(search, path, err));
    search->files->blamed = path;
    if (search->found.size == size_before)
        return FAIL(err, GPUC_E_INVALID, "the folder holds no files but hidden and empty ones");
    return GPUC_OK;
}

/* The length of the start that all the paths have, up to the end of a folder's name. */
static size_t count_shared(const char *const *paths, size_t n_paths)
{
    size_t size = strlen(paths[0]);
    for (size_t i = 1; i < n_paths; i++)
        while (size > 0 && (paths[0][size - 1] != '/' || strncmp(paths[0], paths[i], size) != 0))
            size--;
    return size;
}

gpuc_status file_set_init(struct file_set *files, const char *const *paths, size_t n_paths,
                          struct dataset *dataset, struct failure *err)
{
    struct file_search search = {files, dataset};
    gpuc_status status = GPUC_OK;
    for (size_t i = 0; i < n_paths && status == GPUC_OK; i++)
        status = add_path(&search, paths[i], err);
    files->items = dataset_adopt(dataset, search.found.data);
    TRY(status);
    if (!files->items)
        return FAIL_MEMORY(err);
    files->count = search.found.size / sizeof(*files->items);
    files->n_shared = count_shared(paths, n_paths);
    return GPUC_OK;
}

void file_set_fini(struct file_set *files)
{
    for (size_t i = 0; i < files->count; i++)
        input_close(&files->items[i].input);
}

gpuc_status file_set_open(struct file_set *files, size_t index, struct failure *err)
{
    struct set_file *last = &files->items[files->current], *file = &files->items[index];
    if (last != file && last->input.opens_again)
        input_close(&last->input);
    files->current = index;
    files->blamed = file->path;
    return file->input.fd >= 0 ? GPUC_OK : input_open(&file->input, file->path, err);
}
