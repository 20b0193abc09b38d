/* Saving and removing names. A save writes temporary files with no claim, and claims the saved
 * copies only to rename the files. Saves are ordered by when they took their values, so a slow save
 * does not replace what a later save or removal has already done. */
#include <string.h>
#include <unistd.h>

#include "request/claims.h"
#include "request/pipeline.h"
#include "request/request_job.h"
#include "request/saving.h"
#include "store/disk/saved_value.h"

/* The saving of one name. */
struct save {
    const char *name;
    struct value *value;
    struct saved_draft draft;
    UT_hash_handle hh;
};

struct writer {
    struct request *request;
    struct error error; /* of the file */
    struct saved_file file;
    struct text description;
    const void *bytes; /* to write next */
    size_t size_bytes;
};

static struct engine *engine_of(const struct request *request)
{
    return request->session->engine;
}

static enum status write_head(void *context, struct error *err)
{
    struct writer *writer = context;
    return saved_file_write_head(&writer->file, &writer->description, err);
}

static enum status write_pending(void *context, struct error *err)
{
    struct writer *writer = context;
    return saved_file_write(&writer->file, writer->bytes, writer->size_bytes, err);
}

static enum status write_end(void *context, struct error *err)
{
    return saved_file_write_end(&((struct writer *)context)->file, err);
}

static enum status on_disk(struct writer *writer, disk_work_fn *work)
{
    return disk_run(&engine_of(writer->request)->save_dir.disk, work, writer, &writer->error);
}

static enum status write_bytes(struct writer *writer, const void *bytes, size_t size_bytes)
{
    writer->bytes = bytes;
    writer->size_bytes = size_bytes;
    return size_bytes ? on_disk(writer, write_pending) : OK;
}

static enum status write_piece(struct writer *writer, struct buffer *buffer, uint64_t offset_bytes,
                               size_t size_bytes)
{
    struct request *request = writer->request;
    struct job *job = request_fill_job(request, buffer->device);
    struct job_staging *staging = job ? staging_new(size_bytes) : NULL;
    if (!staging)
        return FAIL_MEMORY(request_error(request));
    job_read(job, buffer, offset_bytes, staging->bytes, size_bytes, NULL);
    staging_attach(staging, request, buffer->device);
    enum status status = request_wait(request, 0);
    if (status == OK)
        status = write_bytes(writer, staging->bytes, size_bytes);
    staging_release(staging);
    return status;
}

static enum status write_view(struct writer *writer, const struct view *view, int64_t count,
                              size_t element_bytes)
{
    uint64_t offset = (uint64_t)view->layout.offset * element_bytes;
    uint64_t end = offset + (uint64_t)count * element_bytes;
    for (; offset < end; offset += SAVED_PIECE_BYTES)
        TRY(write_piece(writer, view->buffer, offset, MIN(end - offset, SAVED_PIECE_BYTES)));
    return OK;
}

static enum status write_array(struct writer *writer, const struct array *array)
{
    int64_t count = shape_count(&array->shape);
    for (int plane = 0; plane < dtype_plane_count(array->dtype); plane++)
        TRY(write_view(writer, &array->planes[plane], count,
                       type_size(dtype_plane_type(array->dtype, plane))));
    if (array->valid.buffer)
        TRY(write_view(writer, &array->valid, count, 1));
    if (array->dtype.id != TYPE_STR)
        return OK;
    const struct dictionary *texts = array->dictionary;
    size_t n_offsets = (size_t)texts->facts.count + 1, n_bytes = texts->facts.size_bytes;
    if (dictionary_is_on_host(texts)) {
        TRY(write_bytes(writer, texts->offsets, n_offsets * sizeof(uint64_t)));
        return write_bytes(writer, texts->bytes, n_bytes);
    }
    TRY(write_view(writer, &texts->parts[DICTIONARY_OFFSETS], (int64_t)n_offsets,
                   sizeof(uint64_t)));
    return write_view(writer, &texts->parts[DICTIONARY_BYTES], (int64_t)n_bytes, 1);
}

static enum status write_value(struct writer *writer, struct value *value)
{
    TRY(on_disk(writer, write_head));
    for (int i = 0; i < value_array_count(value); i++)
        TRY(write_array(writer, value_array_at(value, i)));
    return on_disk(writer, write_end);
}

