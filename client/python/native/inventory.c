/* The daemon's names, kernels, devices, counters and unfinished requests. */
#include "native.h"

static PyObject *wrap_device(const void *item)
{
    const gpuc_device *device = item;
    return Py_BuildValue("ssssKKK", device->name, device->kind, device->model, device->driver,
                         (unsigned long long)device->memory_bytes,
                         (unsigned long long)device->limit_bytes,
                         (unsigned long long)device->resident_bytes);
}

static PyObject *wrap_counter(const void *item)
{
    const gpuc_counter *counter = item;
    return Py_BuildValue("sK", counter->name, (unsigned long long)counter->value);
}

static PyObject *wrap_request(const void *item)
{
    const gpuc_request_info *request = item;
    return Py_BuildValue("KIIdssssK", (unsigned long long)request->id, request->uid, request->pid,
                         (double)request->age_ns / 1e9, request->kind, request->text,
                         request->waits_for, request->name, (unsigned long long)request->blocker);
}

/* Takes a list that the library made, or its failure to make one. */
static PyObject *take_list(void *items, size_t count, size_t item_bytes,
                           PyObject *(*wrap)(const void *item), gpuc_error *err)
{
    PyObject *list = err->status ? raise_error(err) : list_of(items, count, item_bytes, wrap);
    gpuc_list_free(items);
    return list;
}

static PyObject *list_names(PyObject *module UNUSED, PyObject *capsule)
{
    struct python_link *link;
    if (!link_ready(capsule, &link))
        return NULL;
    gpuc_value *values;
    size_t count;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_name_list(link->conn, &values, &count, &err));
    return take_list(values, count, sizeof(*values), value_describe, &err);
}

static PyObject *list_devices(PyObject *module UNUSED, PyObject *capsule)
{
    struct python_link *link;
    if (!link_ready(capsule, &link))
        return NULL;
    gpuc_device *devices;
    size_t count;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_device_list(link->conn, &devices, &count, &err));
    return take_list(devices, count, sizeof(*devices), wrap_device, &err);
}

static PyObject *list_counters(PyObject *module UNUSED, PyObject *capsule)
{
    struct python_link *link;
    if (!link_ready(capsule, &link))
        return NULL;
    gpuc_counter *counters;
    size_t count;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_counter_list(link->conn, &counters, &count, &err));
    return take_list(counters, count, sizeof(*counters), wrap_counter, &err);
}

static PyObject *list_requests(PyObject *module UNUSED, PyObject *capsule)
{
    struct python_link *link;
    if (!link_ready(capsule, &link))
        return NULL;
    gpuc_request_info *requests;
    size_t count;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_request_list(link->conn, &requests, &count, &err));
    return take_list(requests, count, sizeof(*requests), wrap_request, &err);
}

static PyObject *cancel_request(PyObject *module UNUSED, PyObject *args)
{
    struct python_link *link;
    PyObject *number;
    if (!PyArg_ParseTuple(args, "O&O", link_ready, &link, &number))
        return NULL;
    uint64_t id = PyLong_AsUnsignedLongLong(number);
    if (PyErr_Occurred())
        return NULL;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_request_cancel(link->conn, id, &err));
    return err.status ? raise_error(&err) : Py_NewRef(Py_None);
}

static PyObject *warm(PyObject *module UNUSED, PyObject *capsule)
{
    struct python_link *link;
    if (!link_ready(capsule, &link))
        return NULL;
    gpuc_warm_progress progress;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_warm(link->conn, NULL, &progress, &err));
    if (err.status)
        return raise_error(&err);
    return Py_BuildValue("KKi", (unsigned long long)progress.n_built,
                         (unsigned long long)progress.n_programs, progress.is_done);
}

static PyObject *register_kernels(PyObject *module UNUSED, PyObject *args)
{
    struct python_link *link;
    const char *source;
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&sO!", link_ready, &link, &source, &PyTuple_Type, &tuple))
        return NULL;
    gpuc_kernel_options options = {.size = sizeof(options)};
    options.defines = texts_of(tuple, &options.n_defines);
    if (!options.defines)
        return NULL;
    gpuc_value *kernels;
    size_t count;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_kernel_register(link->conn, source, &options, &kernels, &count, &err));
    free((void *)options.defines);
    return take_list(kernels, count, sizeof(*kernels), value_describe, &err);
}

/* NULL, with an exception, on failure. The caller frees the list. */
static const char **parse_names(PyObject *args, struct python_link **link, size_t *count)
{
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&O!", link_ready, link, &PyTuple_Type, &tuple))
        return NULL;
    return texts_of(tuple, count);
}

static PyObject *remove_names(PyObject *module UNUSED, PyObject *args)
{
    struct python_link *link;
    size_t count;
    const char **names = parse_names(args, &link, &count);
    if (!names)
        return NULL;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_name_remove(link->conn, names, count, &err));
    free(names);
    return err.status ? raise_error(&err) : Py_NewRef(Py_None);
}

static PyObject *wrap_name(const void *item)
{
    return PyUnicode_FromString(((const gpuc_value *)item)->name);
}

/* Gives the unsaved names that the functions among them use. */
static PyObject *save_names(PyObject *module UNUSED, PyObject *args)
{
    struct python_link *link;
    size_t count, n_unsaved;
    const char **names = parse_names(args, &link, &count);
    if (!names)
        return NULL;
    gpuc_value *unsaved;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_save_with_report(link->conn, names, count, &unsaved, &n_unsaved, &err));
    free(names);
    return take_list(unsaved, n_unsaved, sizeof(*unsaved), wrap_name, &err);
}

PyMethodDef inventory_methods[] = {
    {"cancel", cancel_request, METH_VARARGS},
    {"counters", list_counters, METH_O},
    {"devices", list_devices, METH_O},
    {"jobs", list_requests, METH_O},
    {"names", list_names, METH_O},
    {"register", register_kernels, METH_VARARGS},
    {"remove", remove_names, METH_VARARGS},
    {"save", save_names, METH_VARARGS},
    {"warm", warm, METH_O},
    {0},
};
