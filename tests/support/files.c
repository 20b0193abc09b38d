/* Strings and files that last as long as a test. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support.h"

/* Each test is a process of its own, so keeping memory reachable until it exits is enough. */
static struct kept {
    struct kept *next;
    void *memory;
} *volatile all_kept;

void *test_keep(void *memory)
{
    struct kept *kept = malloc(sizeof(*kept));
    ck_assert(memory && kept);
    *kept = (struct kept){all_kept, memory};
    all_kept = kept;
    return memory;
}

char *test_format(const char *format, ...)
{
    char *text;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    ck_assert_int_ge(length, 0);
    return test_keep(text);
}

void test_sleep_ms(int duration_ms)
{
    usleep((useconds_t)duration_ms * 1000);
}

const char *temp_path(const char *name)
{
    const char *folder = test_format("%s/%d", getenv("GPUC_TEST_ROOT"), getpid());
    ck_assert_msg(mkdir(folder, 0700) == 0 || errno == EEXIST, "cannot make %s", folder);
    return test_format("%s/%s", folder, name);
}

const char *temp_file(const char *name, const void *data, size_t size_bytes)
{
    const char *path = temp_path(name);
    FILE *file = fopen(path, "wbe");
    ck_assert_msg(file, "cannot write %s", path);
    ck_assert_uint_eq(fwrite(data, 1, size_bytes, file), size_bytes);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

char *file_read(const char *path, size_t *size_bytes)
{
    FILE *file = fopen(path, "rbe");
    ck_assert_msg(file, "cannot read %s", path);
    char *data = NULL, block[1 << 16];
    size_t size = 0;
    FILE *copy = open_memstream(&data, &size);
    ck_assert_ptr_nonnull(copy);
    for (size_t length; (length = fread(block, 1, sizeof(block), file)) > 0;)
        fwrite(block, 1, length, copy);
    fclose(file);
    ck_assert_int_eq(fclose(copy), 0);
    if (size_bytes)
        *size_bytes = size;
    return test_keep(data);
}

const char *source_path(const char *relative)
{
    return test_format("%s/%s", SOURCE_ROOT, relative);
}

const char *data_path(const char *relative)
{
    static bool is_skipped; /* count.py counts the lines, so a test prints only one */
    const char *folder = getenv("GPUC_TEST_DATA");
    const char *path =
        test_format("%s/%s", folder ? folder : SOURCE_ROOT "/../shared/data", relative);
    if (access(path, R_OK) == 0)
        return path;
    if (!is_skipped)
        fprintf(stderr, "SKIP %s: no public data at %s\n", tcase_name(), path);
    is_skipped = true;
    return NULL;
}
