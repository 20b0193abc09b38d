/* Every released struct, field, constant and function. `reserved` fields are there to be taken. */
#include "layout.h"

#include <gpuc.h>
#include <gpuc_arrow.h>

// clang-format off
#define CONSTANT(name) {#name, name}
#define FIXED(type) {"the size of " #type, sizeof(type)}, {"the alignment of " #type, _Alignof(type)}
#define GROWING(type) {"the size of " #type, sizeof(type), .may_grow = true}
#define FIELD(type, field)                                       \
    {"the offset of " #type "." #field, offsetof(type, field)}, \
    {"the size of " #type "." #field, sizeof(((type *)0)->field)}
#define FUNCTION(name, ...) {"the type of " #name, __builtin_types_compatible_p(__typeof__(name), __VA_ARGS__)}

const struct fact LAYOUT[] = {
    CONSTANT(GPUC_MAX_RANK), CONSTANT(ARROW_FLAG_DICTIONARY_ORDERED), CONSTANT(ARROW_FLAG_NULLABLE),
    CONSTANT(ARROW_FLAG_MAP_KEYS_SORTED), FIXED(gpuc_handle),

    FIXED(gpuc_status), CONSTANT(GPUC_OK), CONSTANT(GPUC_E_INVALID), CONSTANT(GPUC_E_SYNTAX),
    CONSTANT(GPUC_E_TYPE), CONSTANT(GPUC_E_SHAPE), CONSTANT(GPUC_E_RANGE), CONSTANT(GPUC_E_VALUE),
    CONSTANT(GPUC_E_NOT_FOUND), CONSTANT(GPUC_E_HANDLE), CONSTANT(GPUC_E_MEMORY),
    CONSTANT(GPUC_E_LIMIT), CONSTANT(GPUC_E_COMPILE), CONSTANT(GPUC_E_DEVICE),
    CONSTANT(GPUC_E_DEVICE_LOST), CONSTANT(GPUC_E_UNSUPPORTED), CONSTANT(GPUC_E_PROTOCOL),
    CONSTANT(GPUC_E_NO_DAEMON), CONSTANT(GPUC_E_TIMEOUT), CONSTANT(GPUC_E_CANCELLED),
    CONSTANT(GPUC_E_PERMISSION), CONSTANT(GPUC_E_IO), CONSTANT(GPUC_E_INTERNAL),

    CONSTANT(GPUC_NO_START),

    FIXED(gpuc_type), CONSTANT(GPUC_TYPE_NONE), CONSTANT(GPUC_BOOL), CONSTANT(GPUC_I8),
    CONSTANT(GPUC_I16), CONSTANT(GPUC_I32), CONSTANT(GPUC_I64), CONSTANT(GPUC_U8),
    CONSTANT(GPUC_U16), CONSTANT(GPUC_U32), CONSTANT(GPUC_U64), CONSTANT(GPUC_F16),
    CONSTANT(GPUC_BF16), CONSTANT(GPUC_F32), CONSTANT(GPUC_F64), CONSTANT(GPUC_DATE),
    CONSTANT(GPUC_TIMESTAMP), CONSTANT(GPUC_STR),

    FIXED(gpuc_kind), CONSTANT(GPUC_ARRAY), CONSTANT(GPUC_TABLE), CONSTANT(GPUC_PIPELINE),
    CONSTANT(GPUC_KERNEL), CONSTANT(GPUC_UNREADABLE),

    FIXED(gpuc_saved), CONSTANT(GPUC_UNSAVED), CONSTANT(GPUC_SAVED), CONSTANT(GPUC_CHANGED),
    CONSTANT(GPUC_DAMAGED),

    FIXED(gpuc_arg_kind), CONSTANT(GPUC_ARG_HANDLE), CONSTANT(GPUC_ARG_INT),
    CONSTANT(GPUC_ARG_UINT), CONSTANT(GPUC_ARG_FLOAT), CONSTANT(GPUC_ARG_BOOL),
    CONSTANT(GPUC_ARG_STRING), CONSTANT(GPUC_ARG_NULL), CONSTANT(GPUC_ARG_INTS),

    CONSTANT(GPUC_FETCH), CONSTANT(GPUC_CHECK), CONSTANT(GPUC_EXPLAIN), CONSTANT(GPUC_PROFILE),

    CONSTANT(GPUC_TUNING_RESET), CONSTANT(GPUC_TUNING_SAVE),

    CONSTANT(GPUC_ARROW_DECIMALS_AS_F64), CONSTANT(GPUC_ARROW_KEEP_DICTIONARIES),

    FIXED(gpuc_error), FIELD(gpuc_error, status), FIELD(gpuc_error, message),

    GROWING(gpuc_connect_options), FIELD(gpuc_connect_options, size),
    FIELD(gpuc_connect_options, socket_path), FIELD(gpuc_connect_options, space),
    FIELD(gpuc_connect_options, device), FIELD(gpuc_connect_options, flags),

    FIXED(gpuc_dictionary), FIELD(gpuc_dictionary, count), FIELD(gpuc_dictionary, offsets),
    FIELD(gpuc_dictionary, bytes),

    FIXED(gpuc_array), FIELD(gpuc_array, name), FIELD(gpuc_array, type), FIELD(gpuc_array, rank),
    FIELD(gpuc_array, shape), FIELD(gpuc_array, data), FIELD(gpuc_array, validity),
    FIELD(gpuc_array, validity_offset), FIELD(gpuc_array, dictionary), FIELD(gpuc_array, nullable),

    FIXED(gpuc_value), FIELD(gpuc_value, kind), FIELD(gpuc_value, n_arrays),
    FIELD(gpuc_value, arrays), FIELD(gpuc_value, name), FIELD(gpuc_value, device),
    FIELD(gpuc_value, signature), FIELD(gpuc_value, size_bytes), FIELD(gpuc_value, release),
    FIELD(gpuc_value, saved),

    GROWING(gpuc_transfer_options), FIELD(gpuc_transfer_options, size),
    FIELD(gpuc_transfer_options, progress), FIELD(gpuc_transfer_options, progress_context),
    FIELD(gpuc_transfer_options, device), FIELD(gpuc_transfer_options, first_row),
    FIELD(gpuc_transfer_options, n_rows), FIELD(gpuc_transfer_options, into),
    FIELD(gpuc_transfer_options, into_bytes),

    FIXED(gpuc_arg), FIELD(gpuc_arg, name), FIELD(gpuc_arg, kind), FIELD(gpuc_arg, as),
    FIELD(gpuc_arg, as.handle), FIELD(gpuc_arg, as.integer), FIELD(gpuc_arg, as.unsigned_integer),
    FIELD(gpuc_arg, as.real), FIELD(gpuc_arg, as.boolean), FIELD(gpuc_arg, as.string),
    FIELD(gpuc_arg, as.integers.items), FIELD(gpuc_arg, as.integers.count),

    GROWING(gpuc_request), FIELD(gpuc_request, size), FIELD(gpuc_request, function),
    FIELD(gpuc_request, text), FIELD(gpuc_request, handle), FIELD(gpuc_request, args),
    FIELD(gpuc_request, n_args), FIELD(gpuc_request, flags), FIELD(gpuc_request, device),

    FIXED(gpuc_step), FIELD(gpuc_step, description), FIELD(gpuc_step, device),
    FIELD(gpuc_step, start_ns), FIELD(gpuc_step, duration_ns), FIELD(gpuc_step, bytes),
    FIELD(gpuc_step, kernel_launches),

    GROWING(gpuc_kernel_options), FIELD(gpuc_kernel_options, size),
    FIELD(gpuc_kernel_options, defines), FIELD(gpuc_kernel_options, n_defines),

    FIXED(gpuc_device), FIELD(gpuc_device, name), FIELD(gpuc_device, kind),
    FIELD(gpuc_device, model), FIELD(gpuc_device, driver), FIELD(gpuc_device, memory_bytes),
    FIELD(gpuc_device, limit_bytes), FIELD(gpuc_device, resident_bytes),
    FIELD(gpuc_device, compute_units),

    FIXED(gpuc_counter), FIELD(gpuc_counter, name), FIELD(gpuc_counter, value),

    FIXED(gpuc_setting), FIELD(gpuc_setting, name), FIELD(gpuc_setting, value),
    FIELD(gpuc_setting, source), FIELD(gpuc_setting, lowest), FIELD(gpuc_setting, highest),
    FIELD(gpuc_setting, powers_of_two),

    FIXED(gpuc_tuning), FIELD(gpuc_tuning, device), FIELD(gpuc_tuning, settings),
    FIELD(gpuc_tuning, n_settings), FIELD(gpuc_tuning, problem),

    FIXED(struct ArrowSchema), FIELD(struct ArrowSchema, format), FIELD(struct ArrowSchema, name),
    FIELD(struct ArrowSchema, metadata), FIELD(struct ArrowSchema, flags),
    FIELD(struct ArrowSchema, n_children), FIELD(struct ArrowSchema, children),
    FIELD(struct ArrowSchema, dictionary), FIELD(struct ArrowSchema, release),
    FIELD(struct ArrowSchema, private_data),

    FIXED(struct ArrowArray), FIELD(struct ArrowArray, length),
    FIELD(struct ArrowArray, null_count), FIELD(struct ArrowArray, offset),
    FIELD(struct ArrowArray, n_buffers), FIELD(struct ArrowArray, n_children),
    FIELD(struct ArrowArray, buffers), FIELD(struct ArrowArray, children),
    FIELD(struct ArrowArray, dictionary), FIELD(struct ArrowArray, release),
    FIELD(struct ArrowArray, private_data),

    FIXED(struct ArrowArrayStream), FIELD(struct ArrowArrayStream, get_schema),
    FIELD(struct ArrowArrayStream, get_next), FIELD(struct ArrowArrayStream, get_last_error),
    FIELD(struct ArrowArrayStream, release), FIELD(struct ArrowArrayStream, private_data),

    GROWING(gpuc_arrow_options), FIELD(gpuc_arrow_options, size), FIELD(gpuc_arrow_options, flags),
    FIELD(gpuc_arrow_options, columns), FIELD(gpuc_arrow_options, n_columns),

    FUNCTION(gpuc_version, const char *(void)),
    FUNCTION(gpuc_error_clear, void(gpuc_error *)),
    FUNCTION(gpuc_status_name, const char *(gpuc_status)),
    FUNCTION(gpuc_connect, gpuc_status(const gpuc_connect_options *, gpuc_connection **,
             gpuc_error *)),
    FUNCTION(gpuc_disconnect, void(gpuc_connection *)),
    FUNCTION(gpuc_socket_path, const char *(const gpuc_connection *)),
    FUNCTION(gpuc_sync, gpuc_status(gpuc_connection *, gpuc_error *)),
    FUNCTION(gpuc_stop, gpuc_status(gpuc_connection *, gpuc_error *)),
    FUNCTION(gpuc_type_name, const char *(gpuc_type)),
    FUNCTION(gpuc_type_from_name, gpuc_type(const char *)),
    FUNCTION(gpuc_type_size, size_t(gpuc_type)),
    FUNCTION(gpuc_array_count, int64_t(const gpuc_array *)),
    FUNCTION(gpuc_value_free, void(gpuc_value *)),
    FUNCTION(gpuc_release, gpuc_status(gpuc_connection *, gpuc_handle, gpuc_error *)),
    FUNCTION(gpuc_flush, gpuc_status(gpuc_connection *, gpuc_error *)),
    FUNCTION(gpuc_move, gpuc_status(gpuc_connection *, gpuc_handle, const char *, gpuc_handle *,
             gpuc_error *)),
    FUNCTION(gpuc_describe, gpuc_status(gpuc_connection *, gpuc_handle, gpuc_value **,
             gpuc_error *)),
    FUNCTION(gpuc_name_describe, gpuc_status(gpuc_connection *, const char *, gpuc_value **,
             gpuc_error *)),
    FUNCTION(gpuc_name_open, gpuc_status(gpuc_connection *, const char *, gpuc_handle *,
             gpuc_error *)),
    FUNCTION(gpuc_name_bind, gpuc_status(gpuc_connection *, const char *, gpuc_handle,
             gpuc_error *)),
    FUNCTION(gpuc_save, gpuc_status(gpuc_connection *, const char *const *, size_t, gpuc_error *)),
    FUNCTION(gpuc_name_remove, gpuc_status(gpuc_connection *, const char *const *, size_t,
             gpuc_error *)),
    FUNCTION(gpuc_name_list, gpuc_status(gpuc_connection *, gpuc_value **, size_t *, gpuc_error *)),
    FUNCTION(gpuc_function_list, gpuc_status(gpuc_connection *, gpuc_value **, size_t *,
             gpuc_error *)),
    FUNCTION(gpuc_list_free, void(void *)),
    FUNCTION(gpuc_upload, gpuc_status(gpuc_connection *, const gpuc_value *,
             const gpuc_transfer_options *, gpuc_handle *, gpuc_error *)),
    FUNCTION(gpuc_put, gpuc_status(gpuc_connection *, const char *, const gpuc_value *,
             const gpuc_transfer_options *, gpuc_error *)),
    FUNCTION(gpuc_download, gpuc_status(gpuc_connection *, gpuc_handle,
             const gpuc_transfer_options *, gpuc_value **, gpuc_error *)),
    FUNCTION(gpuc_get, gpuc_status(gpuc_connection *, const char *, const gpuc_transfer_options *,
             gpuc_value **, gpuc_error *)),
    FUNCTION(gpuc_buffer_new, gpuc_status(gpuc_connection *, size_t, void **, gpuc_error *)),
    FUNCTION(gpuc_buffer_free, void(gpuc_connection *, void *)),
    FUNCTION(gpuc_arg_handle, gpuc_arg(const char *, gpuc_handle)),
    FUNCTION(gpuc_arg_int, gpuc_arg(const char *, int64_t)),
    FUNCTION(gpuc_arg_uint, gpuc_arg(const char *, uint64_t)),
    FUNCTION(gpuc_arg_float, gpuc_arg(const char *, double)),
    FUNCTION(gpuc_arg_bool, gpuc_arg(const char *, bool)),
    FUNCTION(gpuc_arg_string, gpuc_arg(const char *, const char *)),
    FUNCTION(gpuc_arg_null, gpuc_arg(const char *)),
    FUNCTION(gpuc_arg_ints, gpuc_arg(const char *, const int64_t *, size_t)),
    FUNCTION(gpuc_prepare, gpuc_status(gpuc_connection *, const char *, gpuc_handle *,
             gpuc_error *)),
    FUNCTION(gpuc_queue, gpuc_status(gpuc_connection *, const gpuc_request *, gpuc_handle *,
             size_t, gpuc_error *)),
    FUNCTION(gpuc_submit, gpuc_status(gpuc_connection *, const gpuc_request *, gpuc_job **,
             gpuc_error *)),
    FUNCTION(gpuc_run, gpuc_status(gpuc_connection *, const gpuc_request *, gpuc_job **,
             gpuc_error *)),
    FUNCTION(gpuc_job_wait, gpuc_status(gpuc_job *, int, gpuc_error *)),
    FUNCTION(gpuc_job_done, bool(const gpuc_job *)),
    FUNCTION(gpuc_job_free, void(gpuc_job *)),
    FUNCTION(gpuc_descriptor, int(const gpuc_connection *)),
    FUNCTION(gpuc_job_count, size_t(const gpuc_job *)),
    FUNCTION(gpuc_job_describe, const gpuc_value *(const gpuc_job *, size_t)),
    FUNCTION(gpuc_job_download, gpuc_status(gpuc_job *, size_t, const gpuc_transfer_options *,
             gpuc_value **, gpuc_error *)),
    FUNCTION(gpuc_job_take, gpuc_handle(gpuc_job *, size_t)),
    FUNCTION(gpuc_job_plan, const char *(const gpuc_job *)),
    FUNCTION(gpuc_job_steps, const gpuc_step *(const gpuc_job *, size_t *)),
    FUNCTION(gpuc_kernel_register, gpuc_status(gpuc_connection *, const char *,
             const gpuc_kernel_options *, gpuc_value **, size_t *, gpuc_error *)),
    FUNCTION(gpuc_device_list, gpuc_status(gpuc_connection *, gpuc_device **, size_t *,
             gpuc_error *)),
    FUNCTION(gpuc_counter_list, gpuc_status(gpuc_connection *, gpuc_counter **, size_t *,
             gpuc_error *)),
    FUNCTION(gpuc_tuning_get, gpuc_status(gpuc_connection *, const char *, gpuc_tuning **,
             gpuc_error *)),
    FUNCTION(gpuc_tuning_set, gpuc_status(gpuc_connection *, const char *, const gpuc_setting *,
             size_t, uint64_t, gpuc_error *)),
    FUNCTION(gpuc_arrow_import, gpuc_status(struct ArrowSchema *, struct ArrowArray *,
             const gpuc_arrow_options *, gpuc_value **, gpuc_error *)),
    FUNCTION(gpuc_arrow_import_stream, gpuc_status(struct ArrowArrayStream *,
             const gpuc_arrow_options *, gpuc_value **, gpuc_error *)),
    FUNCTION(gpuc_arrow_export, gpuc_status(gpuc_value *, const gpuc_arrow_options *,
             struct ArrowSchema *, struct ArrowArray *, gpuc_error *)),
    FUNCTION(gpuc_arrow_export_stream, gpuc_status(gpuc_value *, const gpuc_arrow_options *,
             struct ArrowArrayStream *, gpuc_error *)),
    {0},
};
// clang-format on