static enum status begin_draft(struct writer *writer, struct save *save, struct value **flat)
{
    struct engine *engine = engine_of(writer->request);
    *flat = save->value;
    if (save->value->kind == VALUE_TABLE)
        TRY(value_check_table(save->value, &writer->error)); /* as loading will */
    if (value_array_count(save->value) > 0)
        TRY(request_flatten(writer->request, save->value, (struct flat_form){0, MAX_ELEMENTS},
                            flat));
    saved_value_encode(*flat, &writer->description);
    if (writer->description.failed)
        return FAIL_MEMORY(&writer->error);
    const struct name *name = names_find(&engine->names, save->name);
    uint64_t size_bytes =
        saved_file_size_bytes(writer->description.length, saved_value_contents_bytes(*flat));
    return save_dir_begin_draft(&engine->save_dir, &save->draft, size_bytes,
                                name ? name->copy : NULL, &writer->error);
}

static enum status write_draft(struct request *request, struct save *save)
{
    struct writer writer = {request};
    struct value *flat;
    if (begin_draft(&writer, save, &flat) == OK) {
        if (saved_file_init(&writer.file, save->draft.fd, &writer.error) == OK)
            write_value(&writer, flat);
        saved_file_fini(&writer.file);
        close(save->draft.fd);
    }
    if (writer.error.status != OK)
        error_set(request_error(request), writer.error.status, "cannot save '%s': %s", save->name,
                  error_message(&writer.error));
    error_clear(&writer.error);
    text_fini(&writer.description);
    return request_error(request)->status;
}

/* A value that is still in its name's file needs no draft. */
static enum status prepare(struct request *request, struct save *save)
{
    const struct saved_copy *source = save->value->unloaded;
    if (source && !source->has_left)
        return error_copy(request_error(request), &source->damage);
    TRY(request_load(request, save->value));
    return write_draft(request, save);
}

static enum status adopt(struct request *request, struct save *save, uint64_t taken_at)
{
    struct engine *engine = engine_of(request);
    struct name *name = names_find(&engine->names, save->name);
    if (!*save->draft.name || name->copy_time > taken_at)
        return OK;
    TRY(save_dir_replace(&engine->save_dir, name, &save->draft, request_error(request)));
    name->copy_time = taken_at;
    name->changed = name->value != save->value;
    return OK;
}

static enum status save_all(struct request *request, const char *const *names, struct save *saves,
                            int count)
{
    struct engine *engine = engine_of(request);
    TRY(request_check_writable(request));
    TRY(request_await_names(request, names, count, false));
    uint64_t taken_at = ++engine->names.clock;
    for (int i = 0; i < count; i++)
        TRY(request_peek_name(request, names[i], &saves[i].value));
    for (int i = 0; i < count; i++)
        TRY(prepare(request, &saves[i]));
    TRY(request_claim_copies(request, names, count));
    for (int i = 0; i < count; i++)
        TRY(adopt(request, &saves[i], taken_at));
    return count ? save_dir_sync(&engine->save_dir, request_error(request)) : OK;
}

/* Gives each name one of `saves` and a place in `distinct`, however often it is listed. The result
 * is how many there are, or -1 if memory runs out. */
static int list_once(const char *const *names, int count, struct save *saves, const char **distinct)
{
    struct save *table = NULL, *save = saves;
    bool is_whole = true;
    for (int i = 0; is_whole && i < count; i++) {
        const struct save *earlier = NULL;
        HASH_FIND_STR(table, names[i], earlier);
        if (earlier)
            continue;
        save->name = distinct[save - saves] = names[i];
        HASH_ADD_KEYPTR(hh, table, save->name, strlen(save->name), save);
        is_whole = save++->hh.tbl != NULL;
    }
    HASH_CLEAR(hh, table);
    return is_whole ? (int)(save - saves) : -1;
}

enum status request_save_names(struct request *request, const char *const *names, int count)
{
    struct save *saves = request_alloc(request, ((size_t)count + 1) * sizeof(*saves));
    const char **distinct = request_alloc(request, ((size_t)count + 1) * sizeof(*distinct));
    if (!saves || !distinct)
        return E_MEMORY;
    count = list_once(names, count, saves, distinct);
    if (count < 0)
        return FAIL_MEMORY(request_error(request));
    enum status status = save_all(request, distinct, saves, count);
    for (int i = 0; i < count; i++)
        save_dir_drop_draft(&engine_of(request)->save_dir, &saves[i].draft);
    return status;
}

enum status request_remove_names(struct request *request, const char *const *names, int count)
{
    struct engine *engine = engine_of(request);
    TRY(request_claim_names(request, names, count));
    for (int i = 0; i < count; i++)
        TRY(request_write_name(request, names[i], NULL));
    TRY(request_claim_copies(request, names, count));
    bool any_saved = false;
    for (int i = 0; i < count; i++) {
        struct name *name = names_find(&engine->names, names[i]);
        any_saved |= name->copy != NULL;
        if (name->copy)
            TRY(save_dir_replace(&engine->save_dir, name, NULL, request_error(request)));
    }
    return any_saved ? save_dir_sync(&engine->save_dir, request_error(request)) : OK;
}
