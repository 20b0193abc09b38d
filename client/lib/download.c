#include "download.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "transfer.h"
#include "value.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

/* Page faults, not copying, would take most of a large download's time. */
static void *allocate(size_t size_bytes)
{
    if (size_bytes < 2 * (size_t)HUGE_PAGE_BYTES)
        return malloc(size_bytes);
    void *memory;
    if (posix_memalign(&memory, HUGE_PAGE_BYTES, size_bytes) != 0)
        return NULL;
    madvise(memory, size_bytes, MADV_HUGEPAGE);
    return memory;
}

/* How much of the value's block a part takes. */
static size_t host_bytes(const struct host_layout *layout, size_t part)
{
    return layout->host_parts[part].memory ? 0 : layout_host_bytes(layout, part);
}

static void point_to_parts(gpuc_array *array, const Gpuc__Array *message,
                           const struct host_part *host_parts)
{
    array->data = host_parts[PART_DATA].memory;
    if (array->nullable)
        array->validity = (const uint8_t *)host_parts[PART_MASK].memory;
    if (array->type == GPUC_STR)
        array->dictionary = (gpuc_dictionary){(int64_t)message->n_strings,
                                              (const int64_t *)host_parts[PART_OFFSETS].memory,
                                              host_parts[PART_STRINGS].memory};
}

static gpuc_status place_into(struct host_layout *layout, const Gpuc__Value *message,
                              const gpuc_transfer_options *options, gpuc_error *err)
{
    if (message->kind != GPUC__VALUE__KIND__ARRAY)
        return FAIL(err, GPUC_E_TYPE, "`into` takes an array, and this is a table");
    uint64_t size_bytes = layout_host_bytes(layout, PART_DATA);
    if (size_bytes > options->into_bytes)
        return FAIL(err, GPUC_E_RANGE, "the array's %" PRIu64 " bytes do not fit the %zu of `into`",
                    size_bytes, options->into_bytes);
    layout->host_parts[PART_DATA].memory = options->into;
    return GPUC_OK;
}

/* Makes the value, with room for its contents, and the layout that fills it. */
static gpuc_status make_room(const Gpuc__Value *message, const gpuc_transfer_options *options,
                             struct host_layout *layout, gpuc_value **value, gpuc_error *err)
{
    TRY(layout_init(layout, message, err));
    if (options->into)
        TRY(place_into(layout, message, options, err));
    size_t room = block_room(sizeof(gpuc_value)) + value_room(message);
    for (size_t i = 0; i < layout->contents.n_parts; i++)
        room += block_room(host_bytes(layout, i));
    struct result_block block = {allocate(room)};
    if (!block.next)
        return FAIL(err, GPUC_E_MEMORY, "the client cannot allocate %zu bytes to download into",
                    room);
    *value = block_take(&block, sizeof(gpuc_value));
    gpuc_array *arrays = value_describe(*value, message, &block);
    for (size_t i = 0; i < layout->contents.n_parts; i++)
        if (!layout->host_parts[i].memory)
            layout->host_parts[i].memory = block_take(&block, host_bytes(layout, i));
    for (size_t i = 0; i < message->n_arrays; i++)
        point_to_parts(&arrays[i], message->arrays[i], layout->host_parts + i * PARTS_PER_ARRAY);
    return GPUC_OK;
}

static gpuc_status copy_whole(const struct host_layout *layout, const Gpuc__Value *message,
                              gpuc_error *err)
{
    if (message->contents.len != layout->contents.size_bytes)
        return FAIL(err, GPUC_E_PROTOCOL, "the daemon sent a value of the wrong size");
    layout_copy(layout, 0, message->contents.len, (char *)message->contents.data);
    return GPUC_OK;
}

/* Unless `message` is whole, the daemon has a transfer open for it. */
static gpuc_status receive(gpuc_connection *conn, const Gpuc__Value *message,
                           const gpuc_transfer_options *options, gpuc_value **value,
                           gpuc_error *err)
{
    struct host_layout layout = {0};
    gpuc_status status = make_room(message, options, &layout, value, err);
    if (status == GPUC_OK)
        status = message->whole ? copy_whole(&layout, message, err)
                                : transfer_run(conn, &layout, options, err);
    else if (!message->whole)
        transfer_abandon(conn);
    layout_fini(&layout);
    if (status != GPUC_OK) {
        gpuc_value_free(*value);
        *value = NULL;
    }
    return status;
}

static gpuc_status download(gpuc_connection *conn, Gpuc__Source source, const Gpuc__Value *known,
                            const gpuc_transfer_options *options, gpuc_value **value,
                            gpuc_error *err)
{
    REQUIRE(err, value);
    *value = NULL;
    gpuc_transfer_options ours;
    TRY(options_read(&ours, sizeof(ours), options, err));
    if (ours.n_rows < 0)
        return FAIL(err, GPUC_E_RANGE, "cannot download %" PRId64 " rows", ours.n_rows);
    if (known && known->whole && !ours.first_row && !ours.n_rows)
        return receive(conn, known, &ours, value, err);

    Gpuc__Download message = GPUC__DOWNLOAD__INIT;
    message.source = &source;
    message.first_row = ours.first_row;
    message.n_rows = (uint64_t)ours.n_rows;
    message.any_string_order = ours.any_string_order;
    gpuc_job *job;
    TRY(connection_call(conn, &REQUEST(DOWNLOAD, download, &message), &job, err));
    gpuc_status status = job->reply->n_values == 1
                             ? receive(conn, job->reply->values[0], &ours, value, err)
                             : FAIL(err, GPUC_E_PROTOCOL, "the daemon sent no value");
    gpuc_job_free(job);
    return status;
}

gpuc_status download_result(gpuc_connection *conn, gpuc_handle handle, const Gpuc__Value *known,
                            const gpuc_transfer_options *options, gpuc_value **value,
                            gpuc_error *err)
{
    return download(conn, wire_source(handle, NULL), known, options, value, err);
}

gpuc_status gpuc_download(gpuc_connection *conn, gpuc_handle handle,
                          const gpuc_transfer_options *options, gpuc_value **value, gpuc_error *err)
{
    return download(conn, wire_source(handle, NULL), NULL, options, value, err);
}

gpuc_status gpuc_get(gpuc_connection *conn, const char *name, const gpuc_transfer_options *options,
                     gpuc_value **value, gpuc_error *err)
{
    return download(conn, wire_source(0, name), NULL, options, value, err);
}
