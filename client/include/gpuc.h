/* libgpuc: the C interface to gpucd, a daemon that keeps arrays on a GPU and computes on them.
 *
 *     gpuc_error err = {0};
 *     gpuc_connection *conn;
 *     gpuc_job *job;
 *     gpuc_value *total;
 *     gpuc_request request = {.size = sizeof(request), .text = "sum(a)", .flags = GPUC_FETCH};
 *     if (gpuc_connect(NULL, &conn, &err) || gpuc_run(conn, &request, &job, &err) ||
 *         gpuc_job_download(job, 0, NULL, &total, &err))
 *         fprintf(stderr, "%s\n", err.message);
 *
 * Errors. A function that can fail gives a status and describes the failure in `err`, which may be
 * NULL. Its outputs are then NULL or 0. The library never prints, exits or handles a signal.
 *
 * Threads and processes. One thread at a time may use a connection, its jobs and its buffers;
 * separate connections are independent. No thread runs between calls, so a program may fork. The
 * child makes its own connection, and may only disconnect one that it inherited.
 *
 * Blocking. A function waits for the daemon's answer unless it says otherwise. The requests of a
 * connection take effect in the order made.
 *
 * Growth. A struct that begins with `size` gains fields in later versions: set `size` to its
 * sizeof and leave unused fields zero, which always means the default. A NULL pointer to options
 * means all defaults. Other structs keep their size; leave their `reserved` fields zero. */
#ifndef GPUC_H
#define GPUC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, such as "0.1.0". */
const char *gpuc_version(void);

/* ---- Errors ---- */

typedef enum gpuc_status {
    GPUC_OK = 0,
    GPUC_E_INVALID = 1,      /* an argument that is wrong in a way no other code names */
    GPUC_E_SYNTAX = 2,       /* pipeline text that does not parse */
    GPUC_E_TYPE = 3,         /* an element type or kind of value that an operation does not take */
    GPUC_E_SHAPE = 4,        /* shapes that do not fit together, or one too large to exist */
    GPUC_E_RANGE = 5,        /* an index out of range */
    GPUC_E_VALUE = 6,        /* division by zero, or a cast that would change a value */
    GPUC_E_NOT_FOUND = 7,    /* no such name, function, column or device */
    GPUC_E_HANDLE = 8,       /* a handle that is unknown, released or consumed */
    GPUC_E_MEMORY = 9,       /* out of device or host memory */
    GPUC_E_LIMIT = 10,       /* past a documented limit */
    GPUC_E_COMPILE = 11,     /* a kernel that does not build; the message holds its log */
    GPUC_E_DEVICE = 12,      /* a driver error, or values on different devices */
    GPUC_E_DEVICE_LOST = 13, /* the device, or the engine that held it, is gone */
    GPUC_E_UNSUPPORTED = 14, /* something that this build or device cannot do */
    GPUC_E_PROTOCOL = 15,    /* a malformed frame or message */
    GPUC_E_NO_DAEMON = 16,   /* no daemon answers, or the connection broke */
    GPUC_E_TIMEOUT = 17,
    GPUC_E_CANCELLED = 18,
    GPUC_E_PERMISSION = 19,
    GPUC_E_IO = 20,
    GPUC_E_INTERNAL = 21,
    GPUC_E_ABORTED = 22, /* gpuc_request_cancel ended the request, which changed no name */
    GPUC_E_DEADLINE = 23 /* its `timeout_ms` ended the request, which changed no name */
} gpuc_status;

/* Starts zeroed. A failure replaces what it held, and a success leaves it alone. */
typedef struct gpuc_error {
    gpuc_status status;
    const char *message; /* of any length, maybe several lines; never NULL after a failure */
} gpuc_error;

/* Frees the message and zeroes the error. */
void gpuc_error_clear(gpuc_error *err);
/* A short fixed name, such as "not_found". */
const char *gpuc_status_name(gpuc_status status);

/* ---- Connections ---- */

typedef struct gpuc_connection gpuc_connection;

enum {
    GPUC_NO_START = 1 /* fail with GPUC_E_NO_DAEMON rather than start a private daemon */
};

typedef struct gpuc_connect_options {
    size_t size;
    const char *socket_path; /* use only this socket, and start no daemon */
    const char *space;       /* by default $GPUC_SPACE, else the user's own */
    const char *device; /* where new arrays go, such as "gpu1"; by default the daemon's choice */
    uint64_t flags;
    uint64_t timeout_ms; /* for each request that sets none, transfers and saves included */
    /* The last gpuc_type that your program can read; by default GPUC_STR. Downloading an array of a
     * later one is GPUC_E_TYPE, though a description may have any. */
    uint64_t newest_type;
} gpuc_connect_options;

