#include "server/greeting.h"

#include <string.h>

#include "proto/gpuc.pb-c.h"

enum status greeting_read(const void *bytes, size_t length, struct greeting *greeting,
                          struct error *err)
{
    *greeting = (struct greeting){GREETING_MAGIC, PROTOCOL_VERSION};
    memcpy(greeting, bytes, MIN(length, sizeof(*greeting)));
    if (memcmp(greeting->magic, GREETING_MAGIC, sizeof(greeting->magic)) != 0)
        return FAIL(err, E_PROTOCOL, "the connection does not begin with gpuc's greeting");
    if (greeting->version != PROTOCOL_VERSION)
        return FAIL(err, E_UNSUPPORTED,
                    "the client speaks protocol %u, and gpucd " GPUC_VERSION_TEXT " speaks %d",
                    greeting->version, PROTOCOL_VERSION);
    if (greeting->space[sizeof(greeting->space) - 1] != '\0')
        return FAIL(err, E_PROTOCOL, "the name of the space in the greeting does not end");
    return OK;
}

void farewell_append(struct byte_queue *output, enum status status, const char *message)
{
    Gpuc__Reply reply = GPUC__REPLY__INIT;
    reply.status = status;
    reply.message = (char *)message;
    reply.fatal = true;
    frame_append(output, (struct frame_header){(uint32_t)gpuc__reply__get_packed_size(&reply)},
                 &reply.base);
}

void farewell_send(int fd, enum status status, const char *message)
{
    struct byte_queue output = {0};
    farewell_append(&output, status, message);
    if (byte_queue_length(&output))
        byte_queue_send(&output, fd, -1);
    byte_queue_fini(&output);
}
