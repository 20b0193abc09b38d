/* A connection in a capsule, and the waits on it that Ctrl-C can end. */
#include "native.h"

#include <time.h>

static const char capsule_name[] = "_gpuc.link";

static struct python_link *open_link(PyObject *capsule)
{
    struct python_link *link = PyCapsule_GetPointer(capsule, capsule_name);
    if (link && !link->conn)
        return (struct python_link *)PyErr_Format(PyExc_ValueError, "the connection is closed");
    return link;
}

/* False if a signal's handler raised first. */
static bool wait_until_done(gpuc_job *job)
{
    while (!gpuc_job_done(job)) {
        gpuc_status status;
        WITHOUT_GIL(status = gpuc_job_wait(job, SIGNAL_CHECK_MS, NULL));
        if (status != GPUC_E_TIMEOUT && status != GPUC_E_CANCELLED)
            break;
        if (PyErr_CheckSignals() != 0)
            return false;
    }
    return true;
}

int link_ready(PyObject *capsule, void *out)
{
    struct python_link *link = *(struct python_link **)out = open_link(capsule);
    if (!link || (link->interrupted && !wait_until_done(link->interrupted)))
        return false;
    gpuc_job_free(link->interrupted);
    link->interrupted = NULL;
    return true;
}

bool link_finish(struct python_link *link, gpuc_job *job)
{
    if (!wait_until_done(job)) {
        link->interrupted = job;
        return false;
    }
    gpuc_error err = {0};
    if (gpuc_job_wait(job, 0, &err) == GPUC_OK)
        return true;
    gpuc_job_free(job);
    return raise_error(&err);
}

/* Taking the GIL can mean waiting for another thread, so most calls do not. */
static bool check_signals(void *context, uint64_t done_bytes UNUSED, uint64_t total_bytes UNUSED)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t *checked_ms = context, now_ms = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (*checked_ms == 0)
        *checked_ms = now_ms;
    if (now_ms - *checked_ms < SIGNAL_CHECK_MS)
        return true;
    *checked_ms = now_ms;
    PyGILState_STATE state = PyGILState_Ensure();
    bool carries_on = PyErr_CheckSignals() == 0;
    PyGILState_Release(state);
    return carries_on;
}

gpuc_transfer_options interruptible_transfer(int64_t *checked_ms)
{
    return (gpuc_transfer_options){sizeof(gpuc_transfer_options), check_signals, checked_ms};
}

static void free_link(PyObject *capsule)
{
    struct python_link *link = PyCapsule_GetPointer(capsule, capsule_name);
    gpuc_load_free(link->load);
    gpuc_disconnect(link->conn);
    free(link);
}

static PyObject *link_connect(PyObject *module UNUSED, PyObject *args)
{
    gpuc_connect_options options = {.size = sizeof(options)};
    int starts;
    unsigned long long timeout_ms;
    if (!PyArg_ParseTuple(args, "zzzpK", &options.socket_path, &options.space, &options.device,
                          &starts, &timeout_ms))
        return NULL;
    options.timeout_ms = timeout_ms;
    options.newest_type = GPUC_TIME;
    options.flags = starts ? 0 : GPUC_NO_START;
    struct python_link *link = calloc(1, sizeof(*link));
    if (!link)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(link, capsule_name, free_link);
    if (!capsule) {
        free(link);
        return NULL;
    }
    gpuc_error err = {0};
    WITHOUT_GIL(gpuc_connect(&options, &link->conn, &err));
    if (!err.status)
        return Py_BuildValue("NN", capsule,
                             PyUnicode_DecodeFSDefault(gpuc_socket_path(link->conn)));
    Py_DECREF(capsule);
    return raise_error(&err);
}

static PyObject *link_disconnect(PyObject *module UNUSED, PyObject *capsule)
{
    struct python_link *link = PyCapsule_GetPointer(capsule, capsule_name);
    if (!link)
        return NULL;
    gpuc_load_free(link->load);
    gpuc_disconnect(link->conn);
    *link = (struct python_link){0};
    Py_RETURN_NONE;
}

/* A failure here means that the connection is gone, and its handles with it. */
static PyObject *link_release(PyObject *module UNUSED, PyObject *args)
{
    PyObject *capsule;
    unsigned long long handle;
    int flushes;
    if (!PyArg_ParseTuple(args, "OKp", &capsule, &handle, &flushes))
        return NULL;
    struct python_link *link = PyCapsule_GetPointer(capsule, capsule_name);
    if (link && link->conn)
        WITHOUT_GIL(if (!gpuc_release(link->conn, handle, NULL) && flushes)
                        gpuc_flush(link->conn, NULL));
    return link ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef link_methods[] = {
    {"connect", link_connect, METH_VARARGS},
    {"disconnect", link_disconnect, METH_O},
    {"release", link_release, METH_VARARGS},
    {0},
};