/* Connects to $GPUC_SOCKET if that is set, else to the user's socket, else to the system's. If
 * neither of those answers it starts a private daemon; programs that do so at once share one. */
gpuc_status gpuc_connect(const gpuc_connect_options *options, gpuc_connection **conn,
                         gpuc_error *err);
/* Frees the connection with its handles, jobs and shared buffers, and does not wait: requests that
 * have not finished may be abandoned, so call gpuc_sync first if they matter. Accepts NULL. */
void gpuc_disconnect(gpuc_connection *conn);
/* Lasts as long as the connection. */
const char *gpuc_socket_path(const gpuc_connection *conn);
/* Waits for every request made so far. Reports the first failure, since the last call, of a
 * request made with gpuc_queue. */
gpuc_status gpuc_sync(gpuc_connection *conn, gpuc_error *err);
/* Ends the daemon, and with it every unsaved name. Returns once its socket is gone. */
gpuc_status gpuc_stop(gpuc_connection *conn, gpuc_error *err);

/* ---- Values ---- */

#define GPUC_MAX_RANK 8

typedef enum gpuc_type {
    GPUC_TYPE_NONE = 0,
    GPUC_BOOL = 1, /* one byte; any that is not 0 uploads as true */
    GPUC_I8 = 2,
    GPUC_I16 = 3,
    GPUC_I32 = 4,
    GPUC_I64 = 5,
    GPUC_U8 = 6,
    GPUC_U16 = 7,
    GPUC_U32 = 8,
    GPUC_U64 = 9,
    GPUC_F16 = 10,
    GPUC_BF16 = 11,
    GPUC_F32 = 12,
    GPUC_F64 = 13,
    GPUC_DATE = 14,      /* int32_t days since 1970-01-01 */
    GPUC_TIMESTAMP = 15, /* int64_t microseconds since 1970-01-01, in no zone */
    GPUC_STR = 16,       /* int32_t codes into the array's dictionary */
    GPUC_DECIMAL = 17,   /* gpuc_decimal, whatever the array's precision */
    GPUC_DURATION = 18,  /* int64_t microseconds */
    GPUC_TIME = 19       /* int64_t microseconds since midnight, up to a whole day */
} gpuc_type;

/* The digits of a decimal as a 128-bit two's complement integer, as in Arrow: with a scale of 2,
 * {1999, 0} is 19.99. */
typedef struct gpuc_decimal {
    uint64_t low;
    int64_t high;
} gpuc_decimal;

/* The name that pipelines use, such as "f32". */
const char *gpuc_type_name(gpuc_type type);
/* GPUC_TYPE_NONE if `name` is no type, or a decimal: see gpuc_array_set_type. */
gpuc_type gpuc_type_from_name(const char *name);
/* Bytes for each element; 0 if `type` is no type. */
size_t gpuc_type_size(gpuc_type type);

/* String i is the UTF-8 from bytes[offsets[i]] up to bytes[offsets[i + 1]]. An upload may have any
 * order and repeats. A download holds only strings that are used, and is sorted by bytes and unique
 * unless you ask for `any_string_order`. */
typedef struct gpuc_dictionary {
    int64_t count;
    const int64_t *offsets; /* count + 1 of them */
    const char *bytes;
} gpuc_dictionary;

/* An array in host memory, or only its description. */
typedef struct gpuc_array {
    const char *name; /* of a table's column; else NULL */
    gpuc_type type;
    int rank; /* 0 for a scalar */
    int64_t shape[GPUC_MAX_RANK];
    /* Contiguous, last axis fastest. To upload a GPUC_STR whose dictionary has a string for each
     * element, in order, it may be NULL. */
    const void *data;
    /* NULL if nothing is null. As in Arrow, element i is valid if bit i + validity_offset is set,
     * counting from each byte's lowest. The offset of a download is 0. */
    const uint8_t *validity;
    int64_t validity_offset;
    gpuc_dictionary dictionary; /* of GPUC_STR */
    bool nullable;              /* set by the library: the array may hold nulls */
    uint8_t precision, scale;   /* of GPUC_DECIMAL: 1 to 38 digits, and those after the point */
    uint64_t reserved[4];
} gpuc_array;

