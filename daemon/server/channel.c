#include "server/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "proto/frame.h"

bool channel_send(int channel_fd, const struct note *note, int passed_fd)
{
    struct byte_queue bytes = {(uint8_t *)note, .end = sizeof(*note), .capacity = sizeof(*note)};
    return byte_queue_send(&bytes, channel_fd, passed_fd) > 0;
}

int channel_receive(int channel_fd, struct note *note, int *passed_fd)
{
    union {
        struct cmsghdr header;
        char space[CMSG_SPACE(sizeof(int))];
    } control = {.space = {0}};
    struct msghdr message = {.msg_iov = &(struct iovec){note, sizeof(*note)},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = passed_fd ? CMSG_LEN(sizeof(int)) : 0};
    ssize_t received = recvmsg(channel_fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    /* A peer that dies with notes unread resets the socket, and its own notes follow the error. */
    if (received < 0 && errno == ECONNRESET)
        return channel_receive(channel_fd, note, passed_fd);
    if (received != sizeof(*note))
        return received < 0 && errno == EAGAIN ? 0 : -1;
    note->reason[sizeof(note->reason) - 1] = '\0';
    if (passed_fd)
        *passed_fd = -1;
    if (passed_fd && control.header.cmsg_type == SCM_RIGHTS)
        memcpy(passed_fd, control.space + CMSG_LEN(0), sizeof(int));
    return 1;
}

int shared_state_create(void)
{
    int fd = memfd_create("shared-state", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || (ftruncate(fd, sizeof(struct shared_state)) == 0 &&
                   fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0))
        return fd;
    close(fd);
    return -1;
}

struct shared_state *shared_state_map(int shared_fd)
{
    void *shared =
        mmap(NULL, sizeof(struct shared_state), PROT_READ | PROT_WRITE, MAP_SHARED, shared_fd, 0);
    return shared == MAP_FAILED ? NULL : shared;
}

void shared_state_unmap(struct shared_state *shared)
{
    if (shared)
        munmap(shared, sizeof(*shared));
}
