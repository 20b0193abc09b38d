/* A link's load: a table that is uploaded in parts. */
#include "native.h"

static PyObject *none_unless_failed(gpuc_error *err)
{
    return err->status ? raise_error(err) : Py_NewRef(Py_None);
}

static PyObject *load_begin(PyObject *module UNUSED, PyObject *args)
{
    struct python_link *link;
    const char *name;
    int appends;
    gpuc_load_options options = {sizeof(options)};
    if (!PyArg_ParseTuple(args, "O&spz", link_ready, &link, &name, &appends, &options.device))
        return NULL;
    options.flags = appends ? GPUC_APPEND : 0;
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_load_free(link->load);
                gpuc_load_new(link->conn, name, &options, &link->load, &err));
    return none_unless_failed(&err);
}

static PyObject *load_write(PyObject *module UNUSED, PyObject *args)
{
    struct python_link *link;
    long long first_row;
    int kind;
    PyObject *columns;
    if (!PyArg_ParseTuple(args, "O&LiO!", link_ready, &link, &first_row, &kind, &PyTuple_Type,
                          &columns))
        return NULL;
    gpuc_value *rows = value_borrow(kind, columns);
    if (!rows)
        return NULL;
    gpuc_transfer_options options = interruptible_transfer(&(int64_t){0});
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_load_write(link->load, first_row, rows, &options, &err));
    gpuc_value_free(rows);
    return none_unless_failed(&err);
}

static PyObject *load_end(PyObject *module UNUSED, PyObject *args)
{
    struct python_link *link;
    int commits;
    if (!PyArg_ParseTuple(args, "O&p", link_ready, &link, &commits))
        return NULL;
    gpuc_error err = {0};
    if (commits)
        WITHOUT_GIL(gpuc_load_commit(link->load, &err));
    WITHOUT_GIL(gpuc_load_free(link->load));
    link->load = NULL;
    return none_unless_failed(&err);
}

PyMethodDef load_methods[] = {
    {"load_begin", load_begin, METH_VARARGS},
    {"load_end", load_end, METH_VARARGS},
    {"load_write", load_write, METH_VARARGS},
    {0},
};
