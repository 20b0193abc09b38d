/* Device memory, and host memory that a device can copy at full speed. */
#pragma once

#include <stdint.h>

#include "device/device.h"
#include "ops/shape.h"

/* What a query saw of the values in one view of a buffer (relational/keys/ranges.c), kept until
 * a step next writes the buffer. It only saves a look: whoever uses it checks it. */
struct seen_range {
    int64_t offset, stride, count; /* of the view; `count` is 0 if nothing is kept */
    enum type type;
    bool is_whole; /* every element was seen, not a sample */
    uint64_t low, span;
};

/* Creating a buffer reserves nothing. The device's thread gives it memory when a job first writes
 * it, and takes that back as soon as the loop thread has released it and the last command that
 * names it has been queued. So a temporary costs memory only between its first and last step,
 * and running out of memory, once others have been spilled (spill.h), is a job's failure. A buffer
 * whose first write failed fails every job that reads it. The fields are the loop thread's; the
 * device keeps its own behind them. */
struct buffer {
    uint64_t id; /* never 0, and never used again */
    struct device *device;
    uint64_t capacity_bytes;
    uint64_t used_bytes; /* arrays see only this much; an append claims more */
    int refs;            /* of arrays and other holders on the loop thread; jobs do not count */
    struct seen_range seen;
};

/* With one reference and `used_bytes` equal to the capacity, which may be 0. NULL when out of host
 * memory. */
struct buffer *buffer_new(struct device *device, uint64_t capacity_bytes);
/* Later buffers have larger ids. */
uint64_t buffer_last_id(void);
struct buffer *buffer_ref(struct buffer *buffer);
/* Accepts NULL. */
void buffer_unref(struct buffer *buffer);

/* Elements in a buffer that other views may share. Holds a reference to it. */
struct view {
    struct buffer *buffer;
    struct layout layout;
};

/* A range of host memory that is used for many transfers. Each device pins it, off the loop
 * thread, when a transfer first names it. */
struct host_region;

/* `release` is called, on any thread, once the region is freed and no device uses its memory.
 * NULL when out of host memory. */
struct host_region *host_region_new(void *base, size_t size_bytes,
                                    void (*release)(void *base, size_t size_bytes));
/* Jobs that name the region keep it alive. Accepts NULL. */
void host_region_free(struct host_region *region);
