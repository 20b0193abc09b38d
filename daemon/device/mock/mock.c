/* The mock: a device that needs no driver. It keeps arrays in host memory and has finished each
 * command when its call returns. fault.h says how a test makes it fail. */
#include <stdlib.h>
#include <string.h>

#include "device/backend.h"
#include "device/mock/fault.h"
#include "device/mock/steps.h"

#define MOCK_MEMORY_BYTES (UINT64_C(4) << 30)

enum {
    /* Fills fresh memory. It makes a NaN of every float type, so output that nothing wrote shows.
     */
    POISON_BYTE = 0xff
};

struct mock {
    struct backend backend;
    struct mock_fault fault;
};

static struct mock_fault *fault_of(struct backend *backend)
{
    return &CONTAINER_OF(backend, struct mock, backend)->fault;
}

static void mock_close(struct backend *backend)
{
    free(CONTAINER_OF(backend, struct mock, backend));
}

static enum status mock_allocate(struct backend *backend, uint64_t size_bytes, void **memory,
                                 struct error *err)
{
    TRY(fault_on_allocate(fault_of(backend), err));
    *memory = malloc(size_bytes);
    if (!*memory)
        return FAIL(err, E_MEMORY, "the host cannot give the mock device %s",
                    size_text(size_bytes).text);
    memset(*memory, POISON_BYTE, size_bytes);
    return OK;
}

static void mock_release(struct backend *backend, void *memory)
{
    (void)backend;
    free(memory);
}

static enum status mock_write(struct backend *backend, enum queue queue, void *memory,
                              uint64_t offset_bytes, const void *from, size_t size_bytes,
                              struct error *err)
{
    (void)queue;
    TRY(fault_on_transfer(fault_of(backend), err));
    memcpy((char *)memory + offset_bytes, from, size_bytes);
    return OK;
}

static enum status mock_read(struct backend *backend, enum queue queue, void *memory,
                             uint64_t offset_bytes, void *to, size_t size_bytes, struct error *err)
{
    (void)queue;
    TRY(fault_on_transfer(fault_of(backend), err));
    memcpy(to, (char *)memory + offset_bytes, size_bytes);
    return OK;
}

static enum status mock_run(struct backend *backend, struct step_run *run, struct error *err)
{
    const struct step *step = run->step;
    TRY(fault_on_step(fault_of(backend), err));
    struct mock_slot *slots = calloc((size_t)MAX(step->n_slots, 1), sizeof(*slots));
    if (!slots)
        return FAIL_MEMORY(err);
    for (int i = 0; i < step->n_slots; i++) {
        const struct bound_slot *bound = &run->slots[i];
        slots[i] = (struct mock_slot){bound->memory, bound->capacity_bytes, bound->offset};
    }
    uint64_t unwatched = CHECK_CLEAN;
    uint64_t *status_word = run->status_word ? run->status_word : &unwatched;
    enum status status = mock_step_run(step, slots, run->scalars, status_word, err);
    run->kernel_launches = 1;
    free(slots);
    return status;
}

static void mock_describe(const struct backend *backend, const struct step *step, struct text *out)
{
    (void)backend;
    (void)step;
    text_printf(out, "reference");
}

static const struct backend_ops mock_ops = {
    .close = mock_close,
    .allocate = mock_allocate,
    .release = mock_release,
    .write = mock_write,
    .read = mock_read,
    .run = mock_run,
    .describe = mock_describe,
};

enum status mock_open(unsigned hidden_features, struct backend **backend, struct error *err)
{
    struct mock_fault fault;
    TRY(fault_init(&fault, err));
    struct mock *mock = calloc(1, sizeof(*mock));
    if (!mock)
        return FAIL_MEMORY(err);
    mock->fault = fault;
    mock->backend.ops = &mock_ops;
    mock->backend.info = (struct device_info){
        .kind = DEVICE_MOCK,
        .model = "Reference in plain C",
        .driver = "gpuc " GPUC_VERSION_TEXT,
        .memory_bytes = MOCK_MEMORY_BYTES,
        .compute_units = 1,
        .lacks_f64 = hidden_features & FEATURE_F64,
        .lacks_int64_atomics = hidden_features & FEATURE_INT64_ATOMICS,
    };
    *backend = &mock->backend;
    return OK;
}
