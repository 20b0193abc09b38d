#include "device_rig.h"

#include <stdlib.h>
#include <unistd.h>

struct rig rig;

void rig_start(struct device_set *set)
{
    rig = (struct rig){set, device_set_at(set, 0), client_queue_new(set)};
}

void rig_stop(void)
{
    ck_assert_uint_eq(device_stats(rig.device).buffers, 0);
    ck_assert_uint_eq(device_stats(rig.device).bytes_resident, 0);
    client_queue_free(rig.client);
    device_set_close(rig.set);
}

struct job *rig_job(void)
{
    return job_new(rig.device, rig.client);
}

static void on_done(void *context, const struct job_result *result)
{
    static int n_done;
    *(struct ticket *)context = (struct ticket){
        .is_done = true,
        .rank = n_done++,
        .status = result->error.status,
        .message = test_format("%s", error_message(&result->error)),
        .status_word = result->status_word,
    };
}

struct ticket *submit(struct job *job)
{
    struct ticket *ticket = test_keep(calloc(1, sizeof *ticket));
    job_submit(job, on_done, ticket);
    return ticket;
}

bool is_done(const struct ticket *ticket)
{
    device_set_poll(rig.set);
    return ticket->is_done;
}

struct ticket *await(struct ticket *ticket)
{
    while (!is_done(ticket))
        usleep(200);
    return ticket;
}

struct buffer *upload(const void *data, size_t size_bytes)
{
    struct buffer *buffer = buffer_new(rig.device, size_bytes);
    struct job *job = rig_job();
    job_write(job, buffer, 0, data, data ? size_bytes : 0, NULL);
    assert_succeeds(submit(job));
    return buffer;
}

void download(struct buffer *buffer, void *data)
{
    struct job *job = rig_job();
    job_read(job, buffer, 0, data, buffer->capacity_bytes, NULL);
    assert_succeeds(submit(job));
}
