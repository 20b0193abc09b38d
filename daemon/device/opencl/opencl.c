/* An OpenCL device as a backend: its context, its queues and its memory. */
#include "device/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "device/opencl/disk_cache.h"

enum {
    CLEARED_AT_ONCE_BYTES = 1 << 30
};

static cl_int fill_with_zeros(struct opencl *cl, cl_mem memory, uint64_t size_bytes)
{
    static const cl_uchar ZERO = 0;
    cl_int code = CL_SUCCESS;
    for (uint64_t at = 0; at < size_bytes && code == CL_SUCCESS; at += CLEARED_AT_ONCE_BYTES)
        code = clEnqueueFillBuffer(cl->side_queue, memory, &ZERO, 1, at,
                                   MIN(size_bytes - at, CLEARED_AT_ONCE_BYTES), 0, NULL, NULL);
    return code;
}

/* Drivers allocate at first use, and NVIDIA's keeps a buffer on the host until a command needs it
 * on the card. Using it now puts it there, and makes a full card fail here and not in a kernel. */
static cl_int commit_memory(struct opencl *cl, cl_mem memory, uint64_t size_bytes)
{
    cl_int code = clEnqueueMigrateMemObjects(
        cl->side_queue, 1, &memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = fill_with_zeros(cl, memory, cl->clears_memory ? size_bytes : 1);
    cl_int finished = clFinish(cl->side_queue);
    code = code == CL_SUCCESS ? finished : code;
    return code == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : code;
}

static enum status opencl_allocate(struct backend *backend, uint64_t size_bytes, void **memory,
                                   struct error *err)
{
    struct opencl *cl = opencl_of(backend);
    /* A kernel may read the whole of the aligned vector that holds an array's last element. */
    size_bytes += -size_bytes % sizeof(cl_float16);
    /* NVIDIA reports a quarter of the card as the most, and allows all of it. */
    if (size_bytes > cl->max_allocation_bytes && cl->facts.vendor != VENDOR_NVIDIA)
        return FAIL(err, E_MEMORY, "its driver allows at most %s in one array",
                    size_text(cl->max_allocation_bytes).text);
    cl_int code;
    *memory =
        object_counted(clCreateBuffer(cl->context, CL_MEM_READ_WRITE, size_bytes, NULL, &code));
    if (code == CL_SUCCESS && cl->facts.is_gpu)
        code = commit_memory(cl, *memory, size_bytes);
    if (code != CL_SUCCESS)
        release_memory(*memory);
    return opencl_check(cl, code, "allocate memory", err);
}

static void opencl_release(struct backend *backend, void *memory)
{
    (void)backend;
    release_memory(memory);
}

static void opencl_close(struct backend *backend)
{
    struct opencl *cl = opencl_of(backend);
    builds_fini(cl);
    warming_forget(cl);
    programs_fini(cl);
    fences_fini(cl);
    staging_fini(cl);
    release_memory(cl->small_reads.gathered);
    release_memory(cl->check_positions);
    release_memory(cl->probe);
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        release_queue(cl->queues[queue]);
    release_queue(cl->side_queue);
    release_queue(cl->pin_queue);
    release_context(cl->context);
    free(cl->cache_dir);
    free(cl->shared_cache_dir);
    free(cl);
}

static const struct backend_ops OPENCL_OPS = {
    .close = opencl_close,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .write = opencl_write,
    .read = opencl_read,
    .run = opencl_run,
    .describe = opencl_describe,
    .foresee = opencl_foresee,
    .warm = opencl_warm,
    .tend = opencl_tend,
    .build = opencl_build,
    .tunable_state = opencl_tunable_state,
    .tune = opencl_tune,
    .fence_new = opencl_fence_new,
    .fence_poll = opencl_fence_poll,
    .fence_watch = opencl_fence_watch,
    .fence_free = opencl_fence_free,
    .pin = opencl_pin,
    .unpin = opencl_unpin,
};

static enum status create_queue(struct opencl *cl, cl_command_queue_properties properties,
                                cl_command_queue *queue, struct error *err)
{
    cl_int code;
    *queue = object_counted(clCreateCommandQueue(cl->context, cl->id, properties, &code));
    return opencl_check(cl, code, "create a queue", err);
}

static enum status create_context(struct opencl *cl, struct error *err)
{
    cl_int code;
    cl->context = object_counted(clCreateContext(NULL, 1, &cl->id, NULL, NULL, &code));
    TRY(opencl_check(cl, code, "create a context", err));
    for (int queue = 0; queue < QUEUE_COUNT; queue++)
        TRY(create_queue(cl, 0, &cl->queues[queue], err));
    TRY(create_queue(cl, CL_QUEUE_PROFILING_ENABLE, &cl->side_queue, err));
    TRY(create_queue(cl, 0, &cl->pin_queue, err));

    void *probe;
    TRY(opencl_allocate(&cl->backend, 1, &probe, err));
    cl->probe = probe;
    TRY(checks_init(cl, err));
    TRY(small_reads_init(cl, err));
    return staging_init(cl, err);
}

/* A device works without its cache, only with more compiling. */
static char *adopt_cache_dir(const char *folder)
{
    char *adopted = folder && disk_cache_prepare(folder) ? strdup(folder) : NULL;
    if (folder && !adopted)
        log_warning("cannot keep compiled kernels in %s", folder);
    return adopted;
}

enum status opencl_open_device(cl_device_id id, const struct device_options *options,
                               struct backend **backend, struct error *err)
{
    struct opencl *cl = calloc(1, sizeof *cl);
    if (!cl)
        return FAIL_MEMORY(err);
    cl->id = id;
    cl->hidden_features = options->hidden_features;
    cl->compile_mode = options->compile_mode;
    opencl_learn_facts(cl);
    retuning_init(cl);
    cl->ops = OPENCL_OPS;
    if (!cl->facts.is_gpu)
        cl->ops.pin = NULL;
    cl->backend.ops = &cl->ops;
    builds_init(cl, options);
    warming_init(cl);
    cl->cache_dir = adopt_cache_dir(options->cache_dir);
    cl->shared_cache_dir = cl->cache_dir ? adopt_cache_dir(options->shared_cache_dir) : NULL;

    enum status status = create_context(cl, err);
    if (status == OK)
        *backend = &cl->backend;
    else
        opencl_close(&cl->backend);
    return status;
}
