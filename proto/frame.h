/* The bytes on a connection: one greeting from the client, then frames both ways. Nothing here
 * blocks or raises SIGPIPE. Both ends are on one machine, so numbers are in its byte order. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define GREETING_MAGIC "gpuc"

enum {
    PROTOCOL_VERSION = 1,
    MAX_REQUEST_BYTES = 16 << 20,
    MAX_INLINE_BYTES = 64 << 10, /* of a value's contents in a message */
    MAX_RESULTS = 1 << 16,       /* of one request */
    MAX_QUEUED_FDS = 4,
};

struct greeting {
    char magic[4];
    uint32_t version;
    char space[64];       /* padded with NULs; empty for the user's own */
    uint32_t newest_type; /* that the client can download; 0 for TYPE_STR */
    uint8_t reserved[52];
};

struct frame_header {
    uint32_t size_bytes; /* of the message that follows */
    uint32_t n_fds;
};

/* Bytes waiting to be sent or parsed. Starts zeroed. */
struct byte_queue {
    uint8_t *memory;
    size_t start, end, capacity;
};

/* Descriptors that have arrived, oldest first. They may come before their frame does. */
struct fd_queue {
    int fds[MAX_QUEUED_FDS];
    int count;
};

static inline size_t byte_queue_length(const struct byte_queue *queue)
{
    return queue->end - queue->start;
}

static inline const uint8_t *byte_queue_front(const struct byte_queue *queue)
{
    return queue->memory + queue->start;
}

/* False when out of memory. */
bool byte_queue_append(struct byte_queue *queue, const void *data, size_t size_bytes);
void byte_queue_drop(struct byte_queue *queue, size_t size_bytes);
void byte_queue_fini(struct byte_queue *queue);
/* One sendmsg, with `passed_fd` unless it is negative. Gives what sendmsg does. */
ssize_t byte_queue_send(struct byte_queue *queue, int socket_fd, int passed_fd);
/* One recvmsg, and gives what it does. Fails with ETOOMANYREFS if descriptors do not fit `fds`,
 * which may be NULL to accept none. */
ssize_t byte_queue_receive(struct byte_queue *queue, int socket_fd, struct fd_queue *fds);

/* -1 if there is none. */
int fd_queue_take(struct fd_queue *fds);
void fd_queue_fini(struct fd_queue *fds);

/* Appends `message`, whose packed size is in `header`. False when out of memory. */
bool frame_append(struct byte_queue *queue, struct frame_header header,
                  const ProtobufCMessage *message);
/* Gives the first frame's message, or NULL if not all of it is here. `header` is zero until that
 * much has arrived. */
const uint8_t *frame_peek(const struct byte_queue *queue, struct frame_header *header);
void frame_drop(struct byte_queue *queue, struct frame_header header);
