/* Small reads, such as the results of many clients' small requests.
 *
 * Each transfer costs the device's thread a call of the driver, whatever its size. So small reads
 * are held until their batch closes, or until a command is about to change what they read. One
 * kernel then copies them into one buffer, and one transfer fetches that. */
#include "device/opencl/codegen/includes.h"
#include "device/opencl/opencl.h"

enum {
    PIECE_MAX_BYTES = 1024,
    GATHER_BYTES = GATHER_PIECES * PIECE_MAX_BYTES,
    /* Fewer go sooner one by one: on an H200 a read takes 2.5 us to queue, a gather 13. */
    GATHER_MIN_PIECES = 6,
    GROUP_SIZE = 64,
};

enum status small_reads_init(struct opencl *cl, struct error *err)
{
    void *gathered;
    TRY(cl->ops.allocate(&cl->backend, GATHER_BYTES, &gathered, err));
    cl->small_reads.gathered = gathered;
    return OK;
}

static void generate(const void *context, struct text *source)
{
    (void)context;
    includes_expand(source, "transfer/gather_reads.cl", NULL);
}

static const struct program_recipe RECIPE = {"", 1, generate, .name = "gather_reads"};

enum status small_reads_request_program(struct launch *launch)
{
    if (tuning_of(launch->facts).held_reads < GATHER_MIN_PIECES)
        return OK;
    struct compiled_program *program;
    TRY(launch_program(launch, &RECIPE, &program));
    struct kernel_call call = kernel_call_begin(launch, program, "gather_reads");
    return kernel_call_enqueue(&call, 1, MIN(GROUP_SIZE, call.max_group_size));
}

static size_t group_size(const struct kernel *kernel)
{
    return MIN(GROUP_SIZE, kernel->max_group_size);
}

/* NULL until it has been built, which nothing waits for. */
static const struct kernel *gather_kernel(struct opencl *cl)
{
    struct compiled_program *program;
    struct kernel *kernel = NULL;
    struct error ignored = {0};
    if (programs_get(cl, &RECIPE, false, NEED_BACKGROUND, &program, &ignored) == OK)
        programs_get_kernel(program, "gather_reads", &kernel, &ignored);
    error_clear(&ignored);
    if (!kernel)
        return NULL;
    size_t group = group_size(kernel);
    const struct kernel_variant variant = variant_of(kernel->name, 1, &group, &group);
    return builds_ask_variant(program, &variant, NEED_BACKGROUND) ? kernel : NULL;
}

static cl_int enqueue_gather(struct opencl *cl, const struct kernel *kernel)
{
    const struct small_reads *held = &cl->small_reads;
    struct gather_layout layout = {0};
    for (int i = 0, place = 0; i < held->count; place += layout.size[i++]) {
        layout.offset[i] = (long)held->offsets_bytes[i];
        layout.place[i] = place;
        layout.size[i] = (int)held->deliveries[i].size_bytes;
    }
    cl_uint n_args = 0;
    cl_int code = clSetKernelArg(kernel->object, n_args++, sizeof(cl_mem), &held->gathered);
    if (code == CL_SUCCESS)
        code = clSetKernelArg(kernel->object, n_args++, sizeof layout, &layout);
    for (int i = 0; i < GATHER_PIECES && code == CL_SUCCESS; i++)
        code = clSetKernelArg(kernel->object, n_args++, sizeof(cl_mem),
                              i < held->count ? &held->sources[i] : NULL);
    if (code != CL_SUCCESS)
        return code;
    size_t group = group_size(kernel), items = group * (size_t)held->count;
    return clEnqueueNDRangeKernel(opencl_next_on(cl, QUEUE_COMPUTE), kernel->object, 1, NULL,
                                  &items, &group, 0, NULL, NULL);
}

static cl_int read_gathered(struct opencl *cl, const struct kernel *kernel, char *staged,
                            bool ends_batch)
{
    const struct small_reads *held = &cl->small_reads;
    cl_int code = enqueue_gather(cl, kernel);
    if (code != CL_SUCCESS)
        return code;
    return transfer_read(cl, QUEUE_COMPUTE, held->gathered, 0, staged,
                         deliveries_size(held->deliveries, held->count), ends_batch);
}

static cl_int read_each(struct opencl *cl, bool ends_batch)
{
    const struct small_reads *held = &cl->small_reads;
    cl_int code = CL_SUCCESS;
    for (int i = 0; i < held->count && code == CL_SUCCESS; i++)
        code = transfer_deliver(cl, QUEUE_COMPUTE, held->sources[i], held->offsets_bytes[i],
                                held->deliveries[i], ends_batch && i == held->count - 1);
    return code;
}

void small_reads_queue(struct opencl *cl, bool ends_batch)
{
    struct small_reads *held = &cl->small_reads;
    const struct kernel *kernel = held->count >= GATHER_MIN_PIECES ? gather_kernel(cl) : NULL;
    char *staged = kernel ? staging_expect(&cl->staging, held->deliveries, held->count) : NULL;
    cl_int code =
        staged ? read_gathered(cl, kernel, staged, ends_batch) : read_each(cl, ends_batch);
    if (code != CL_SUCCESS)
        held->failure = code;
    held->count = 0;
}

bool small_reads_hold(struct opencl *cl, cl_mem memory, uint64_t offset_bytes,
                      struct delivery delivery)
{
    struct small_reads *held = &cl->small_reads;
    int most = tuning_of(retuning_catch_up(cl)).held_reads;
    if (most == 0 || delivery.size_bytes > PIECE_MAX_BYTES)
        return false;
    if (held->count >= most)
        small_reads_queue(cl, false);
    held->sources[held->count] = memory;
    held->offsets_bytes[held->count] = offset_bytes;
    held->deliveries[held->count++] = delivery;
    return true;
}

void small_reads_precede(struct opencl *cl, cl_mem changed)
{
    for (int i = 0; i < cl->small_reads.count; i++)
        if (cl->small_reads.sources[i] == changed)
            small_reads_queue(cl, false);
}
