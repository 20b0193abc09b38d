/* Values as Python tuples, and back. Contents are never copied. */
#include "native.h"

enum {
    DATA,
    VALIDITY,
    OFFSETS,
    STRINGS,
    N_BUFFERS
};

static const char capsule_name[] = "_gpuc.value";

static PyObject *wrap_size(const void *size)
{
    return PyLong_FromLongLong(*(const int64_t *)size);
}

static PyObject *describe_array(const void *item)
{
    const gpuc_array *array = item;
    return Py_BuildValue("zsN", array->name, gpuc_array_type(array).text,
                         list_of(array->shape, (size_t)array->rank, sizeof(int64_t), wrap_size));
}

PyObject *value_describe(const void *item)
{
    const gpuc_value *value = item;
    return Py_BuildValue(
        "iNzssK", value->kind,
        list_of(value->arrays, value->n_arrays, sizeof(gpuc_array), describe_array), value->name,
        value->device, value->signature, (unsigned long long)value->size_bytes);
}

static PyObject *wrap_array(PyObject *owner, const gpuc_array *array, bool is_writable)
{
    int64_t count = gpuc_array_count(array);
    const gpuc_dictionary *strings = &array->dictionary;
    const void *starts[N_BUFFERS] = {array->data, array->validity, strings->offsets,
                                     strings->bytes};
    int64_t sizes[N_BUFFERS] = {count * (int64_t)gpuc_type_size(array->type), (count + 7) / 8,
                                (strings->count + 1) * (int64_t)sizeof(int64_t),
                                strings->count ? strings->offsets[strings->count] : 0};
    PyObject *buffers[N_BUFFERS];
    for (int i = 0; i < N_BUFFERS; i++)
        buffers[i] = starts[i] || i == DATA ? memory_new(owner, starts[i], sizes[i], is_writable)
                                            : PyBytes_FromString("");
    return Py_BuildValue("zsNNNNN", array->name, gpuc_array_type(array).text,
                         list_of(array->shape, (size_t)array->rank, sizeof(int64_t), wrap_size),
                         buffers[DATA], buffers[VALIDITY], buffers[OFFSETS], buffers[STRINGS]);
}

static void free_wrapped(PyObject *capsule)
{
    gpuc_value_free(PyCapsule_GetPointer(capsule, capsule_name));
}

PyObject *value_wrap(gpuc_value *value, bool is_writable)
{
    PyObject *owner = PyCapsule_New(value, capsule_name, free_wrapped);
    if (!owner) {
        gpuc_value_free(value);
        return NULL;
    }
    PyObject *columns = PyList_New((Py_ssize_t)value->n_arrays);
    for (size_t i = 0; columns && i < value->n_arrays; i++) {
        PyObject *column = wrap_array(owner, &value->arrays[i], is_writable);
        if (!column || PyList_SetItem(columns, (Py_ssize_t)i, column) != 0)
            Py_CLEAR(columns);
    }
    PyObject *wrapped = Py_BuildValue("iN", value->kind, columns);
    Py_DECREF(owner);
    return wrapped;
}

struct borrowed_value {
    gpuc_value value;  /* first, so that releasing it finds the rest */
    PyObject *columns; /* holds the names */
    Py_buffer (*buffers)[N_BUFFERS];
    gpuc_array arrays[];
};

static void release_borrowed(gpuc_value *value)
{
    struct borrowed_value *borrowed = (struct borrowed_value *)value;
    if (Py_IsInitialized()) { /* an Arrow library may hold an array past the interpreter's end */
        PyGILState_STATE state = PyGILState_Ensure();
        for (size_t i = 0; i < value->n_arrays * N_BUFFERS; i++)
            PyBuffer_Release(&borrowed->buffers[i / N_BUFFERS][i % N_BUFFERS]);
        Py_DECREF(borrowed->columns);
        PyGILState_Release(state);
    }
    free(borrowed->buffers);
    free(borrowed);
}

static bool read_shape(PyObject *shape, gpuc_array *array)
{
    Py_ssize_t rank = PyList_Size(shape);
    if (rank > GPUC_MAX_RANK)
        PyErr_Format(PyExc_ValueError, "an array has at most %d axes, not %zd", GPUC_MAX_RANK,
                     rank);
    for (; array->rank < rank && !PyErr_Occurred(); array->rank++)
        array->shape[array->rank] = PyLong_AsLongLong(PyList_GetItem(shape, array->rank));
    return !PyErr_Occurred();
}

static bool fills_its_shape(const gpuc_array *array, const Py_buffer *buffers)
{
    uint64_t count = (uint64_t)gpuc_array_count(array);
    const gpuc_dictionary *strings = &array->dictionary;
    return (uint64_t)buffers[DATA].len == count * gpuc_type_size(array->type) &&
           (!array->validity || (uint64_t)buffers[VALIDITY].len >= (count + 7) / 8) &&
           (!strings->count || strings->offsets[strings->count] <= buffers[STRINGS].len);
}

static bool borrow_array(PyObject *column, gpuc_array *array, Py_buffer *buffers)
{
    const char *type;
    PyObject *shape;
    if (!PyArg_Parse(column, "(zsO!y*y*y*y*)", &array->name, &type, &PyList_Type, &shape,
                     &buffers[DATA], &buffers[VALIDITY], &buffers[OFFSETS], &buffers[STRINGS]) ||
        !read_shape(shape, array))
        return false;
    int64_t n_offsets = buffers[OFFSETS].len / (int64_t)sizeof(int64_t);
    gpuc_array_set_type(array, type);
    array->data = buffers[DATA].buf;
    array->validity = buffers[VALIDITY].len ? buffers[VALIDITY].buf : NULL;
    array->dictionary = (gpuc_dictionary){n_offsets ? n_offsets - 1 : 0, buffers[OFFSETS].buf,
                                          buffers[STRINGS].buf};
    if (!fills_its_shape(array, buffers))
        PyErr_SetString(PyExc_ValueError, "an array's buffers do not match its type and shape");
    return !PyErr_Occurred();
}

gpuc_value *value_borrow(int kind, PyObject *columns)
{
    size_t count = (size_t)PyTuple_Size(columns);
    struct borrowed_value *borrowed = calloc(1, sizeof(*borrowed) + count * sizeof(gpuc_array));
    if (!borrowed || !(borrowed->buffers = calloc(count + 1, sizeof(*borrowed->buffers)))) {
        free(borrowed);
        return (gpuc_value *)PyErr_NoMemory();
    }
    borrowed->value =
        (gpuc_value){(gpuc_kind)kind, count, borrowed->arrays, .release = release_borrowed};
    borrowed->columns = Py_NewRef(columns);
    for (size_t i = 0; i < count; i++) {
        PyObject *column = PyTuple_GetItem(columns, (Py_ssize_t)i);
        if (!borrow_array(column, &borrowed->arrays[i], borrowed->buffers[i])) {
            gpuc_value_free(&borrowed->value);
            return NULL;
        }
    }
    return &borrowed->value;
}
