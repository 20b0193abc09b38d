#include "device/opencl/disk_cache.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* In the name of every file of ours, also one that a crash left half written. */
#define SUFFIX ".program"

enum {
    STORES_PER_TRIM = 32
};

/* Followed by the signatures, the variants, then the binary. */
struct header {
    uint64_t checksum; /* of the key and all parts */
    uint64_t signatures_bytes, variants_bytes;
};

static uint64_t checksum(XXH128_hash_t key, const struct disk_cache_entry *entry)
{
    uint64_t sum = XXH3_64bits(&key, sizeof key);
    sum = XXH3_64bits_withSeed(entry->signatures.data, entry->signatures.length, sum);
    sum = XXH3_64bits_withSeed(entry->variants.data, entry->variants.length, sum);
    return XXH3_64bits_withSeed(entry->binary.data, entry->binary.length, sum);
}

static bool entry_path(char path[PATH_MAX], const char *folder, XXH128_hash_t key, const char *tail)
{
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 SUFFIX "%s", folder, key.high64,
                    key.low64, tail) < PATH_MAX;
}

bool disk_cache_prepare(const char *folder)
{
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/", folder) >= PATH_MAX)
        return false;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    return access(path, W_OK | X_OK) == 0;
}

/* Stops early at the end of the file. */
static void read_text(FILE *file, uint64_t size_bytes, struct text *out)
{
    char chunk[1 << 14];
    size_t length;
    while ((length = fread(chunk, 1, MIN(sizeof chunk, size_bytes), file)) > 0) {
        text_append(out, chunk, length);
        size_bytes -= length;
    }
}

bool disk_cache_load(const char *folder, XXH128_hash_t key, struct disk_cache_entry *entry)
{
    char path[PATH_MAX];
    FILE *file = entry_path(path, folder, key, "") ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    struct header header;
    bool is_whole = fread(&header, sizeof header, 1, file) == 1;
    if (is_whole) {
        read_text(file, header.signatures_bytes, &entry->signatures);
        read_text(file, header.variants_bytes, &entry->variants);
        read_text(file, DISK_CACHE_BYTES, &entry->binary);
        is_whole = header.checksum == checksum(key, entry);
    }
    if (is_whole)
        futimens(fileno(file), NULL);
    else
        disk_cache_entry_fini(entry);
    fclose(file);
    return is_whole;
}

static bool write_all(int fd, const void *data, size_t size_bytes)
{
    return size_bytes == 0 || write(fd, data, size_bytes) == (ssize_t)size_bytes;
}

void disk_cache_store(const char *folder, XXH128_hash_t key, const struct disk_cache_entry *entry)
{
    static _Atomic unsigned n_stores;
    char path[PATH_MAX], draft[PATH_MAX];
    if (!entry_path(path, folder, key, "") || !entry_path(draft, folder, key, ".XXXXXX"))
        return;
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return;
    struct header header = {checksum(key, entry), entry->signatures.length, entry->variants.length};
    bool written = write_all(fd, &header, sizeof header) &&
                   write_all(fd, entry->signatures.data, entry->signatures.length) &&
                   write_all(fd, entry->variants.data, entry->variants.length) &&
                   write_all(fd, entry->binary.data, entry->binary.length);
    if (close(fd) != 0 || !written || rename(draft, path) != 0)
        unlink(draft);
    if (n_stores++ % STORES_PER_TRIM == 0)
        disk_cache_trim(folder, DISK_CACHE_BYTES);
}

/* Each key has a byte of one empty file. */
bool disk_cache_try_lock(const char *folder, XXH128_hash_t key, int *fd)
{
    char path[PATH_MAX];
    *fd = snprintf(path, sizeof path, "%s/locks", folder) < PATH_MAX
              ? open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR)
              : -1;
    struct flock lock = {.l_type = F_WRLCK, .l_start = (off_t)(key.low64 >> 2), .l_len = 1};
    if (*fd < 0 || fcntl(*fd, F_OFD_SETLK, &lock) == 0 || errno != EAGAIN)
        return true;
    close(*fd);
    *fd = -1;
    return false;
}

struct listed_file {
    time_t used_at;
    uint64_t size_bytes;
    char name[64];
};

static int newest_first(const void *a, const void *b)
{
    const struct listed_file *left = a, *right = b;
    return (left->used_at < right->used_at) - (left->used_at > right->used_at);
}

/* Appends a listed_file for each. */
static void list_files(DIR *folder, struct text *listing)
{
    for (const struct dirent *item; (item = readdir(folder));) {
        struct listed_file file;
        struct stat facts;
        size_t length = strlen(item->d_name);
        if (!strstr(item->d_name, SUFFIX) || length >= sizeof file.name ||
            fstatat(dirfd(folder), item->d_name, &facts, 0) != 0)
            continue;
        file = (struct listed_file){facts.st_mtime, (uint64_t)facts.st_size};
        memcpy(file.name, item->d_name, length + 1);
        text_append(listing, &file, sizeof file);
    }
}

void disk_cache_trim(const char *folder, uint64_t limit_bytes)
{
    DIR *handle = opendir(folder);
    if (!handle)
        return;
    struct text listing = {0};
    list_files(handle, &listing);
    struct listed_file *files = (struct listed_file *)listing.data;
    size_t count = listing.length / sizeof *files;
    if (count > 0)
        qsort(files, count, sizeof *files, newest_first);
    uint64_t total_bytes = 0;
    for (size_t index = 0; index < count; index++) {
        total_bytes += files[index].size_bytes;
        if (total_bytes > limit_bytes)
            unlinkat(dirfd(handle), files[index].name, 0);
    }
    text_fini(&listing);
    closedir(handle);
}

void disk_cache_entry_fini(struct disk_cache_entry *entry)
{
    text_fini(&entry->binary);
    text_fini(&entry->signatures);
    text_fini(&entry->variants);
    *entry = (struct disk_cache_entry){0};
}
