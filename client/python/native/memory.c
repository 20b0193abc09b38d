/* Memory of the library's, lent to Python without a copy. */
#include "native.h"

struct python_memory {
    PyObject base;
    PyObject *owner;
    void *data;
    Py_ssize_t size_bytes;
    bool is_writable;
};

static PyTypeObject *memory_type;

static int memory_get_buffer(PyObject *self, Py_buffer *view, int flags)
{
    const struct python_memory *memory = (const struct python_memory *)self;
    return PyBuffer_FillInfo(view, self, memory->data, memory->size_bytes, !memory->is_writable,
                             flags);
}

static void memory_dealloc(PyObject *self)
{
    Py_DECREF(((struct python_memory *)self)->owner);
    PyObject_Free(self);
    Py_DECREF((PyObject *)memory_type);
}

bool memory_init(void)
{
    static PyType_Slot slots[] = {
        {Py_bf_getbuffer, memory_get_buffer}, {Py_tp_dealloc, memory_dealloc}, {0}};
    static PyType_Spec spec = {"_gpuc.Memory", sizeof(struct python_memory),
                               .flags = Py_TPFLAGS_DISALLOW_INSTANTIATION, .slots = slots};
    memory_type = (PyTypeObject *)PyType_FromSpec(&spec);
    return memory_type;
}

PyObject *memory_new(PyObject *owner, const void *data, int64_t size_bytes, bool is_writable)
{
    static int64_t nothing; /* a buffer may be empty, but not NULL */
    struct python_memory *memory = PyObject_New(struct python_memory, memory_type);
    if (!memory)
        return NULL;
    memory->owner = Py_NewRef(owner);
    memory->data = data ? (void *)data : &nothing;
    memory->size_bytes = data ? size_bytes : 0;
    memory->is_writable = is_writable;
    return &memory->base;
}
