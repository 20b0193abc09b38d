#include "proto/frame.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    READ_BYTES = 8 << 10,   /* the least room that a read is given */
    KEPT_BYTES = 256 << 10, /* an empty queue gives back more memory than this */
};

union fd_message {
    struct cmsghdr header;
    char space[CMSG_SPACE(MAX_QUEUED_FDS * sizeof(int))];
};

static bool make_room(struct byte_queue *queue, size_t size_bytes)
{
    if (queue->capacity - queue->end >= size_bytes)
        return true;
    size_t length = byte_queue_length(queue);
    if (queue->start)
        memmove(queue->memory, byte_queue_front(queue), length);
    queue->start = 0;
    queue->end = length;
    if (queue->capacity - length >= size_bytes)
        return true;
    size_t capacity = 2 * length + size_bytes;
    uint8_t *memory = realloc(queue->memory, capacity);
    if (!memory)
        return false;
    queue->memory = memory;
    queue->capacity = capacity;
    return true;
}

bool byte_queue_append(struct byte_queue *queue, const void *data, size_t size_bytes)
{
    if (!make_room(queue, size_bytes))
        return false;
    memcpy(queue->memory + queue->end, data, size_bytes);
    queue->end += size_bytes;
    return true;
}

void byte_queue_drop(struct byte_queue *queue, size_t size_bytes)
{
    queue->start += size_bytes;
    if (queue->start < queue->end)
        return;
    queue->start = queue->end = 0;
    if (queue->capacity > KEPT_BYTES)
        byte_queue_fini(queue);
}

void byte_queue_fini(struct byte_queue *queue)
{
    free(queue->memory);
    *queue = (struct byte_queue){0};
}

ssize_t byte_queue_send(struct byte_queue *queue, int socket_fd, int passed_fd)
{
    struct iovec bytes = {queue->memory + queue->start, byte_queue_length(queue)};
    struct msghdr message = {.msg_iov = &bytes, .msg_iovlen = 1};
    union fd_message control = {.space = {0}};
    if (passed_fd >= 0) {
        control.header.cmsg_len = CMSG_LEN(sizeof(int));
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        memcpy(control.space + CMSG_LEN(0), &passed_fd, sizeof(int));
        message.msg_control = &control;
        message.msg_controllen = CMSG_SPACE(sizeof(int));
    }
    ssize_t sent = sendmsg(socket_fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent > 0)
        byte_queue_drop(queue, (size_t)sent);
    return sent;
}

/* Closes those that do not fit, and says whether all did. */
static bool queue_fds(struct msghdr *message, struct fd_queue *fds)
{
    bool all_fit = !(message->msg_flags & MSG_CTRUNC);
    for (struct cmsghdr *part = CMSG_FIRSTHDR(message); part; part = CMSG_NXTHDR(message, part)) {
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
            continue;
        for (size_t at = 0; CMSG_LEN(at) < part->cmsg_len; at += sizeof(int)) {
            int fd;
            memcpy(&fd, CMSG_DATA(part) + at, sizeof(fd));
            all_fit = all_fit && fds && fds->count < MAX_QUEUED_FDS;
            if (all_fit)
                fds->fds[fds->count++] = fd;
            else
                close(fd);
        }
    }
    return all_fit;
}

ssize_t byte_queue_receive(struct byte_queue *queue, int socket_fd, struct fd_queue *fds)
{
    if (!make_room(queue, READ_BYTES)) {
        errno = ENOMEM;
        return -1;
    }
    union fd_message control;
    struct iovec room = {queue->memory + queue->end, queue->capacity - queue->end};
    struct msghdr message = {.msg_iov = &room,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof(control)};
    ssize_t received = recvmsg(socket_fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (received <= 0)
        return received;
    if (!queue_fds(&message, fds)) {
        errno = ETOOMANYREFS;
        return -1;
    }
    queue->end += (size_t)received;
    return received;
}

int fd_queue_take(struct fd_queue *fds)
{
    if (fds->count == 0)
        return -1;
    int fd = fds->fds[0];
    fds->count--;
    memmove(fds->fds, fds->fds + 1, (size_t)fds->count * sizeof(int));
    return fd;
}

void fd_queue_fini(struct fd_queue *fds)
{
    while (fds->count)
        close(fd_queue_take(fds));
}

bool frame_append(struct byte_queue *queue, struct frame_header header,
                  const ProtobufCMessage *message)
{
    if (!make_room(queue, sizeof(header) + header.size_bytes))
        return false;
    memcpy(queue->memory + queue->end, &header, sizeof(header));
    queue->end += sizeof(header);
    queue->end += protobuf_c_message_pack(message, queue->memory + queue->end);
    return true;
}

const uint8_t *frame_peek(const struct byte_queue *queue, struct frame_header *header)
{
    *header = (struct frame_header){0};
    if (byte_queue_length(queue) < sizeof(*header))
        return NULL;
    memcpy(header, byte_queue_front(queue), sizeof(*header));
    if (byte_queue_length(queue) - sizeof(*header) < header->size_bytes)
        return NULL;
    return byte_queue_front(queue) + sizeof(*header);
}

void frame_drop(struct byte_queue *queue, struct frame_header header)
{
    byte_queue_drop(queue, sizeof(header) + header.size_bytes);
}