typedef struct gpuc_type_label {
    char text[24];
} gpuc_type_label;

/* The array's type as pipelines write it, such as "f32" or "decimal(12, 2)". */
gpuc_type_label gpuc_array_type(const gpuc_array *array);
/* Sets `type`, `precision` and `scale` from such a name. False if it is no type. */
bool gpuc_array_set_type(gpuc_array *array, const char *name);
/* The product of the shape. */
int64_t gpuc_array_count(const gpuc_array *array);

static inline bool gpuc_array_is_valid(const gpuc_array *array, int64_t index)
{
    int64_t bit = index + array->validity_offset;
    return !array->validity || (array->validity[bit / 8] >> (bit % 8) & 1);
}

typedef enum gpuc_kind {
    GPUC_ARRAY = 0,
    GPUC_TABLE = 1,
    GPUC_PIPELINE = 2, /* a stored function or a prepared pipeline */
    GPUC_KERNEL = 3,
    GPUC_UNREADABLE = 4, /* a saved file whose head is damaged, or that a later release wrote */
    GPUC_MODEL = 5       /* a function with its weights */
} gpuc_kind;

typedef enum gpuc_saved {
    GPUC_UNSAVED = 0,
    GPUC_SAVED = 1,
    GPUC_CHANGED = 2, /* a restart would bring back an older value */
    GPUC_DAMAGED = 3  /* the saved copy cannot be read */
} gpuc_saved;

/* What is uploaded, downloaded or described. An upload reads only the first three fields, and
 * a model's `source`. */
typedef struct gpuc_value {
    gpuc_kind kind;
    size_t n_arrays; /* 1 for an array; a table's columns, which agree in their first axis */
    const gpuc_array *arrays;
    const char *name;      /* if it was found by name; else NULL */
    const char *device;    /* "" for what lives on none */
    const char *signature; /* of a pipeline, kernel or model; else "" */
    uint64_t size_bytes;   /* on the device */
    /* If not NULL, what gpuc_value_free calls. Set it in a value of your own to hand that over. */
    void (*release)(struct gpuc_value *value);
    gpuc_saved saved; /* if it was found by name */
    /* To upload a model: `fn` statements, of which the last is the model. It sees `arrays`, its
     * weights, by their names. */
    const char *source;
    uint64_t reserved[1];
} gpuc_value;

/* Frees a value that the library made, with all that it points to. Such a value does not depend on
 * its connection. Accepts NULL. */
void gpuc_value_free(gpuc_value *value);

/* ---- Handles and names ---- */

/* A value that the daemon holds for one connection. The number means nothing, and 0 is no handle.
 * Using one that was released or moved, or that came from another connection or an earlier daemon,
 * is GPUC_E_HANDLE. */
typedef uint64_t gpuc_handle;

/* Does not wait, and requests already made still see the value. The release travels with the next
 * request, so call gpuc_flush to give memory back before going idle. Accepts 0. */
gpuc_status gpuc_release(gpuc_connection *conn, gpuc_handle handle, gpuc_error *err);
/* Sends the releases that are waiting for a request. Does not wait for the daemon. */
gpuc_status gpuc_flush(gpuc_connection *conn, gpuc_error *err);
/* Moves a value to `device` and consumes `handle`. After a failure `handle` is still good. */
gpuc_status gpuc_move(gpuc_connection *conn, gpuc_handle handle, const char *device,
                      gpuc_handle *moved, gpuc_error *err);
/* The description of a value: its arrays have no data, validity or dictionary. */
gpuc_status gpuc_describe(gpuc_connection *conn, gpuc_handle handle, gpuc_value **value,
                          gpuc_error *err);

/* A name outlives connections. It is letters, digits and `_`, and does not begin with a digit. */
gpuc_status gpuc_name_describe(gpuc_connection *conn, const char *name, gpuc_value **value,
                               gpuc_error *err);
/* A handle to the name's present value, which later changes of the name do not affect. */
gpuc_status gpuc_name_open(gpuc_connection *conn, const char *name, gpuc_handle *handle,
                           gpuc_error *err);
/* Gives `name` the handle's value, replacing any other. The handle stays yours. */
gpuc_status gpuc_name_bind(gpuc_connection *conn, const char *name, gpuc_handle handle,
                           gpuc_error *err);
/* Makes the names' present values outlive the daemon, and returns once they are on its disk. If one
 * does not exist or cannot be written, no saved copy changes. */
