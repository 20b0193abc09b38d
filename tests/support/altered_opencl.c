/* Makes the first device of the real OpenCL driver into a lesser or a faulty one, for LD_PRELOAD.
 * GPUC_ALTERED_DEVICE lists what becomes of it:
 *
 *   gpu           it calls itself a GPU
 *   no-f64        it does not list that extension
 *   inexact       it has neither subnormals nor correctly rounded division
 *   newer         its driver has another version
 *   miscompiles   a loop that joins structs keeps only the last, as in Mesa 25.0
 *   no-compiler   no program builds
 *   crashes       building a program ends the process */
#include <CL/cl.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static cl_device_id altered;

static bool is(cl_device_id device, const char *alteration)
{
    const char *list = getenv("GPUC_ALTERED_DEVICE");
    return device == altered && list && strstr(list, alteration);
}

static cl_int answer_with(const void *value, size_t value_bytes, size_t size, void *param_value,
                          size_t *param_value_size_ret)
{
    if (param_value_size_ret)
        *param_value_size_ret = value_bytes;
    if (param_value)
        memcpy(param_value, value, value_bytes < size ? value_bytes : size);
    return CL_SUCCESS;
}

#define ANSWER(type, value) \
    answer_with(&(type){value}, sizeof(type), size, param_value, param_value_size_ret)
#define ANSWER_TEXT(text) answer_with(text, sizeof(text), size, param_value, param_value_size_ret)

/* Lists the CPU's devices whatever the type: the daemon asks each for its own. */
cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries,
                      cl_device_id *devices, cl_uint *num_devices)
{
    (void)type;
    cl_int code =
        REAL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, num_entries, devices, num_devices);
    if (code == CL_SUCCESS && devices && !altered)
        altered = devices[0];
    return code;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *param_value,
                       size_t *param_value_size_ret)
{
    if (name == CL_DEVICE_NAME && device == altered)
        return ANSWER_TEXT("altered device");
    if (name == CL_DEVICE_TYPE && is(device, "gpu"))
        return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
    if (name == CL_DEVICE_EXTENSIONS && is(device, "no-f64"))
        return ANSWER_TEXT("cl_khr_int64_base_atomics cl_khr_int64_extended_atomics");
    if (name == CL_DEVICE_SINGLE_FP_CONFIG && is(device, "inexact"))
        return ANSWER(cl_device_fp_config, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    if (name == CL_DRIVER_VERSION && is(device, "newer"))
        return ANSWER_TEXT("newer");
    return REAL(clGetDeviceInfo)(device, name, size, param_value, param_value_size_ret);
}

/* The text with `lines` put before the first `place`, for the caller to free. */
static char *insert_before(const char *text, const char *place, const char *lines)
{
    const char *at = strstr(text, place);
    char *edited = NULL;
    if (at && asprintf(&edited, "%.*s%s%s", (int)(at - text), text, lines, at) < 0)
        abort();
    return edited;
}

/* The daemon gives one text, which ends in a NUL byte. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    if (is(device, "crashes"))
        raise(SIGKILL);
    char *edited = NULL;
    if (is(device, "no-compiler"))
        edited = insert_before(*strings, "", "#error the compiler is missing\n");
    if (is(device, "miscompiles"))
        edited = insert_before(*strings, "INLINE long sum_of(", "#define sum_join(a, b) (b)\n");
    const char *text = edited ? edited : *strings;
    cl_program program =
        REAL(clCreateProgramWithSource)(context, count, &text, lengths, errcode_ret);
    free(edited);
    return program;
}
