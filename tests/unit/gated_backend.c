#include "gated_backend.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct gate gate;
static struct backend instance;

struct allocation {
    uint64_t size_bytes;
    char data[];
};

static void gated_close(struct backend *backend)
{
    (void)backend;
}

static enum status gated_allocate(struct backend *backend, uint64_t size_bytes, void **memory,
                                  struct error *err)
{
    (void)backend;
    if (gate.allocated_bytes + size_bytes > gate.capacity_bytes)
        return FAIL(err, E_MEMORY, "the card is full");
    struct allocation *allocation = calloc(1, sizeof *allocation + size_bytes);
    if (!allocation)
        return FAIL_MEMORY(err);
    allocation->size_bytes = size_bytes;
    gate.allocated_bytes += size_bytes;
    gate.n_allocations++;
    *memory = allocation;
    return OK;
}

static void gated_release(struct backend *backend, void *memory)
{
    (void)backend;
    gate.allocated_bytes -= ((struct allocation *)memory)->size_bytes;
    free(memory);
}

static char *data_of(void *memory)
{
    return ((struct allocation *)memory)->data;
}

static enum status gated_write(struct backend *backend, enum queue queue, void *memory,
                               uint64_t offset_bytes, const void *from, size_t size_bytes,
                               struct error *err)
{
    (void)backend, (void)err;
    memcpy(data_of(memory) + offset_bytes, from, size_bytes);
    gate.n_writes[queue]++;
    return OK;
}

static enum status gated_read(struct backend *backend, enum queue queue, void *memory,
                              uint64_t offset_bytes, void *to, size_t size_bytes, struct error *err)
{
    (void)backend, (void)queue, (void)err;
    memcpy(to, data_of(memory) + offset_bytes, size_bytes);
    return OK;
}

static enum status gated_run(struct backend *backend, struct step_run *run, struct error *err)
{
    (void)backend;
    const struct gated_step *gated = GATED(run->step);
    if (gated->needs_compile && !gate.is_compiled)
        return NOT_YET;
    void *scratch;
    if (gated->scratch_bytes)
        TRY(step_run_scratch(run, gated->scratch_bytes, &scratch, err));
    if (gated->check_word) {
        uint64_t *word = (uint64_t *)data_of(run->status_word);
        *word = MIN(*word, gated->check_word);
    }
    gate.log[gate.n_steps] = gated->tag;
    gate.n_steps++;
    run->kernel_launches = 1;
    return OK;
}

static enum status gated_fence_new(struct backend *backend, enum queue queue, void **fence,
                                   struct error *err)
{
    (void)backend, (void)err;
    gate.n_fences++;
    *fence = (void *)&gate.is_shut[queue];
    return OK;
}

static enum status gated_fence_poll(struct backend *backend, void *fence, struct error *err)
{
    (void)backend;
    if (gate.has_faulted)
        return FAIL(err, E_DEVICE, "a kernel faulted");
    return *(_Atomic bool *)fence ? NOT_YET : OK;
}

static void ignore_fence(struct backend *backend, void *fence)
{
    (void)backend, (void)fence;
}

static void *gated_pin(struct backend *backend, void *base, size_t size_bytes)
{
    (void)backend, (void)size_bytes;
    while (gate.is_pinning_slow)
        usleep(1000);
    gate.n_pins++;
    return base;
}

static void gated_unpin(struct backend *backend, void *pinned)
{
    (void)backend, (void)pinned;
    gate.n_pins--;
}

struct backend *gated_backend(void)
{
    static const struct backend_ops OPS = {
        .close = gated_close,
        .allocate = gated_allocate,
        .release = gated_release,
        .write = gated_write,
        .read = gated_read,
        .run = gated_run,
        .fence_new = gated_fence_new,
        .fence_poll = gated_fence_poll,
        .fence_watch = ignore_fence,
        .fence_free = ignore_fence,
        .pin = gated_pin,
        .unpin = gated_unpin,
    };
    gate = (struct gate){.capacity_bytes = UINT64_C(1) << 30};
    instance = (struct backend){
        .ops = &OPS,
        .info = {.kind = DEVICE_GPU, .memory_bytes = gate.capacity_bytes, .compute_units = 1},
    };
    return &instance;
}

void gate_changed(void)
{
    backend_wake(&instance);
}