gpuc_status gpuc_save(gpuc_connection *conn, const char *const *names, size_t n_names,
                      gpuc_error *err);
/* The same, and describes the names that the functions among them use, directly or not, and that
 * are unsaved or changed. Free the list with gpuc_list_free. */
gpuc_status gpuc_save_with_report(gpuc_connection *conn, const char *const *names, size_t n_names,
                                  gpuc_value **unsaved, size_t *n_unsaved, gpuc_error *err);
/* Removes all of the names, with their saved copies, or, if one does not exist, none. */
gpuc_status gpuc_name_remove(gpuc_connection *conn, const char *const *names, size_t n_names,
                             gpuc_error *err);
/* Descriptions of all names, sorted. Free the list, as a whole, with gpuc_list_free. */
gpuc_status gpuc_name_list(gpuc_connection *conn, gpuc_value **values, size_t *n_values,
                           gpuc_error *err);
/* The same for the daemon's built-in functions, as pipelines with a name and a signature. */
gpuc_status gpuc_function_list(gpuc_connection *conn, gpuc_value **values, size_t *n_values,
                               gpuc_error *err);
/* Frees a list that the library made, with all that it points to. Accepts NULL. */
void gpuc_list_free(void *list);

/* ---- Transfers ---- */

typedef struct gpuc_transfer_options {
    size_t size;
    /* Called on the calling thread as a large transfer advances. Returning false ends the transfer
     * with GPUC_E_CANCELLED. It must not use the connection. */
    bool (*progress)(void *context, uint64_t done_bytes, uint64_t total_bytes);
    void *progress_context;
    /* Uploads: where the value goes, if not to the connection's device. */
    const char *device;
    /* Downloads: a run of the first axis, cut short at its end. A negative `first_row` counts from
     * the end, and 0 rows means all the rest. */
    int64_t first_row;
    int64_t n_rows;
    /* Downloads of one array: your memory for its data, perhaps in a shared buffer. */
    void *into;
    size_t into_bytes;
    /* Downloads: a dictionary may be in any order and have repeats, which saves sorting it. */
    bool any_string_order;
} gpuc_transfer_options;

/* Copy an array or table to a device, under a new handle or a name. The memory is yours again when
 * they return, and a failure leaves the name as it was. */
gpuc_status gpuc_upload(gpuc_connection *conn, const gpuc_value *value,
                        const gpuc_transfer_options *options, gpuc_handle *handle, gpuc_error *err);
gpuc_status gpuc_put(gpuc_connection *conn, const char *name, const gpuc_value *value,
                     const gpuc_transfer_options *options, gpuc_error *err);
/* Copy an array or table from its device. Free it with gpuc_value_free. */
gpuc_status gpuc_download(gpuc_connection *conn, gpuc_handle handle,
                          const gpuc_transfer_options *options, gpuc_value **value,
                          gpuc_error *err);
gpuc_status gpuc_get(gpuc_connection *conn, const char *name, const gpuc_transfer_options *options,
                     gpuc_value **value, gpuc_error *err);

/* Zeroed, page-aligned memory that the daemon shares. A device copies straight from `data` or to
 * `into` that lies in it, at the full speed of its bus. The first transfer pins it, so reuse it. */
gpuc_status gpuc_buffer_new(gpuc_connection *conn, size_t size_bytes, void **memory,
                            gpuc_error *err);
/* Does not wait. Accepts NULL. */
void gpuc_buffer_free(gpuc_connection *conn, void *memory);

/* ---- Loads ---- */

/* A table or array that is uploaded some rows at a time, and then given to a name all at once. */
typedef struct gpuc_load gpuc_load;

enum {
    /* The rows follow the name's own, on its device and with its types. Columns are matched by
     * name, and numbers, or dates and timestamps, are cast safely. */
    GPUC_APPEND = 1
};

typedef struct gpuc_load_options {
    size_t size;
    uint64_t flags;
    const char *device; /* if not the connection's */
} gpuc_load_options;

/* Free it before its connection. */
gpuc_status gpuc_load_new(gpuc_connection *conn, const char *name, const gpuc_load_options *options,
                          gpuc_load **load, gpuc_error *err);
