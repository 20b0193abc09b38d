/* Turns `--device` into open devices. Nothing stands in for what was asked: `gpu` without a GPU
 * fails, and the mock is only ever chosen by name.
 *
 * Devices are numbered in their drivers' order, so a name means the same device under every
 * selection. They are then listed with the full ones first, and new arrays go to the first. */
#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "device/runtime.h"

struct found_devices {
    struct backend *backends[MAX_DEVICES];
    int count;
    struct rejected_devices rejected;
};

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

/* "gpu" or "cpu" for that word, alone or with a number; else NULL. */
static const char *selected_kind(const char *selection)
{
    static const char *const KINDS[] = {"gpu", "cpu"};
    for (size_t index = 0; index < ARRAY_LEN(KINDS); index++) {
        size_t length = strlen(KINDS[index]);
        if (strncmp(selection, KINDS[index], length) == 0 &&
            !selection[length + strspn(selection + length, "0123456789")])
            return KINDS[index];
    }
    return NULL;
}

static enum status open_real_devices(const struct device_options *options, const char *kind,
                                     struct found_devices *found, struct error *err)
{
#ifdef HAVE_OPENCL
    struct device_options of_kind = *options;
    of_kind.selection = kind;
    return opencl_open(&of_kind, found->backends, &found->count, &found->rejected, err);
#else
    (void)kind;
    (void)found;
    return FAIL(err, E_UNSUPPORTED,
                "cannot open device '%s': this gpucd was built without OpenCL "
                "(-Dopencl=disabled) and has only --device mock",
                options->selection);
#endif
}

void device_builder_main(void)
{
#ifdef HAVE_OPENCL
    opencl_builder_main();
#endif
}

/* Closes the others. */
static enum status keep_only(const char *name, struct found_devices *found, struct error *err)
{
    struct text others = {0};
    int n_kept = 0;
    for (int index = 0; index < found->count; index++) {
        struct backend *backend = found->backends[index];
        if (strcmp(backend->info.name, name) == 0) {
            found->backends[n_kept++] = backend;
            continue;
        }
        text_printf(&others, "%s%s (%s)", others.length ? ", " : "", backend->info.name,
                    backend->info.model);
        backend->ops->close(backend);
    }
    found->count = n_kept;
    enum status status = n_kept ? OK
                                : FAIL(err, E_NOT_FOUND, "there is no device '%s'; found %s", name,
                                       text_string(&others));
    text_fini(&others);
    return status;
}

static bool is_full(const struct device_info *info)
{
    return !info->lacks_f64 && !info->lacks_int64_atomics;
}

/* Otherwise keeps their order, which has GPUs first. */
static void put_full_devices_first(struct found_devices *found)
{
    int n_full = 0;
    for (int index = 0; index < found->count; index++) {
        struct backend *backend = found->backends[index];
        if (!is_full(&backend->info))
            continue;
        for (int place = index; place > n_full; place--)
            found->backends[place] = found->backends[place - 1];
        found->backends[n_full++] = backend;
    }
}

static enum status open_backends(const struct device_options *options, struct found_devices *found,
                                 struct error *err)
{
    const char *selection = options->selection;
    if (strcmp(selection, "mock") == 0 || strncmp(selection, "mock:", strlen("mock:")) == 0)
        return open_mocks(options, found->backends, &found->count, err);
    const char *kind = strcmp(selection, "auto") == 0 ? selection : selected_kind(selection);
    if (!kind)
        return FAIL(err, E_INVALID,
                    "unknown device '%s': choose auto, gpu, cpu or mock[:COUNT], or a name from "
                    "`gpucli devices`, such as gpu1",
                    selection);
    TRY(open_real_devices(options, kind, found, err));
    backends_name(found->backends, found->count);
    put_full_devices_first(found);
    return strcmp(selection, kind) == 0 ? OK : keep_only(selection, found, err);
}

static void log_choice(const struct device_set *set)
{
    const struct device_info *first = device_info(device_set_at(set, 0));
    const char *reason = first->kind == DEVICE_GPU ? ""
                         : set->rejected.count     ? "found no GPU that works, so "
                                                   : "found no GPU, so ";
    for (int index = 1; index < set->count; index++)
        if (first->kind != DEVICE_GPU && device_info(set->devices[index])->kind == DEVICE_GPU)
            reason = "no GPU has both f64 and 64-bit atomics, so ";
    log_info("%snew arrays go to %s (%s)", reason, first->name, first->model);
}

enum status device_set_open(const struct device_options *options, struct device_set **set,
                            struct error *err)
{
    struct found_devices found = {0};
    *set = NULL;
    TRY(open_backends(options, &found, err));
    TRY(device_set_new(options, found.backends, found.count, set, err));
    (*set)->rejected = found.rejected;
    if (strcmp(options->selection, "auto") == 0)
        log_choice(*set);
    return OK;
}
