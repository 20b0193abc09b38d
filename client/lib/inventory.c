/* Lists of the daemon's devices and counters. */
#include "block.h"
#include "connection.h"

static gpuc_device *list_devices(const Gpuc__Reply *reply)
{
    size_t room = block_room(reply->n_devices * sizeof(gpuc_device));
    for (size_t i = 0; i < reply->n_devices; i++) {
        const Gpuc__Device *device = reply->devices[i];
        room += block_text_room(device->name) + block_text_room(device->kind) +
                block_text_room(device->model) + block_text_room(device->driver);
    }
    struct result_block block = {malloc(room + 1)};
    if (!block.next)
        return NULL;
    gpuc_device *devices = block_take(&block, reply->n_devices * sizeof(*devices));
    for (size_t i = 0; i < reply->n_devices; i++) {
        const Gpuc__Device *device = reply->devices[i];
        devices[i] = (gpuc_device){
            .name = block_text(&block, device->name),
            .kind = block_text(&block, device->kind),
            .model = block_text(&block, device->model),
            .driver = block_text(&block, device->driver),
            .memory_bytes = device->memory_bytes,
            .limit_bytes = device->limit_bytes,
            .resident_bytes = device->resident_bytes,
            .compute_units = device->compute_units,
            .lacks = device->lacks,
        };
    }
    return devices;
}

gpuc_status gpuc_device_list(gpuc_connection *conn, gpuc_device **devices, size_t *n_devices,
                             gpuc_error *err)
{
    REQUIRE(err, devices);
    REQUIRE(err, n_devices);
    *devices = NULL;
    *n_devices = 0;
    gpuc_job *job;
    TRY(connection_call(conn, &EMPTY_REQUEST(LIST_DEVICES, list_devices), &job, err));
    *devices = list_devices(job->reply);
    *n_devices = *devices ? job->reply->n_devices : 0;
    gpuc_job_free(job);
    return *devices ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_rejected_device *list_rejected(const Gpuc__Reply *reply)
{
    size_t list_bytes = reply->n_rejected_devices * sizeof(gpuc_rejected_device);
    size_t room = block_room(list_bytes);
    for (size_t i = 0; i < reply->n_rejected_devices; i++) {
        const Gpuc__RejectedDevice *device = reply->rejected_devices[i];
        room += block_text_room(device->model) + block_text_room(device->driver) +
                block_text_room(device->reason);
    }
    struct result_block block = {malloc(room + 1)};
    if (!block.next)
        return NULL;
    gpuc_rejected_device *devices = block_take(&block, list_bytes);
    for (size_t i = 0; i < reply->n_rejected_devices; i++) {
        const Gpuc__RejectedDevice *device = reply->rejected_devices[i];
        devices[i] = (gpuc_rejected_device){
            .model = block_text(&block, device->model),
            .driver = block_text(&block, device->driver),
            .reason = block_text(&block, device->reason),
        };
    }
    return devices;
}

gpuc_status gpuc_rejected_device_list(gpuc_connection *conn, gpuc_rejected_device **devices,
                                      size_t *n_devices, gpuc_error *err)
{
    REQUIRE(err, devices);
    REQUIRE(err, n_devices);
    *devices = NULL;
    *n_devices = 0;
    gpuc_job *job;
    TRY(connection_call(conn, &EMPTY_REQUEST(LIST_DEVICES, list_devices), &job, err));
    *devices = list_rejected(job->reply);
    *n_devices = *devices ? job->reply->n_rejected_devices : 0;
    gpuc_job_free(job);
    return *devices ? GPUC_OK : FAIL_MEMORY(err);
}

static gpuc_counter *list_counters(const Gpuc__Reply *reply)
{
    size_t room = block_room(reply->n_counters * sizeof(gpuc_counter));
    for (size_t i = 0; i < reply->n_counters; i++)
        room += block_text_room(reply->counters[i]->name);
    struct result_block block = {malloc(room + 1)};
    if (!block.next)
        return NULL;
    gpuc_counter *counters = block_take(&block, reply->n_counters * sizeof(*counters));
    for (size_t i = 0; i < reply->n_counters; i++) {
        const Gpuc__Counter *counter = reply->counters[i];
        counters[i] = (gpuc_counter){block_text(&block, counter->name), counter->value};
    }
    return counters;
}

gpuc_status gpuc_counter_list(gpuc_connection *conn, gpuc_counter **counters, size_t *n_counters,
                              gpuc_error *err)
{
    REQUIRE(err, counters);
    REQUIRE(err, n_counters);
    *counters = NULL;
    *n_counters = 0;
    gpuc_job *job;
    TRY(connection_call(conn, &EMPTY_REQUEST(LIST_COUNTERS, list_counters), &job, err));
    *counters = list_counters(job->reply);
    *n_counters = *counters ? job->reply->n_counters : 0;
    gpuc_job_free(job);
    return *counters ? GPUC_OK : FAIL_MEMORY(err);
}
