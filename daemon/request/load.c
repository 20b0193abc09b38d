/* Loading a saved array or table at its first use. It is read into buffers of its own and checked
 * as an upload is, and takes the place of the description only then. So a load that fails, or
 * whose client leaves, changes nothing, and the next use tries again. */
#include <stdlib.h>

#include "request/pipeline.h"
#include "request/request_job.h"
#include "request/saving.h"
#include "store/disk/saved_value.h"

struct loader {
    struct request *request;
    struct engine *engine;
    struct error error; /* of the file */
    struct saved_file file;
    struct saved_head head;
    struct saved_value saved;
    void *bytes; /* to read next */
    size_t size_bytes;
};

static enum status read_head(void *context, struct error *err)
{
    struct loader *loader = context;
    return saved_file_read_head(&loader->file, &loader->head, err);
}

static enum status read_pending(void *context, struct error *err)
{
    struct loader *loader = context;
    return saved_file_read(&loader->file, loader->bytes, loader->size_bytes, err);
}

static enum status read_end(void *context, struct error *err)
{
    return saved_file_read_end(&((struct loader *)context)->file, err);
}

static enum status on_disk(struct loader *loader, disk_work_fn *work)
{
    return disk_run(&loader->engine->save_dir.disk, work, loader, &loader->error);
}

static enum status read_piece(struct loader *loader, struct buffer *buffer, uint64_t offset_bytes,
                              size_t size_bytes)
{
    struct request *request = loader->request;
    struct job_staging *staging = staging_new(size_bytes);
    if (!staging)
        return FAIL_MEMORY(request_error(request));
    loader->bytes = staging->bytes;
    loader->size_bytes = size_bytes;
    struct job *job = NULL;
    if (on_disk(loader, read_pending) == OK && (job = request_fill_job(request, buffer->device))) {
        job_write(job, buffer, offset_bytes, staging->bytes, size_bytes, NULL);
        staging_attach(staging, request, buffer->device);
    }
    staging_release(staging);
    TRY(loader->error.status);
    return request_wait(request, 1); /* the device takes this piece while the next is read */
}

static enum status read_buffer(struct loader *loader, struct buffer *buffer)
{
    uint64_t offset = 0, end = buffer->capacity_bytes;
    do {
        TRY(read_piece(loader, buffer, offset, MIN(end - offset, SAVED_PIECE_BYTES)));
        offset += SAVED_PIECE_BYTES;
    } while (offset < end);
    return OK;
}

static enum status read_value(struct loader *loader, const struct saved_copy *copy)
{
    TRY(saved_file_init(&loader->file, copy->fd, &loader->error));
    TRY(on_disk(loader, read_head));
    if (loader->head.checksum != copy->head_checksum)
        return FAIL(&loader->error, E_IO, "it was replaced while the daemon ran");
    TRY(saved_value_decode(&loader->saved, &loader->head, loader->engine->devices, &loader->error));
    for (int i = 0; i < value_array_count(loader->saved.value); i++) {
        const struct array *array = value_array_at(loader->saved.value, i);
        for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
            TRY(read_buffer(loader, array->planes[plane].buffer));
        if (array->valid.buffer)
            TRY(read_buffer(loader, array->valid.buffer));
        for (int part = 0; array->dictionary && part <= DICTIONARY_BYTES; part++)
            TRY(read_buffer(loader, array->dictionary->parts[part].buffer));
    }
    return on_disk(loader, read_end);
}

static enum status sanitize(struct loader *loader, struct value **clean)
{
    struct error fault = {0};
    enum status status = request_sanitize(loader->request, loader->saved.value, clean, &fault);
    if (fault.status != OK)
        error_set(&loader->error, E_VALUE, "it is damaged: a dictionary is wrong");
    error_clear(&fault);
    return status;
}

static enum status fill(struct loader *loader, struct value *value)
{
    struct value *clean;
    TRY(save_dir_open_copy(&loader->engine->save_dir, value->unloaded, &loader->error));
    TRY(read_value(loader, value->unloaded));
    TRY(sanitize(loader, &clean));
    TRY(request_wait(loader->request, 0));
    for (int i = 0; i < value_array_count(value); i++) {
        array_fini(value_array_at(value, i));
        *value_array_at(value, i) = array_share(value_array_at(clean, i));
    }
    return OK;
}

static enum status load(struct request *request, struct value *value)
{
    struct loader loader = {request, request->session->engine};
    struct saved_copy *copy = value->unloaded;
    copy->is_loading = true;
    enum status status = fill(&loader, value);
    copy->is_loading = false;
    task_wake(&loader.engine->names.released);
    if (loader.error.status != OK && request_error(request)->status == OK)
        save_dir_report(&loader.engine->save_dir, copy, &loader.error, request_error(request));
    if (!copy->has_left)
        saved_copy_close(copy);
    if (status == OK) {
        value->unloaded = NULL;
        saved_copy_unref(copy);
    }
    error_clear(&loader.error);
    saved_value_fini(&loader.saved);
    free(loader.head.description);
    saved_file_fini(&loader.file);
    return request_error(request)->status;
}

enum status request_load(struct request *request, struct value *value)
{
    while (value->unloaded && value->unloaded->is_loading)
        TRY(request_sleep(request, &request->session->engine->names.released));
    if (!value->unloaded)
        return OK;
    TRY(error_copy(request_error(request), &value->unloaded->damage));
    return load(request, value);
}
