/* The input is what a client sends after its greeting, once it has attached shared buffer 1. */
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "embedded.h"
#include "proto/frame.h"
#include "proto/gpuc.pb-c.h"
#include "proto/host.h"
#include "target.h"

enum {
    REGION_BYTES = 128 << 10
};

static void attach_region(int socket_fd, struct byte_queue *output)
{
    int fd = memfd_create("fuzz", MFD_ALLOW_SEALING | MFD_CLOEXEC);
    require(fd >= 0 && ftruncate(fd, REGION_BYTES) == 0 &&
                fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0,
            "cannot make a memfd");
    Gpuc__Region region = GPUC__REGION__INIT;
    region.id = 1;
    Gpuc__Request request = GPUC__REQUEST__INIT;
    request.body_case = GPUC__REQUEST__BODY_ATTACH;
    request.attach = &region;
    struct frame_header header = {(uint32_t)gpuc__request__get_packed_size(&request), 1};
    frame_append(output, header, &request.base);
    byte_queue_send(output, socket_fd, fd);
    close(fd);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    embedded_start();
    int fd = host_connect(embedded_socket_path());
    require(fd >= 0, "cannot connect");
    struct byte_queue output = {0};
    struct greeting greeting = {GREETING_MAGIC, PROTOCOL_VERSION};
    byte_queue_append(&output, &greeting, sizeof(greeting));
    byte_queue_send(&output, fd, -1);
    poll(&(struct pollfd){fd, POLLIN}, 1, -1);

    attach_region(fd, &output);
    if (size_bytes > 0 && byte_queue_append(&output, data, size_bytes))
        byte_queue_send(&output, fd, -1);
    embedded_stop();
    byte_queue_fini(&output);
    close(fd);
    return 0;
}
