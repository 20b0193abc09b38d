/* Finds the devices that were asked for, and learns what each can do. */
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "device/opencl/opencl.h"
#include "device/opencl/self_test.h"

enum {
    MAX_PLATFORMS = 16,
    PCI_NVIDIA = 0x10de,
    PCI_AMD = 0x1002,
    PCI_INTEL = 0x8086,
};

/* A number that the driver does not give is 0. */
static uint64_t device_number(cl_device_id id, cl_device_info name)
{
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {.wide = 0};
    size_t size_bytes = 0;
    clGetDeviceInfo(id, name, sizeof value, &value, &size_bytes);
    return size_bytes == sizeof value.narrow ? value.narrow : value.wide;
}

/* For the caller to free. NULL if the driver does not give it. */
static char *device_string(cl_device_id id, cl_device_info name)
{
    size_t size_bytes = 0;
    clGetDeviceInfo(id, name, 0, NULL, &size_bytes);
    char *text = size_bytes ? calloc(size_bytes + 1, 1) : NULL;
    if (text)
        clGetDeviceInfo(id, name, size_bytes, text, NULL);
    return text;
}

static void copy_device_string(cl_device_id id, cl_device_info name, char *out, size_t capacity)
{
    char *text = device_string(id, name);
    snprintf(out, capacity, "%s", text ? text : "unknown");
    free(text);
}

static bool has_extension(cl_device_id id, const char *name)
{
    char *extensions = device_string(id, CL_DEVICE_EXTENSIONS);
    bool found = extensions && strstr(extensions, name);
    free(extensions);
    return found;
}

/* Whose driver it is: PoCL reports the maker of the processor as its vendor. */
static enum opencl_vendor find_vendor(cl_device_id id)
{
    cl_platform_id platform = NULL;
    char name[256] = "";
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (strstr(name, "Oclgrind"))
        return VENDOR_OCLGRIND;
    if (strstr(name, "Portable Computing Language"))
        return VENDOR_POCL;
    switch (device_number(id, CL_DEVICE_VENDOR_ID)) {
    case PCI_NVIDIA:
        return strstr(name, "NVIDIA") ? VENDOR_NVIDIA : VENDOR_OTHER;
    case PCI_AMD:
        return VENDOR_AMD;
    case PCI_INTEL:
        return VENDOR_INTEL;
    default:
        return VENDOR_OTHER;
    }
}

