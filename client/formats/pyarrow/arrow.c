/* Parquet and Arrow IPC, which pyarrow reads and writes in another process. The value passes
 * between the two in shared memory. */
#include <sys/mman.h>
#include <unistd.h>

#include "formats/codec.h"
#include "formats/csv/scan.h"
#include "formats/pyarrow/bridge.h"
#include "formats/pyarrow/flat.h"

enum {
    MAX_SETTINGS_BYTES = 64
};

static void pass_note(const void *reading, const char *line)
{
    reading_note(reading, "%s", line);
}

/* As gpuc/files.py describes them. */
static gpuc_status list_arguments(const struct reading *reading, const char *format,
                                  const char ***arguments, struct failure *err)
{
    const struct format_options *options = reading->options;
    if (options->types)
        return FAIL_USAGE(err, "--types is for CSV; use cast once it is loaded, and "
                               "--decimals-as-f64 for decimals");
    struct csv_list names, columns;
    TRY(csv_list_parse(options->names, reading->dataset, &names, err));
    TRY(csv_list_parse(options->columns, reading->dataset, &columns, err));
    char *settings = dataset_alloc(reading->dataset, MAX_SETTINGS_BYTES, 1);
    const char *first[] = {"read", format, settings};
    const char **next = dataset_alloc(
        reading->dataset, ARRAY_LEN(first) + names.count + columns.count + 1, sizeof(char *));
    if (!settings || !next)
        return FAIL_MEMORY(err);
    int size =
        sprintf(settings, "%s%s%s", options->decimals_as_f64 ? "f64" : "refuse",
                options->round_times ? ",round" : "", options->ignore_metadata ? ",stored" : "");
    if (names.count)
        sprintf(settings + size, ",names=%zu", names.count);
    *arguments = next;
    for (size_t i = 0; i < ARRAY_LEN(first); i++)
        *next++ = first[i];
    for (size_t i = 0; i < names.count; i++)
        *next++ = names.items[i];
    for (size_t i = 0; i < columns.count; i++)
        *next++ = columns.items[i];
    return GPUC_OK;
}

static gpuc_status read_into(const struct reading *reading, const char *format, struct input *flat,
                             struct failure *err)
{
    const char **arguments;
    TRY(list_arguments(reading, format, &arguments, err));
    TRY(bridge_run(
        &(struct bridge_call){arguments, reading->input.fd, flat->fd, pass_note, reading}, err));
    flat->size_bytes = (size_t)lseek(flat->fd, 0, SEEK_END);
    TRY(input_map(flat, &reading->dataset->mapping, err));
    reading->dataset->mapping_bytes = flat->size_bytes;
    return flat_read(reading->dataset, err);
}

static gpuc_status read_as(const struct reading *reading, const char *format, struct failure *err)
{
    struct input flat = {memfd_create("value", MFD_CLOEXEC)};
    if (flat.fd < 0)
        return FAIL_ERRNO(err);
    gpuc_status status = read_into(reading, format, &flat, err);
    close(flat.fd);
    return status;
}

static gpuc_status write_from(const struct writing *writing, const char *format, FILE *flat,
                              struct failure *err)
{
    flat_write(flat, writing->value);
    if (fflush(flat) != 0 || ferror(flat) || fflush(writing->file) != 0)
        return FAIL_ERRNO(err);
    const char *arguments[] = {"write", format, NULL};
    return bridge_run(&(struct bridge_call){arguments, fileno(flat), fileno(writing->file)}, err);
}

static gpuc_status write_as(const struct writing *writing, const char *format, struct failure *err)
{
    int fd = memfd_create("value", MFD_CLOEXEC);
    FILE *flat = fd < 0 ? NULL : fdopen(fd, "w");
    gpuc_status status = flat ? write_from(writing, format, flat, err) : FAIL_ERRNO(err);
    if (flat)
        fclose(flat);
    else if (fd >= 0)
        close(fd);
    return status;
}

gpuc_status arrow_read(const struct reading *reading, struct failure *err)
{
    return read_as(reading, "arrow", err);
}

gpuc_status parquet_read(const struct reading *reading, struct failure *err)
{
    return read_as(reading, "parquet", err);
}

gpuc_status arrow_write_file(const struct writing *writing, struct failure *err)
{
    return write_as(writing, "arrow", err);
}

gpuc_status arrow_write_stream(const struct writing *writing, struct failure *err)
{
    return write_as(writing, "arrows", err);
}

gpuc_status parquet_write(const struct writing *writing, struct failure *err)
{
    return write_as(writing, "parquet", err);
}
