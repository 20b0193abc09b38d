/* Turns `--device` into open devices. Nothing stands in for what was asked: `gpu` without a GPU
 * fails, and the mock is only ever chosen by name. */
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "device/runtime.h"

static enum status parse_mock_count(const char *selection, int *count, struct error *err)
{
    const char *digits = strchr(selection, ':');
    char *end = "";
    long wanted = digits ? strtol(digits + 1, &end, 10) : 1;
    if (*end || wanted < 1 || wanted > MAX_DEVICES)
        return FAIL(err, E_INVALID, "the count in '%s' must be from 1 to %d", selection,
                    MAX_DEVICES);
    *count = (int)wanted;
    return OK;
}

static enum status open_mocks(const struct device_options *options, struct backend **backends,
                              int *count, struct error *err)
{
    TRY(parse_mock_count(options->selection, count, err));
    for (int index = 0; index < *count; index++) {
        enum status status = mock_open(options->hidden_features, &backends[index], err);
        if (status == OK)
            continue;
        while (index-- > 0)
            backends[index]->ops->close(backends[index]);
        return status;
    }
    return OK;
}

static enum status open_backends(const struct device_options *options, struct backend **backends,
                                 int *count, struct error *err)
{
    const char *selection = options->selection;
    if (strcmp(selection, "mock") == 0 || strncmp(selection, "mock:", strlen("mock:")) == 0)
        return open_mocks(options, backends, count, err);
    if (strcmp(selection, "auto") != 0 && strcmp(selection, "gpu") != 0 &&
        strcmp(selection, "cpu") != 0)
        return FAIL(err, E_INVALID, "unknown device '%s': choose auto, gpu, cpu or mock[:COUNT]",
                    selection);
#ifdef HAVE_OPENCL
    return opencl_open(options, backends, count, err);
#else
    return FAIL(err, E_UNSUPPORTED,
                "cannot open device '%s': this gpucd was built without OpenCL "
                "(-Dopencl=disabled) and has only --device mock",
                selection);
#endif
}

enum status device_set_open(const struct device_options *options, struct device_set **set,
                            struct error *err)
{
    struct backend *backends[MAX_DEVICES];
    int count = 0;
    *set = NULL;
    TRY(open_backends(options, backends, &count, err));
    TRY(device_set_new(options, backends, count, set, err));
    if (strcmp(options->selection, "auto") == 0) {
        const struct device_info *first = device_info(device_set_at(*set, 0));
        log_info("%snew arrays go to %s (%s)", first->kind == DEVICE_GPU ? "" : "found no GPU, so ",
                 first->name, first->model);
    }
    return OK;
}