/* The description of what it appends to, which lasts as long as the load; else NULL. */
const gpuc_value *gpuc_load_existing(const gpuc_load *load);
/* Uploads the rows from `first_row` on, of some or all columns, in place of any that were written
 * there before. Writes may come in any order, and are best some tens of megabytes each. Columns are
 * ordered as they first appear. Rows that are all null, or never written, take their column's type.
 * Only the progress fields of `options` are read. After a failure the load can only be freed. */
gpuc_status gpuc_load_write(gpuc_load *load, int64_t first_row, const gpuc_value *rows,
                            const gpuc_transfer_options *options, gpuc_error *err);
/* Joins the rows on the device, with room for one column more, and changes the name. Whatever the
 * outcome, the load can then only be freed. */
gpuc_status gpuc_load_commit(gpuc_load *load, gpuc_error *err);
/* Without a commit, the name stays as it was. Does not wait. Accepts NULL. */
void gpuc_load_free(gpuc_load *load);

/* ---- Requests ---- */

typedef enum gpuc_arg_kind {
    GPUC_ARG_HANDLE = 0,
    GPUC_ARG_INT = 1, /* numbers act as literals in a pipeline do */
    GPUC_ARG_UINT = 2,
    GPUC_ARG_FLOAT = 3,
    GPUC_ARG_BOOL = 4,
    GPUC_ARG_STRING = 5, /* also gives a type, by its name */
    GPUC_ARG_NULL = 6,
    GPUC_ARG_INTS = 7,  /* a list, such as a shape */
    GPUC_ARG_FLOATS = 8 /* an f64 array, which takes a typed parameter's type */
} gpuc_arg_kind;

typedef struct gpuc_arg {
    const char *name; /* a keyword, or what a pipeline calls it; NULL for a positional argument */
    gpuc_arg_kind kind;
    union {
        gpuc_handle handle;
        int64_t integer;
        uint64_t unsigned_integer;
        double real;
        bool boolean;
        const char *string;
        struct {
            const int64_t *items;
            size_t count;
        } integers;
        struct {
            const double *items;
            size_t count;
        } reals;
    } as;
} gpuc_arg;

gpuc_arg gpuc_arg_handle(const char *name, gpuc_handle handle);
gpuc_arg gpuc_arg_int(const char *name, int64_t integer);
gpuc_arg gpuc_arg_uint(const char *name, uint64_t unsigned_integer);
gpuc_arg gpuc_arg_float(const char *name, double real);
gpuc_arg gpuc_arg_bool(const char *name, bool boolean);
gpuc_arg gpuc_arg_string(const char *name, const char *string);
gpuc_arg gpuc_arg_null(const char *name);
gpuc_arg gpuc_arg_ints(const char *name, const int64_t *items, size_t count);
gpuc_arg gpuc_arg_floats(const char *name, const double *items, size_t count);

enum {
    GPUC_FETCH = 1,   /* small results come with the reply, so reading them costs no second trip */
    GPUC_CHECK = 2,   /* only check the request: nothing runs and no name changes */
    GPUC_EXPLAIN = 4, /* as GPUC_CHECK, and report the plan: see gpuc_job_plan */
    GPUC_PROFILE = 8  /* time each step: see gpuc_job_steps */
};

/* Set one of `function`, `text` and `handle`. Nothing in it need outlast the call that takes it. */
typedef struct gpuc_request {
    size_t size;
    const char *function; /* a kernel request: one built-in, stored function or user's kernel */
    const char *text;     /* a pipeline request, whose results are its bare expressions */
    gpuc_handle handle;   /* a function from gpuc_name_open, or a pipeline from gpuc_prepare */
    const gpuc_arg *args; /* a function's arguments, or a pipeline's bindings, which need names */
    size_t n_args;
    uint64_t flags;
    const char *device; /* where new arrays go, if not to the connection's device */
    /* It ends with GPUC_E_DEADLINE if it is unfinished this long after the daemon began it. */
    uint64_t timeout_ms;
} gpuc_request;

/* Parses a pipeline once, to be run many times by handle with other bindings. */
gpuc_status gpuc_prepare(gpuc_connection *conn, const char *text, gpuc_handle *handle,
                         gpuc_error *err);

/* Sends a request and does not wait: the cheapest way to chain work. Its first `n_results` results
 * get handles, which are yours and usable at once. If it fails, so does whatever uses them, and so
 * does the next gpuc_sync. Blocks only while the daemon is too far behind. */
gpuc_status gpuc_queue(gpuc_connection *conn, const gpuc_request *request, gpuc_handle *results,
                       size_t n_results, gpuc_error *err);

