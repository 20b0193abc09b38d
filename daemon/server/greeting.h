/* The start of a connection, and the reply that ends one: all of the wire that the supervisor
 * shares with engines. */
#pragma once

#include "base/error.h"
#include "proto/frame.h"

/* Judges the `length` bytes that have come so far, so that a stranger is not left waiting for the
 * rest. `greeting` is whole once they number at least its size. */
enum status greeting_read(const void *bytes, size_t length, struct greeting *greeting,
                          struct error *err);

/* Appends the reply that tells a client why its connection ends. */
void farewell_append(struct byte_queue *output, enum status status, const char *message);
/* One try at sending it on a socket that is between frames. */
void farewell_send(int fd, enum status status, const char *message);
