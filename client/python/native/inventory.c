/* The daemon's names, kernels, devices and counters. */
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

static PyObject *act_on_names(PyObject *args, __typeof__(gpuc_name_remove) *act)
{
    struct python_link *link;
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&O!", link_ready, &link, &PyTuple_Type, &tuple))
        return NULL;
    size_t count;
    const char **names = texts_of(tuple, &count);
    if (!names)
        return NULL;
    gpuc_error err = {0};
    WITHOUT_GIL(act(link->conn, names, count, &err));
    free(names);
    return err.status ? raise_error(&err) : Py_NewRef(Py_None);
}

static PyObject *remove_names(PyObject *module UNUSED, PyObject *args)
{
    return act_on_names(args, gpuc_name_remove);
}

static PyObject *save_names(PyObject *module UNUSED, PyObject *args)
{
    return act_on_names(args, gpuc_save);
}

PyMethodDef inventory_methods[] = {
    {"counters", list_counters, METH_O},
    {"devices", list_devices, METH_O},
    {"names", list_names, METH_O},
    {"register", register_kernels, METH_VARARGS},
    {"remove", remove_names, METH_VARARGS},
    {"save", save_names, METH_VARARGS},
    {0},
};