/* A request that is followed to its end. It owns its results. */
typedef struct gpuc_job gpuc_job;

/* Sends a request and does not wait. */
gpuc_status gpuc_submit(gpuc_connection *conn, const gpuc_request *request, gpuc_job **job,
                        gpuc_error *err);
/* Sends a request and waits until it ends, whatever signals arrive. `job` may be NULL. */
gpuc_status gpuc_run(gpuc_connection *conn, const gpuc_request *request, gpuc_job **job,
                     gpuc_error *err);
/* Gives the request's status once it has ended. Before that, gives GPUC_E_TIMEOUT after
 * `timeout_ms` (negative for never), or GPUC_E_CANCELLED when a signal handler has run: the request
 * carries on, and you may wait again. To abandon it, disconnect or cancel it. */
gpuc_status gpuc_job_wait(gpuc_job *job, int timeout_ms, gpuc_error *err);
/* Whether the job has ended, as far as any wait has seen. */
bool gpuc_job_done(const gpuc_job *job);
/* Releases the results that were not taken. An unfinished request carries on. Accepts NULL. */
void gpuc_job_free(gpuc_job *job);

/* For an event loop: readable when a reply is coming. Then call gpuc_job_wait with a timeout of 0.
 * Any call may take in other jobs' replies, so check gpuc_job_done before polling again. Do not
 * read, write or close it. */
int gpuc_descriptor(const gpuc_connection *conn);

/* The rest describe a job that has ended well. What they point to lasts as long as the job. */
size_t gpuc_job_count(const gpuc_job *job);
/* NULL if there is no such result. */
const gpuc_value *gpuc_job_describe(const gpuc_job *job, size_t index);
/* As gpuc_download. */
gpuc_status gpuc_job_download(gpuc_job *job, size_t index, const gpuc_transfer_options *options,
                              gpuc_value **value, gpuc_error *err);
/* Makes a result's handle yours to release. 0 if there is no such result or it was taken. */
gpuc_handle gpuc_job_take(gpuc_job *job, size_t index);
/* Lines of text for people; "" without GPUC_EXPLAIN. */
const char *gpuc_job_plan(const gpuc_job *job);

typedef struct gpuc_step {
    const char *description;
    const char *device;
    uint64_t start_ns; /* on CLOCK_MONOTONIC */
    uint64_t duration_ns;
    uint64_t bytes; /* read and written */
    uint64_t kernel_launches;
    /* Which kernels ran it: "fused", "general", "both" in a loop, or "" for a copy or the mock. */
    const char *tier;
    uint64_t reserved[3];
} gpuc_step;

/* None without GPUC_PROFILE. */
const gpuc_step *gpuc_job_steps(const gpuc_job *job, size_t *n_steps);

/* An unfinished request of any connection to the space. */
typedef struct gpuc_request_info {
    uint64_t id;
    uint32_t uid, pid; /* of the process that made the connection */
    uint64_t age_ns;
    const char *kind; /* such as "run", "upload" or "save" */
    const char *text; /* the start of its pipeline, or a name; "" unless you may cancel it */
    /* "host" while the daemon works on it; else "device", "compiler", "name" or "request" */
    const char *waits_for;
    const char *name; /* that it waits for; else "" */
    uint64_t blocker; /* the id of the request that has that name, or is ahead of it; else 0 */
    uint64_t reserved[4];
} gpuc_request_info;

/* Oldest first. Free the list with gpuc_list_free. Like any call, these two follow the connection's
 * earlier requests, so use a second connection to reach your own. */
gpuc_status gpuc_request_list(gpuc_connection *conn, gpuc_request_info **requests,
                              size_t *n_requests, gpuc_error *err);
/* On success that request will fail and change no name. GPUC_E_NOT_FOUND if it is too late, and
 * GPUC_E_PERMISSION if it is another user's, unless you are root or the daemon's user. */
gpuc_status gpuc_request_cancel(gpuc_connection *conn, uint64_t id, gpuc_error *err);

/* ---- Users' kernels ---- */

typedef struct gpuc_kernel_options {
    size_t size;
    const char *const *defines; /* "NAME=VALUE" or "NAME" */
    size_t n_defines;
} gpuc_kernel_options;

/* Builds OpenCL C and names each of its kernels after itself. `kernels` and `n_kernels` may be
 * NULL; otherwise they get the kernels' descriptions, to be freed with gpuc_list_free. */
