/* Arrow's PyCapsule interface, both ways. */
#include "native.h"

#include <string.h>

static const char schema_name[] = "arrow_schema", array_name[] = "arrow_array",
                  stream_name[] = "arrow_array_stream";

/* The second capsule is None if the first holds a stream. */
static gpuc_value *import(PyObject *first, PyObject *second, const gpuc_arrow_options *options)
{
    bool is_stream = second == Py_None;
    void *source = PyCapsule_GetPointer(first, is_stream ? stream_name : schema_name);
    void *array = source && !is_stream ? PyCapsule_GetPointer(second, array_name) : NULL;
    if (PyErr_Occurred())
        return NULL;
    gpuc_value *value;
    gpuc_error err = {0};
    WITHOUT_GIL(is_stream ? gpuc_arrow_import_stream(source, options, &value, &err)
                          : gpuc_arrow_import(source, array, options, &value, &err));
    return value ? value : (gpuc_value *)raise_error(&err);
}

static PyObject *notes_of(const gpuc_value *value)
{
    PyObject *notes = PyList_New(0);
    const char *note;
    for (size_t i = 0; notes && (note = gpuc_arrow_note(value, i)); i++) {
        PyObject *text = PyUnicode_DecodeUTF8(note, (Py_ssize_t)strlen(note), "replace");
        if (!text || PyList_Append(notes, text) != 0)
            Py_CLEAR(notes);
        Py_XDECREF(text);
    }
    return notes;
}

static PyObject *from_arrow(PyObject *module UNUSED, PyObject *args)
{
    PyObject *first, *second, *columns;
    int rounds_decimals, rounds_times, ignores_metadata;
    if (!PyArg_ParseTuple(args, "OOO!ppp", &first, &second, &PyTuple_Type, &columns,
                          &rounds_decimals, &rounds_times, &ignores_metadata))
        return NULL;
    gpuc_arrow_options options = {sizeof(options),
                                  (rounds_decimals ? GPUC_ARROW_DECIMALS_AS_F64 : 0) |
                                      (rounds_times ? GPUC_ARROW_ROUND_TIMES : 0) |
                                      (ignores_metadata ? GPUC_ARROW_IGNORE_METADATA : 0),
                                  .newest_type = GPUC_TIME};
    options.columns = texts_of(columns, &options.n_columns);
    gpuc_value *value = options.columns ? import(first, second, &options) : NULL;
    free((void *)options.columns);
    PyObject *notes = value ? notes_of(value) : NULL;
    if (!notes) {
        gpuc_value_free(value);
        return NULL;
    }
    return Py_BuildValue("NN", value_wrap(value, false), notes);
}

#define RELEASE_AS(type, memory)   \
    if (((type *)memory)->release) \
    ((type *)memory)->release(memory)

/* A consumer that has taken the struct has left it released. */
static void free_capsule(PyObject *capsule)
{
    const char *name = PyCapsule_GetName(capsule);
    void *memory = PyCapsule_GetPointer(capsule, name);
    if (name == schema_name) {
        RELEASE_AS(struct ArrowSchema, memory);
    } else if (name == array_name) {
        RELEASE_AS(struct ArrowArray, memory);
    } else {
        RELEASE_AS(struct ArrowArrayStream, memory);
    }
    free(memory);
}

static PyObject *capsule_new(const char *name, size_t size_bytes, void **memory)
{
    *memory = calloc(1, size_bytes);
    PyObject *capsule = *memory ? PyCapsule_New(*memory, name, free_capsule) : PyErr_NoMemory();
    if (!capsule) {
        free(*memory);
        *memory = NULL;
    }
    return capsule;
}

static gpuc_value *borrow_argument(PyObject *args)
{
    int kind;
    PyObject *columns;
    return PyArg_ParseTuple(args, "iO!", &kind, &PyTuple_Type, &columns)
               ? value_borrow(kind, columns)
               : NULL;
}

static PyObject *unless_failed(PyObject *result, gpuc_error *err)
{
    if (!err->status && !PyErr_Occurred())
        return result;
    Py_XDECREF(result);
    return raise_error(err);
}

static PyObject *to_arrow_array(PyObject *module UNUSED, PyObject *args)
{
    void *schema, *array;
    PyObject *pair =
        Py_BuildValue("NN", capsule_new(schema_name, sizeof(struct ArrowSchema), &schema),
                      capsule_new(array_name, sizeof(struct ArrowArray), &array));
    gpuc_value *value = pair ? borrow_argument(args) : NULL;
    gpuc_error err = {0};
    if (value)
        WITHOUT_GIL(gpuc_arrow_export(value, NULL, schema, array, &err));
    return unless_failed(pair, &err);
}

static PyObject *to_arrow_stream(PyObject *module UNUSED, PyObject *args)
{
    void *stream;
    PyObject *capsule = capsule_new(stream_name, sizeof(struct ArrowArrayStream), &stream);
    gpuc_value *value = capsule ? borrow_argument(args) : NULL;
    gpuc_error err = {0};
    if (value)
        WITHOUT_GIL(gpuc_arrow_export_stream(value, NULL, stream, &err));
    return unless_failed(capsule, &err);
}

PyMethodDef arrow_methods[] = {
    {"from_arrow", from_arrow, METH_VARARGS},
    {"to_arrow_array", to_arrow_array, METH_VARARGS},
    {"to_arrow_stream", to_arrow_stream, METH_VARARGS},
    {0},
};
