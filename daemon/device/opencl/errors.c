/* Turns a driver's error codes into failures. */
#include "device/opencl/opencl.h"

#define NAME(code) [-(code)] = #code

static const char *const NAMES[] = {
    NAME(CL_DEVICE_NOT_FOUND),
    NAME(CL_DEVICE_NOT_AVAILABLE),
    NAME(CL_COMPILER_NOT_AVAILABLE),
    NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAME(CL_OUT_OF_RESOURCES),
    NAME(CL_OUT_OF_HOST_MEMORY),
    NAME(CL_BUILD_PROGRAM_FAILURE),
    NAME(CL_MAP_FAILURE),
    NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAME(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
    NAME(CL_INVALID_VALUE),
    NAME(CL_INVALID_DEVICE),
    NAME(CL_INVALID_CONTEXT),
    NAME(CL_INVALID_COMMAND_QUEUE),
    NAME(CL_INVALID_MEM_OBJECT),
    NAME(CL_INVALID_BINARY),
    NAME(CL_INVALID_BUILD_OPTIONS),
    NAME(CL_INVALID_PROGRAM_EXECUTABLE),
    NAME(CL_INVALID_KERNEL_NAME),
    NAME(CL_INVALID_ARG_INDEX),
    NAME(CL_INVALID_ARG_VALUE),
    NAME(CL_INVALID_ARG_SIZE),
    NAME(CL_INVALID_KERNEL_ARGS),
    NAME(CL_INVALID_WORK_DIMENSION),
    NAME(CL_INVALID_WORK_GROUP_SIZE),
    NAME(CL_INVALID_WORK_ITEM_SIZE),
    NAME(CL_INVALID_OPERATION),
    NAME(CL_INVALID_BUFFER_SIZE),
    NAME(CL_INVALID_GLOBAL_WORK_SIZE),
};

enum {
    NVIDIA_ILLEGAL_ACCESS = -9999
};

static const char *code_name(cl_int code)
{
    if (code == NVIDIA_ILLEGAL_ACCESS)
        return "a kernel touched memory that is not its own";
    if (code < 0 && code > -(cl_int)ARRAY_LEN(NAMES) && NAMES[-code])
        return NAMES[-code];
    return "a driver error";
}

/* After a kernel faults, every call fails with a code that also has harmless causes. Only trying
 * something that cannot otherwise fail tells the two apart. */
static bool context_is_broken(struct opencl *cl)
{
    char byte;
    return cl->probe && clEnqueueReadBuffer(cl->side_queue, cl->probe, CL_TRUE, 0, 1, &byte, 0,
                                            NULL, NULL) != CL_SUCCESS;
}

static enum status code_status(struct opencl *cl, cl_int code)
{
    if (context_is_broken(cl))
        return E_DEVICE_LOST;
    bool is_full = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY ||
                   code == CL_INVALID_BUFFER_SIZE;
    return is_full ? E_MEMORY : E_DEVICE;
}

enum status opencl_check(struct opencl *cl, cl_int code, const char *action, struct error *err)
{
    if (code == CL_SUCCESS)
        return OK;
    enum status status = code_status(cl, code);
    return FAIL(err, status, "%s failed to %s: %s (%d)", cl->backend.info.model, action,
                code_name(code), code);
}
