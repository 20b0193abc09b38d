/* An OpenCL library that builds and runs nothing, for LD_PRELOAD. With it the daemon generates the
 * programs of a device that the machine does not have, and every result is zeros, except
 * that a count is 1.
 *
 * GPUC_NULL_DEVICE chooses the device: "cpu", "gpu" of no known vendor, or "nvidia" for an H100. */
#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-unused-parameters, readability-inconsistent-declaration-parameter-name):
 * the signatures are OpenCL's */

struct _cl_mem {
    char *bytes;
    bool owns_bytes;
};

/* Stands for every object that has no state. */
static char token;
#define TOKEN ((void *)&token)

static bool device_is(const char *name)
{
    const char *chosen = getenv("GPUC_NULL_DEVICE");
    return chosen && strcmp(chosen, name) == 0;
}

static cl_int answer_with(const void *value, size_t value_bytes, size_t size, void *out,
                          size_t *size_out)
{
    if (size_out)
        *size_out = value_bytes;
    if (out)
        memcpy(out, value, value_bytes < size ? value_bytes : size);
    return CL_SUCCESS;
}

#define ANSWER(type, ...) answer_with(&(type){__VA_ARGS__}, sizeof(type), size, out, size_out)
#define ANSWER_TEXT(text) answer_with(text, strlen(text) + 1, size, out, size_out)

static void *created(void *object, cl_int *code)
{
    if (code)
        *code = CL_SUCCESS;
    return object;
}

static cl_int finished(cl_event *event)
{
    if (event)
        *event = TOKEN;
    return CL_SUCCESS;
}

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms)
        *platforms = TOKEN;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void *out,
                         size_t *size_out)
{
    return ANSWER_TEXT(device_is("nvidia") ? "NVIDIA CUDA" : "null");
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                      cl_device_id *devices, cl_uint *count)
{
    *devices = TOKEN;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *out,
                       size_t *size_out)
{
    switch (name) {
    case CL_DEVICE_TYPE:
        return ANSWER(cl_device_type, device_is("cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
        return ANSWER_TEXT(device_is("nvidia") ? "NVIDIA H100 80GB HBM3" : "null device");
    case CL_DEVICE_EXTENSIONS:
        return ANSWER_TEXT("cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics");
    case CL_DEVICE_VENDOR_ID:
        return ANSWER(cl_uint, device_is("nvidia") ? 0x10de : 0);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV:
        return ANSWER(cl_uint, 9);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return ANSWER(cl_uint, device_is("cpu") ? 8 : 132);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return ANSWER(size_t, 1024);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer_with((size_t[]){1024, 1024, 64}, 3 * sizeof(size_t), size, out, size_out);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return ANSWER(cl_ulong, device_is("cpu") ? 2 << 20 : 48 << 10);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return ANSWER(size_t, device_is("nvidia") ? 4352 : 1024);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
        return ANSWER(cl_uint, device_is("cpu") ? 16 : 1);
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
        return ANSWER(cl_ulong, 8ULL << 30);
    default:
        return CL_INVALID_VALUE;
    }
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint n_devices,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *),
                           void *context, cl_int *code)
{
    return created(TOKEN, code);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *code)
{
    return created(TOKEN, code);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    struct _cl_mem *memory = malloc(sizeof *memory);
    if (memory)
        *memory = (struct _cl_mem){host ? host : calloc(size, 1), !host};
    if (!memory || !memory->bytes)
        abort();
    return created(memory, code);
}

cl_int clReleaseMemObject(cl_mem memory)
{
    if (memory->owns_bytes)
        free(memory->bytes);
    free(memory);
    return CL_SUCCESS;
}

#define EVENT_PARAMS cl_uint n_waits, const cl_event *waits, cl_event *event

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                            size_t size, const void *from, EVENT_PARAMS)
{
    /* Only clean status words, which are all ones, are kept. Other data would turn up as the result
     * of a kernel that reuses the memory. */
    if (size > 0 && *(const cl_uchar *)from == CL_UCHAR_MAX)
        memcpy(memory->bytes + offset, from, size);
    return finished(event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset,
                           size_t size, void *to, EVENT_PARAMS)
{
    /* A lone word may count what a filter keeps. With 0, no compaction would be generated. */
    const cl_long none = 0, one = 1;
    const char *from = memory->bytes + offset;
    bool is_no_count = size == sizeof none && memcmp(from, &none, size) == 0;
    memcpy(to, is_no_count ? (const char *)&one : from, size);
    return finished(event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem memory, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, EVENT_PARAMS)
{
    memset(memory->bytes + offset, *(const char *)pattern, size);
    return finished(event);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t size, EVENT_PARAMS, cl_int *code)
{
    return created(memory->bytes + offset, code);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *host, EVENT_PARAMS)
{
    return finished(event);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *memory,
                                  cl_mem_migration_flags flags, EVENT_PARAMS)
{
    return finished(event);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, EVENT_PARAMS)
{
    return finished(event);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank,
                              const size_t *offset, const size_t *items, const size_t *group,
                              EVENT_PARAMS)
{
    return finished(event);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t size, void *out, size_t *size_out)
{
    return ANSWER(cl_int, CL_COMPLETE);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *code)
{
    return created(TOKEN, code);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint n_devices,
                                     const cl_device_id *devices, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *codes, cl_int *code)
{
    return created(TOKEN, code);
}

cl_int clBuildProgram(cl_program program, cl_uint n_devices, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *context)
{
    return CL_SUCCESS;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void *out,
                        size_t *size_out)
{
    if (name == CL_PROGRAM_BINARY_SIZES)
        return ANSWER(size_t, 1);
    **(char **)out = '\0';
    return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                cl_uint *count)
{
    *count = 0;
    return CL_SUCCESS;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *code)
{
    return created(TOKEN, code);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
                                cl_kernel_work_group_info name, size_t size, void *out,
                                size_t *size_out)
{
    return ANSWER(size_t, name == CL_KERNEL_WORK_GROUP_SIZE ? 1024 : 0);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    return CL_SUCCESS;
}

#define DOES_NOTHING(function, type) \
    cl_int function(type object)     \
    {                                \
        return CL_SUCCESS;           \
    }

DOES_NOTHING(clFlush, cl_command_queue)
DOES_NOTHING(clFinish, cl_command_queue)
DOES_NOTHING(clReleaseCommandQueue, cl_command_queue)
DOES_NOTHING(clReleaseContext, cl_context)
DOES_NOTHING(clReleaseEvent, cl_event)
DOES_NOTHING(clReleaseKernel, cl_kernel)
DOES_NOTHING(clReleaseProgram, cl_program)

/* NOLINTEND(misc-unused-parameters, readability-inconsistent-declaration-parameter-name) */
