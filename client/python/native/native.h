/* _gpuc: libgpuc for Python, on the stable ABI. It translates arguments and results, and releases
 * the GIL around all that blocks or copies. The gpuc package makes sure that one thread at a time
 * uses a link; _gpuc.pyi describes each function. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdlib.h>

#include "gpuc_arrow.h"

#define UNUSED __attribute__((unused))

#define WITHOUT_GIL(statement)                      \
    do {                                            \
        PyThreadState *saved = PyEval_SaveThread(); \
        statement;                                  \
        PyEval_RestoreThread(saved);                \
    } while (0)

enum {
    /* A signal that another thread takes interrupts nothing, so waits also look this often. */
    SIGNAL_CHECK_MS = 50
};

extern PyMethodDef arrow_methods[], inventory_methods[], link_methods[], load_methods[],
    request_methods[];

/* module.c */

/* Raises the failure, unless a signal's exception is already raised, and clears it. Gives NULL. */
PyObject *raise_error(gpuc_error *err);
/* A list of make(item) for each of `count` items. */
PyObject *list_of(const void *items, size_t count, size_t item_bytes,
                  PyObject *(*make)(const void *item));
/* The strings of a tuple, which must outlast them. Free the result with free. */
const char **texts_of(PyObject *tuple, size_t *count);

/* link.c */

struct python_link {
    gpuc_connection *conn;
    gpuc_job *interrupted; /* it carries on, and later requests would queue behind it */
    gpuc_load *load;       /* the one that is under way, or NULL */
};

/* A converter for "O&". It waits until the link is free for a request. */
int link_ready(PyObject *capsule, void *out);
/* Waits for a job, and gives true if it ended well. Otherwise takes it, and raises. */
bool link_finish(struct python_link *link, gpuc_job *job);
/* Options under which a signal's exception cancels a transfer. `checked_ms` starts at 0. */
gpuc_transfer_options interruptible_transfer(int64_t *checked_ms);

/* memory.c */

bool memory_init(void);
/* An object with the buffer protocol, which keeps `owner` alive. */
PyObject *memory_new(PyObject *owner, const void *data, int64_t size_bytes, bool is_writable);

/* values.c */

/* A value as a tuple, without its contents. */
PyObject *value_describe(const void *item);
/* The same with buffers for the contents. Takes `value`. */
PyObject *value_wrap(gpuc_value *value, bool is_writable);
/* A value that points into the buffers of a tuple of columns. Any thread may free it. */
gpuc_value *value_borrow(int kind, PyObject *columns);
