#include "store/disk/tuned_file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/directory.h"

#define FORMAT_LINE "gpuc-tuning 1"
#define RELEASE_LINE "release " GPUC_VERSION_TEXT
#define MODEL_PREFIX "model "

enum {
    LINE_BYTES = 256
};

struct paths {
    char folder[PATH_MAX], file[PATH_MAX], draft[PATH_MAX];
};

static enum status find_paths(const char *state_dir, const struct device *device,
                              struct paths *paths, struct error *err)
{
    char name[sizeof(device_info(device)->model)];
    memcpy(name, device_info(device)->model, sizeof(name));
    for (char *letter = name; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) ? *letter : '-';
    if (snprintf(paths->folder, PATH_MAX, "%s/tuning", state_dir) >= PATH_MAX ||
        snprintf(paths->file, PATH_MAX, "%s/%s", paths->folder, name) >= PATH_MAX ||
        snprintf(paths->draft, PATH_MAX, "%s/.draft-XXXXXX", paths->folder) >= PATH_MAX)
        return FAIL(err, E_INVALID, "the path of the state folder is too long");
    return OK;
}

struct tuning_reader {
    FILE *file;
    int line_number;
    char line[LINE_BYTES]; /* without its end */
};

static enum status read_line(struct tuning_reader *reader, struct error *err)
{
    reader->line_number++;
    char *end = fgets(reader->line, LINE_BYTES, reader->file) ? strchr(reader->line, '\n') : NULL;
    if (!end)
        return FAIL(err, E_IO, "%s", ferror(reader->file) ? strerror(errno) : "no whole line");
    *end = '\0';
    return OK;
}

static enum status expect_line(struct tuning_reader *reader, const char *expected,
                               struct error *err)
{
    TRY(read_line(reader, err));
    if (strcmp(reader->line, expected) != 0)
        return FAIL(err, E_INVALID, "expected '%s'", expected);
    return OK;
}

static bool has_more(FILE *file)
{
    return ungetc(getc(file), file) != EOF || ferror(file);
}

/* Another release has other kernels, with which nobody has timed or checked these values. */
static enum status read_lines(struct tuning_reader *reader, const struct device *device,
                              struct tuning_changes *changes, struct error *err)
{
    char model_line[LINE_BYTES];
    snprintf(model_line, sizeof(model_line), MODEL_PREFIX "%s", device_info(device)->model);
    TRY(expect_line(reader, FORMAT_LINE, err));
    TRY(expect_line(reader, RELEASE_LINE, err));
    TRY(expect_line(reader, model_line, err));
    while (has_more(reader->file)) {
        TRY(read_line(reader, err));
        TRY(tunables_parse(device_tunables(device), reader->line, strlen(reader->line), changes,
                           err));
    }
    return OK;
}

enum status tuned_file_read(const char *state_dir, const struct device *device,
                            struct tuning_changes *changes, struct error *err)
{
    struct paths paths;
    TRY(find_paths(state_dir, device, &paths, err));
    struct tuning_reader reader = {fopen(paths.file, "re")};
    if (!reader.file)
        return errno == ENOENT || errno == ENOTDIR
                   ? OK
                   : FAIL(err, E_IO, "%s: %s", paths.file, strerror(errno));
    struct tuning_changes found = {0};
    struct error cause = {0};
    enum status status = read_lines(&reader, device, &found, &cause);
    fclose(reader.file);
    if (status == OK)
        *changes = found;
    else
        error_set(err, status, "%s:%d: %s", paths.file, reader.line_number, error_message(&cause));
    error_clear(&cause);
    return status;
}

static bool write_lines(int fd, const struct device *device, const struct tuning_changes *changes)
{
    struct tunables tunables = device_tunables(device);
    bool written = dprintf(fd, FORMAT_LINE "\n" RELEASE_LINE "\n" MODEL_PREFIX "%s\n",
                           device_info(device)->model) > 0;
    for (int number = 0; written && number < tunables.count; number++)
        if (changes->is_set[number])
            written =
                dprintf(fd, "%s=%d\n", tunables.items[number].name, changes->values[number]) > 0;
    return written && fsync(fd) == 0;
}

static enum status replace_file(struct paths *paths, const struct device *device,
                                const struct tuning_changes *changes, struct error *err)
{
    TRY(directory_make(paths->folder, err));
    int fd = mkostemp(paths->draft, O_CLOEXEC);
    if (fd < 0)
        return FAIL(err, E_IO, "cannot write in %s: %s", paths->folder, strerror(errno));
    enum status status = OK;
    if (!write_lines(fd, device, changes) || rename(paths->draft, paths->file) != 0) {
        status = FAIL(err, E_IO, "cannot write %s: %s", paths->file, strerror(errno));
        unlink(paths->draft);
    }
    close(fd);
    return status;
}

enum status tuned_file_write(const char *state_dir, const struct device *device,
                             const struct tuning_changes *changes, struct error *err)
{
    struct paths paths;
    TRY(find_paths(state_dir, device, &paths, err));
    if (memchr(changes->is_set, true, sizeof(changes->is_set)))
        return replace_file(&paths, device, changes, err);
    if (unlink(paths.file) != 0 && errno != ENOENT)
        return FAIL(err, E_IO, "cannot remove %s: %s", paths.file, strerror(errno));
    return OK;
}