gpuc_status gpuc_kernel_register(gpuc_connection *conn, const char *source,
                                 const gpuc_kernel_options *options, gpuc_value **kernels,
                                 size_t *n_kernels, gpuc_error *err);

/* ---- Devices and counters ---- */

enum {
    GPUC_LACKS_F64 = 1,
    GPUC_LACKS_INT64_ATOMICS = 2,
    GPUC_LACKS_SUBNORMALS = 4,      /* subnormal f32 values become zero */
    GPUC_LACKS_CORRECT_ROUNDING = 8 /* f32 division and square root may differ in the last bits */
};

typedef struct gpuc_device {
    const char *name;  /* "gpu0" */
    const char *kind;  /* "gpu", "cpu" or "mock" */
    const char *model; /* "NVIDIA H200" */
    const char *driver;
    uint64_t memory_bytes;
    uint64_t limit_bytes; /* how much of it the daemon may use */
    uint64_t resident_bytes;
    uint64_t compute_units;
    uint64_t lacks; /* GPUC_LACKS_* */
    uint64_t reserved[3];
} gpuc_device;

/* The first is the daemon's choice for new arrays. Free the list with gpuc_list_free. */
gpuc_status gpuc_device_list(gpuc_connection *conn, gpuc_device **devices, size_t *n_devices,
                             gpuc_error *err);

typedef struct gpuc_rejected_device {
    const char *model;
    const char *driver;
    const char *reason; /* for people */
    uint64_t reserved[4];
} gpuc_rejected_device;

/* The devices that the daemon found and does not use, because they do not open or fail its
 * self-test. Free the list with gpuc_list_free. */
gpuc_status gpuc_rejected_device_list(gpuc_connection *conn, gpuc_rejected_device **devices,
                                      size_t *n_devices, gpuc_error *err);

typedef struct gpuc_counter {
    const char *name; /* such as "bytes_uploaded"; later daemons may have more */
    uint64_t value;
} gpuc_counter;

/* The counters of the whole space, once this connection's earlier requests have ended. Free the
 * list with gpuc_list_free. */
gpuc_status gpuc_counter_list(gpuc_connection *conn, gpuc_counter **counters, size_t *n_counters,
                              gpuc_error *err);

/* Both counts are 0 until the daemon has listed the programs. */
typedef struct gpuc_warm_progress {
    uint64_t n_built, n_programs;
    bool is_done;
    uint64_t reserved[4];
} gpuc_warm_progress;

/* Has the daemon build the general kernels, which run a new pipeline while its own are compiled,
 * and tells at once how far that has come: call it until `is_done`. A NULL `device` means the
 * connection's, or if it has none, all of the default device's kind. */
gpuc_status gpuc_warm(gpuc_connection *conn, const char *device, gpuc_warm_progress *progress,
                      gpuc_error *err);

/* ---- Tuning ---- */

/* A value that fits kernels to a device. It changes speed, and the order of a float sum, but no
 * other result. Which settings there are differs between releases. */
typedef struct gpuc_setting {
    const char *name;
    int64_t value;
    /* "default", "vendor", "model", "inherited", "tuned", "environment" or "limit" */
    const char *source;
    int64_t lowest, highest;
    bool powers_of_two; /* within that range it takes only those, and 0 */
    uint64_t reserved[4];
} gpuc_setting;

typedef struct gpuc_tuning {
    const char *device;
    const gpuc_setting *settings;
    size_t n_settings;
    const char *problem; /* why a file of tuned values was ignored; else "" */
    uint64_t reserved[4];
} gpuc_tuning;

/* The values in force on `device`, or with NULL on the connection's. Free them with
 * gpuc_list_free. */
gpuc_status gpuc_tuning_get(gpuc_connection *conn, const char *device, gpuc_tuning **tuning,
                            gpuc_error *err);

enum {
    GPUC_TUNING_RESET = 1, /* first drop all that the space has set */
    GPUC_TUNING_SAVE = 2   /* then make all that it has set outlive the daemon */
};

/* Sets all of the values or none, for every client of the space and every device of that model.
 * Reads only their `name` and `value`. Nothing checks that kernels work with them, so try them in a
 * space of their own first. Needs the right to build kernels. */
gpuc_status gpuc_tuning_set(gpuc_connection *conn, const char *device, const gpuc_setting *settings,
                            size_t n_settings, uint64_t flags, gpuc_error *err);

#ifdef __cplusplus
}
#endif

#endif
