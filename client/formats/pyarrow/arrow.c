/* Parquet and Arrow IPC, which pyarrow reads and writes in another process. That process uploads a
 * table that has a destination. Any other value passes between the two in shared memory. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/pyarrow/bridge.h"
#include "formats/pyarrow/flat.h"
#include "formats/pyarrow/request.h"

struct helper_reports {
    const struct reading *reading;
    gpuc_status status; /* of the daemon's failure */
    bool is_interrupted;
};

static void pass_note(void *context, const char *line)
{
    reading_note(((struct helper_reports *)context)->reading, "%s", line);
}

static gpuc_status status_named(const char *name)
{
    gpuc_status status = GPUC_E_DEADLINE;
    while (status > GPUC_E_INVALID && strcmp(gpuc_status_name(status), name) != 0)
        status--;
    return status;
}

/* A line is the number of the files' bytes that are on the device, or the status of a failure. */
static bool hear_report(void *context, const char *line)
{
    struct helper_reports *reports = context;
    char name[32], *end;
    uint64_t done_bytes = strtoull(line, &end, 10);
    if (end == line && sscanf(line, "failed %31s", name) == 1)
        reports->status = status_named(name);
    else if (reading_progress(reports->reading, done_bytes, &(struct failure){0}) != GPUC_OK)
        reports->is_interrupted = true;
    return !reports->is_interrupted;
}

/* The helper's message names the file if there are several. */
static gpuc_status run_reader(const struct reading *reading, const char *format, int flat_fd,
                              struct failure *err)
{
    cJSON *request = NULL;
    struct helper_reports reports = {reading};
    gpuc_status status = helper_request_read(reading, format, &request, err);
    if (status == GPUC_OK)
        status = bridge_run(&(struct bridge_call){request, reading->input.fd, flat_fd, pass_note,
                                                  flat_fd < 0 ? hear_report : NULL, &reports},
                            err);
    cJSON_Delete(request);
    if (reports.status || reading->files->count > 1 || status == GPUC_E_NO_DAEMON)
        reading->files->blamed = NULL;
    if (status != GPUC_OK && reports.is_interrupted)
        return FAIL(err, GPUC_E_CANCELLED, "interrupted");
    return status != GPUC_OK && reports.status ? reports.status : status;
}

static gpuc_status read_into(const struct reading *reading, const char *format, struct input *flat,
                             struct failure *err)
{
    TRY(run_reader(reading, format, flat->fd, err));
    flat->size_bytes = (size_t)lseek(flat->fd, 0, SEEK_END);
    TRY(input_map(flat, &reading->dataset->mapping, err));
    reading->dataset->mapping_bytes = flat->size_bytes;
    return flat_read(reading->dataset, err);
}

static gpuc_status read_as(const struct reading *reading, const char *format, struct failure *err)
{
    if (reading->options->types)
        return FAIL_USAGE(err, "--types is for CSV; use cast once it is loaded, and "
                               "--decimals-as-f64 for decimals");
    reading->dataset->is_delivered = reading->options->destination != NULL;
    if (reading->dataset->is_delivered)
        return run_reader(reading, format, -1, err);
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
    cJSON *request = NULL;
    gpuc_status status = helper_request_write(format, &request, err);
    if (status == GPUC_OK)
        status =
            bridge_run(&(struct bridge_call){request, fileno(flat), fileno(writing->file)}, err);
    cJSON_Delete(request);
    return status;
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
