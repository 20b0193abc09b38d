/* The module itself, and the conversions that all of its parts use. */
#include "native.h"

PyObject *raise_error(gpuc_error *err)
{
    PyObject *errors = PyErr_Occurred() ? NULL : PyImport_ImportModule("gpuc.errors");
    if (errors) {
        Py_XDECREF(PyObject_CallMethod(errors, "raise_status", "sy", gpuc_status_name(err->status),
                                       err->message));
        Py_DECREF(errors);
    }
    gpuc_error_clear(err);
    return NULL;
}

PyObject *list_of(const void *items, size_t count, size_t item_bytes,
                  PyObject *(*make)(const void *item))
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        PyObject *item = make((const char *)items + i * item_bytes);
        if (!item || PyList_SetItem(list, (Py_ssize_t)i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

const char **texts_of(PyObject *tuple, size_t *count)
{
    *count = (size_t)PyTuple_Size(tuple);
    const char **texts = calloc(*count + 1, sizeof(*texts));
    if (!texts)
        return (const char **)PyErr_NoMemory();
    for (size_t i = 0; i < *count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, (Py_ssize_t)i), "s", &texts[i])) {
            free(texts);
            return NULL;
        }
    }
    return texts;
}

PyMODINIT_FUNC PyInit__gpuc(void);
PyMODINIT_FUNC PyInit__gpuc(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_gpuc", .m_size = -1};
    PyObject *module = memory_init() ? PyModule_Create(&definition) : NULL;
    if (module && (PyModule_AddFunctions(module, arrow_methods) ||
                   PyModule_AddFunctions(module, inventory_methods) ||
                   PyModule_AddFunctions(module, link_methods) ||
                   PyModule_AddFunctions(module, load_methods) ||
                   PyModule_AddFunctions(module, request_methods) ||
                   PyModule_AddStringConstant(module, "VERSION", gpuc_version())))
        Py_CLEAR(module);
    return module;
}
