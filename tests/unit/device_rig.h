/* Drives a set of devices as the daemon's loop would. */
#pragma once

#include "device/job.h"
#include "support.h"

extern struct rig {
    struct device_set *set;
    struct device *device; /* the first */
    struct client_queue *client;
} rig;

struct ticket {
    bool is_done;
    int rank; /* among the jobs that have finished */
    enum status status;
    const char *message;
    uint64_t status_word;
};

void rig_start(struct device_set *set);
void rig_stop(void);

/* On the rig's device and client. */
struct job *rig_job(void);
/* The ticket lasts until the test ends. */
struct ticket *submit(struct job *job);
/* Takes in finished jobs first. */
bool is_done(const struct ticket *ticket);
struct ticket *await(struct ticket *ticket);

#define assert_succeeds(submitted)                                         \
    do {                                                                   \
        const struct ticket *awaited = await(submitted);                   \
        ck_assert_msg(awaited->status == OK, "%.1500s", awaited->message); \
    } while (0)
#define assert_ends_with(submitted, expected, part)      \
    do {                                                 \
        const struct ticket *awaited = await(submitted); \
        assert_contains(awaited->message, part);         \
        ck_assert_int_eq(awaited->status, expected);     \
    } while (0)

/* A buffer that has its memory, holding `data` unless that is NULL. */
struct buffer *upload(const void *data, size_t size_bytes);
void download(struct buffer *buffer, void *data);