/* Oclgrind calls itself both a GPU and a CPU. */
static bool is_gpu(cl_device_id id)
{
    return device_number(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU &&
           find_vendor(id) != VENDOR_OCLGRIND;
}

static struct opencl_facts read_facts(cl_device_id id)
{
    struct opencl_facts facts = {
        .is_gpu = is_gpu(id),
        .vendor = find_vendor(id),
        .compute_units = (int)device_number(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .max_group_size = device_number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE),
        .local_memory_bytes = device_number(id, CL_DEVICE_LOCAL_MEM_SIZE),
        .max_argument_bytes = device_number(id, CL_DEVICE_MAX_PARAMETER_SIZE),
        .float_vector_width = (int)device_number(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
        .has_fp64 = has_extension(id, "cl_khr_fp64"),
        .has_int64_atomics = has_extension(id, "cl_khr_int64_base_atomics") &&
                             has_extension(id, "cl_khr_int64_extended_atomics"),
    };
    clGetDeviceInfo(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof facts.max_group_dims,
                    facts.max_group_dims, NULL);
    if (facts.vendor == VENDOR_NVIDIA)
        facts.compute_capability =
            (int)(device_number(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) * 10 +
                  device_number(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    return facts;
}

void opencl_learn_facts(struct opencl *cl)
{
    cl->facts = read_facts(cl->id);
    hidden_apply(cl);
    cl->max_allocation_bytes = device_number(cl->id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    uint64_t f32_config = device_number(cl->id, CL_DEVICE_SINGLE_FP_CONFIG);
    cl->rounds_correctly = f32_config & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;

    struct device_info *info = &cl->backend.info;
    info->kind = cl->facts.is_gpu ? DEVICE_GPU : DEVICE_CPU;
    info->memory_bytes = device_number(cl->id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->compute_units = cl->facts.compute_units;
    info->lacks_f64 = !cl->facts.has_fp64;
    info->lacks_int64_atomics = !cl->facts.has_int64_atomics;
    info->lacks_subnormals = !(f32_config & CL_FP_DENORM);
    info->lacks_correct_rounding = !cl->rounds_correctly;
    copy_device_string(cl->id, CL_DEVICE_NAME, info->model, sizeof info->model);
    copy_device_string(cl->id, CL_DRIVER_VERSION, info->driver, sizeof info->driver);
}

struct device_search {
    const struct device_options *options;
    cl_platform_id platforms[MAX_PLATFORMS];
    int n_platforms;
    struct backend **backends;
    int count;
    struct rejected_devices *rejected;
    struct error first_failure;
};

static enum status open_and_test(cl_device_id id, const struct device_options *options,
                                 struct backend **backend, struct error *err)
{
    TRY(opencl_open_device(id, options, backend, err));
    enum status status = options->runs_self_test ? self_test_require(opencl_of(*backend), err) : OK;
    if (status != OK)
        (*backend)->ops->close(*backend);
    return status;
}

static void reject(struct device_search *search, cl_device_id id, const struct error *why)
{
    struct rejected_device device;
    copy_device_string(id, CL_DEVICE_NAME, device.model, sizeof device.model);
    copy_device_string(id, CL_DRIVER_VERSION, device.driver, sizeof device.driver);
    snprintf(device.reason, sizeof device.reason, "%s", error_message(why));
    struct error failure = {0};
    error_set(&failure, why->status, "%s (driver %s) is not used: %s", device.model, device.driver,
              error_message(why));
    log_warning("%s", error_message(&failure));
    error_copy(&search->first_failure, &failure);
    error_clear(&failure);
    if (search->rejected->count < MAX_DEVICES)
        search->rejected->items[search->rejected->count++] = device;
}

/* A device that does not open or fails its self-test is passed over, since others may work. */
static void open_candidate(struct device_search *search, cl_device_id id)
{
    struct error err = {0};
    struct backend *backend;
    int cpu_threads = search->options->cpu_threads;
    if (open_and_test(id, search->options, &backend, &err) != OK) {
        reject(search, id, &err);
        error_clear(&err);
        return;
    }
    opencl_of(backend)->clears_memory = search->options->clears_memory;
    search->backends[search->count++] = backend;
    if (backend->info.kind == DEVICE_CPU && cpu_threads > 0 &&
        backend->info.compute_units > cpu_threads)
        log_warning("the driver of %s ignores --cpu-threads", backend->info.model);
}

static void open_kind(struct device_search *search, bool wants_gpus)
{
    for (int platform = 0; platform < search->n_platforms; platform++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint count = 0;
        cl_device_type type = wants_gpus ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
        if (clGetDeviceIDs(search->platforms[platform], type, MAX_DEVICES, ids, &count) !=
            CL_SUCCESS)
            continue;
        for (cl_uint index = 0; index < MIN(count, MAX_DEVICES); index++)
            if (is_gpu(ids[index]) == wants_gpus && search->count < MAX_DEVICES)
                open_candidate(search, ids[index]);
    }
}

static enum status fail_not_found(const struct device_search *search, struct error *err)
{
    const char *selection = search->options->selection;
    TRY(error_copy(err, &search->first_failure));
    if (strcmp(selection, "gpu") == 0)
        return FAIL(err, E_NOT_FOUND,
                    "found no GPU with an OpenCL driver; `gpucli doctor` says why");
    return FAIL(err, E_NOT_FOUND,
                "found no OpenCL %sdevice; the package pocl-opencl-icd provides one for the CPU, "
                "given a cache folder that it can write",
                strcmp(selection, "cpu") == 0 ? "CPU " : "");
}

enum status opencl_open(const struct device_options *options, struct backend **backends, int *count,
                        struct rejected_devices *rejected, struct error *err)
{
    struct device_search search = {.options = options, .backends = backends, .rejected = rejected};
    search.n_platforms = drivers_load(options, search.platforms, MAX_PLATFORMS);
    if (strcmp(options->selection, "cpu") != 0)
        open_kind(&search, true);
    if (strcmp(options->selection, "gpu") != 0)
        open_kind(&search, false);
    *count = search.count;
    enum status status = search.count > 0 ? OK : fail_not_found(&search, err);
    error_clear(&search.first_failure);
    return status;
}
