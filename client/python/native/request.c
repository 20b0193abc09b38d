/* Pipeline requests and uploads. */
#include "native.h"

static bool read_integer(PyObject *number, gpuc_arg *arg)
{
    int overflow;
    *arg = gpuc_arg_int(arg->name, PyLong_AsLongLongAndOverflow(number, &overflow));
    if (overflow)
        *arg = gpuc_arg_uint(arg->name, PyLong_AsUnsignedLongLong(number));
    if (PyErr_Occurred())
        PyErr_Format(PyExc_OverflowError, "an integer must fit 64 bits; give it as a float");
    return !PyErr_Occurred();
}

static bool read_integers(PyObject *tuple, gpuc_arg *arg)
{
    Py_ssize_t count = PyTuple_Size(tuple);
    int64_t *items = calloc((size_t)count + 1, sizeof(*items));
    if (!items)
        return PyErr_NoMemory();
    *arg = (gpuc_arg){arg->name, GPUC_ARG_INTS, {.integers = {items, (size_t)count}}};
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        items[i] = PyLong_AsLongLong(PyTuple_GetItem(tuple, i));
    return !PyErr_Occurred();
}

static bool read_floats(PyObject *list, gpuc_arg *arg)
{
    Py_ssize_t count = PyList_Size(list);
    double *items = calloc((size_t)count + 1, sizeof(*items));
    if (!items)
        return PyErr_NoMemory();
    *arg = (gpuc_arg){arg->name, GPUC_ARG_FLOATS, {.reals = {items, (size_t)count}}};
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++)
        items[i] = PyFloat_AsDouble(PyList_GetItem(list, i));
    return !PyErr_Occurred();
}

static bool read_plain(PyObject *value, gpuc_arg *arg)
{
    if (value == Py_None)
        *arg = gpuc_arg_null(arg->name);
    else if (PyBool_Check(value))
        *arg = gpuc_arg_bool(arg->name, value == Py_True);
    else if (PyFloat_Check(value))
        *arg = gpuc_arg_float(arg->name, PyFloat_AsDouble(value));
    else if (PyLong_Check(value))
        return read_integer(value, arg);
    else if (PyTuple_Check(value))
        return read_integers(value, arg);
    else if (PyList_Check(value))
        return read_floats(value, arg);
    else if (PyArg_Parse(value, "s", &arg->as.string))
        arg->kind = GPUC_ARG_STRING;
    return !PyErr_Occurred();
}

static bool read_handle(PyObject *value, gpuc_arg *arg)
{
    *arg = gpuc_arg_handle(arg->name, PyLong_AsUnsignedLongLong(value));
    return !PyErr_Occurred();
}

static bool read_bindings(PyObject *bindings, bool (*read)(PyObject *, gpuc_arg *), gpuc_arg *args)
{
    PyObject *name, *value;
    for (Py_ssize_t place = 0; PyDict_Next(bindings, &place, &name, &value); args++)
        if (!PyArg_Parse(name, "s", &args->name) || !read(value, args))
            return false;
    return true;
}

static gpuc_job *submit(struct python_link *link, gpuc_request request, PyObject *plain,
                        PyObject *handles)
{
    request.n_args = (size_t)(PyDict_Size(plain) + PyDict_Size(handles));
    gpuc_arg *args = calloc(request.n_args + 1, sizeof(*args));
    if (!args)
        return (gpuc_job *)PyErr_NoMemory();
    request.args = args;
    gpuc_job *job = NULL;
    gpuc_error err = {0};
    if (read_bindings(plain, read_plain, args) &&
        read_bindings(handles, read_handle, args + PyDict_Size(plain)))
        WITHOUT_GIL(gpuc_submit(link->conn, &request, &job, &err));
    for (size_t i = 0; i < request.n_args; i++) {
        if (args[i].kind == GPUC_ARG_INTS)
            free((void *)args[i].as.integers.items);
        else if (args[i].kind == GPUC_ARG_FLOATS)
            free((void *)args[i].as.reals.items);
    }
    free(args);
    return job ? job : (gpuc_job *)raise_error(&err);
}

/* Gives the job once it has ended well. */
static gpuc_job *run(PyObject *args, uint64_t flags)
{
    struct python_link *link;
    gpuc_request request = {.size = sizeof(request), .flags = flags};
    PyObject *plain, *handles;
    if (!PyArg_ParseTuple(args, "O&sO!O!", link_ready, &link, &request.text, &PyDict_Type, &plain,
                          &PyDict_Type, &handles))
        return NULL;
    gpuc_job *job = submit(link, request, plain, handles);
    return job && link_finish(link, job) ? job : NULL;
}

static PyObject *run_for_results(PyObject *args, uint64_t flags,
                                 PyObject *(*take)(gpuc_job *job, size_t index))
{
    gpuc_job *job = run(args, flags);
    PyObject *results = job ? PyList_New((Py_ssize_t)gpuc_job_count(job)) : NULL;
    for (size_t i = 0; results && i < gpuc_job_count(job); i++) {
        PyObject *result = take(job, i);
        if (!result || PyList_SetItem(results, (Py_ssize_t)i, result) != 0)
            Py_CLEAR(results);
    }
    gpuc_job_free(job);
    return results;
}

static PyObject *take_contents(gpuc_job *job, size_t index)
{
    gpuc_transfer_options options = interruptible_transfer(&(int64_t){0});
    gpuc_error err = {0};
    gpuc_value *value;
    WITHOUT_GIL(gpuc_job_download(job, index, &options, &value, &err));
    return value ? value_wrap(value, true) : raise_error(&err);
}

static PyObject *take_handle(gpuc_job *job, size_t index)
{
    PyObject *description = value_describe(gpuc_job_describe(job, index));
    if (!description)
        return NULL;
    return Py_BuildValue("KN", (unsigned long long)gpuc_job_take(job, index), description);
}

static PyObject *request_fetch(PyObject *module UNUSED, PyObject *args)
{
    return run_for_results(args, GPUC_FETCH, take_contents);
}

static PyObject *request_keep(PyObject *module UNUSED, PyObject *args)
{
    return run_for_results(args, 0, take_handle);
}

static PyObject *request_explain(PyObject *module UNUSED, PyObject *args)
{
    gpuc_job *job = run(args, GPUC_EXPLAIN);
    PyObject *plan = job ? PyUnicode_FromString(gpuc_job_plan(job)) : NULL;
    gpuc_job_free(job);
    return plan;
}

static PyObject *request_upload(PyObject *module UNUSED, PyObject *args)
{
    gpuc_transfer_options options = interruptible_transfer(&(int64_t){0});
    struct python_link *link;
    int kind;
    PyObject *columns;
    if (!PyArg_ParseTuple(args, "O&iO!z", link_ready, &link, &kind, &PyTuple_Type, &columns,
                          &options.device))
        return NULL;
    gpuc_value *value = value_borrow(kind, columns);
    if (!value)
        return NULL;
    gpuc_handle handle;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_upload(link->conn, value, &options, &handle, &err));
    gpuc_value_free(value);
    return handle ? PyLong_FromUnsignedLongLong(handle) : raise_error(&err);
}

PyMethodDef request_methods[] = {
    {"explain", request_explain, METH_VARARGS},
    {"fetch", request_fetch, METH_VARARGS},
    {"keep", request_keep, METH_VARARGS},
    {"upload", request_upload, METH_VARARGS},
    {0},
};
