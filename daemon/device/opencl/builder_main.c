/* A builder's process. It ends when an order fails, and leaves all cleaning up to its exit.
 *
 * Only a launch makes PoCL generate just the variant that is wanted. So a builder launches the
 * kernel on no memory, and exits when the driver says that it is about to run. A driver that says
 * so late lets it begin, and its first access then ends the process in the same way. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "device/opencl/opencl.h"

enum {
    MAX_PLATFORMS = 16,
    MAX_ARGUMENT_BYTES = 4096,
};

struct builder_device {
    cl_device_id id;
    cl_context context;
};

static void require(bool holds)
{
    if (!holds)
        _exit(EXIT_FAILURE);
}

static char *read_string(uint64_t length)
{
    char *text = calloc(length + 1, 1);
    require(text && fread(text, 1, length, stdin) == length);
    return text;
}

static void answer(const void *data, uint64_t size_bytes)
{
    require(write(STDIN_FILENO, &size_bytes, sizeof size_bytes) == sizeof size_bytes);
    require(size_bytes == 0 || write(STDIN_FILENO, data, size_bytes) == (ssize_t)size_bytes);
}

static cl_device_id find_device(const char *model)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    int n_platforms = drivers_load(&(struct device_options){"auto"}, platforms, MAX_PLATFORMS);
    for (int platform = 0; platform < n_platforms; platform++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &count);
        for (cl_uint index = 0; index < MIN(count, MAX_DEVICES); index++) {
            char name[1024] = "";
            clGetDeviceInfo(ids[index], CL_DEVICE_NAME, sizeof name, name, NULL);
            name[sizeof(struct builder_order){0}.model - 1] = '\0';
            if (strcmp(name, model) == 0)
                return ids[index];
        }
    }
    _exit(EXIT_FAILURE);
}

static void end_as_prepared(int signal_number)
{
    static atomic_flag has_answered = ATOMIC_FLAG_INIT;
    (void)signal_number;
    while (atomic_flag_test_and_set(&has_answered))
        pause();
    answer(NULL, 0);
    _exit(EXIT_SUCCESS);
}

static void CL_CALLBACK on_running(cl_event event, cl_int status, void *context)
{
    (void)event, (void)context;
    require(status >= CL_COMPLETE);
    end_as_prepared(0);
}

/* A pointer takes NULL, and a value zeros of the first size that the driver accepts. */
static void set_blank_arguments(cl_kernel kernel)
{
    static const char ZEROS[MAX_ARGUMENT_BYTES];
    cl_uint n_args = 0;
    clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof n_args, &n_args, NULL);
    for (cl_uint arg = 0; arg < n_args; arg++) {
        cl_int code = clSetKernelArg(kernel, arg, sizeof(cl_mem), NULL);
        for (size_t size_bytes = sizeof ZEROS; code != CL_SUCCESS && size_bytes > 0; size_bytes--)
            code = clSetKernelArg(kernel, arg, size_bytes, ZEROS);
    }
}

static void prepare(const struct builder_device *device, cl_program program, char *list)
{
    struct kernel_variant variant;
    require(variants_next(&list, &variant));
    cl_kernel kernel = clCreateKernel(program, variant.kernel_name, NULL);
    cl_command_queue queue = clCreateCommandQueue(device->context, device->id, 0, NULL);
    cl_event gate = clCreateUserEvent(device->context, NULL), launched;
    require(kernel && queue && gate);
    set_blank_arguments(kernel);
    signal(SIGSEGV, end_as_prepared);
    require(clEnqueueNDRangeKernel(queue, kernel, (cl_uint)variant.rank, NULL, variant.items,
                                   variant.group[0] ? variant.group : NULL, 1, &gate,
                                   &launched) == CL_SUCCESS);
    require(clSetEventCallback(launched, CL_RUNNING, on_running, NULL) == CL_SUCCESS);
    clSetUserEventStatus(gate, CL_COMPLETE);
    require(clFinish(queue) == CL_SUCCESS);
    end_as_prepared(0);
}

static void carry_out(struct builder_device *device, const struct builder_order *order)
{
    char *source = read_string(order->source_bytes), *options = read_string(order->options_bytes);
    char *variant = read_string(order->variant_bytes);
    if (!device->context) {
        device->id = find_device(order->model);
        device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, NULL);
    }
    size_t source_bytes = order->source_bytes;
    cl_program program =
        order->source_is_binary
            ? clCreateProgramWithBinary(device->context, 1, &device->id, &source_bytes,
                                        (const unsigned char **)&source, NULL, NULL)
            : clCreateProgramWithSource(device->context, 1, (const char **)&source, NULL, NULL);
    require(program && clBuildProgram(program, 1, &device->id, options, NULL, NULL) == CL_SUCCESS);
    if (*variant)
        prepare(device, program, variant);
    struct text binary = {0};
    require(program_read_binary(program, &binary));
    answer(binary.data, binary.length);
    text_fini(&binary);
    clReleaseProgram(program);
    free(variant);
    free(options);
    free(source);
}

void opencl_builder_main(void)
{
    prctl(PR_SET_NAME, "gpucd-builder");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    struct builder_device device = {0};
    struct builder_order order;
    while (fread(&order, sizeof order, 1, stdin) == 1)
        carry_out(&device, &order);
    _exit(EXIT_SUCCESS);
}
