/* The names and sizes of the public enums' members, and the proof that their numbers are the
 * wire's. */
#include <assert.h>
#include <string.h>

#include "gpuc.h"
#include "proto/codes.h"
#include "proto/gpuc.pb-c.h"

#define SAME(ours, wires) static_assert((int)(ours) == (int)(wires), #ours " differs on the wire")

SAME(GPUC_MAX_RANK, MAX_RANK);
SAME(GPUC_LACKS_F64, GPUC__DEVICE__LACK__F64);
SAME(GPUC_LACKS_INT64_ATOMICS, GPUC__DEVICE__LACK__INT64_ATOMICS);
SAME(GPUC_LACKS_SUBNORMALS, GPUC__DEVICE__LACK__SUBNORMALS);
SAME(GPUC_LACKS_CORRECT_ROUNDING, GPUC__DEVICE__LACK__CORRECT_ROUNDING);
SAME(GPUC_OK, OK);
SAME(GPUC_E_INVALID, E_INVALID);
SAME(GPUC_E_SYNTAX, E_SYNTAX);
SAME(GPUC_E_TYPE, E_TYPE);
SAME(GPUC_E_SHAPE, E_SHAPE);
SAME(GPUC_E_RANGE, E_RANGE);
SAME(GPUC_E_VALUE, E_VALUE);
SAME(GPUC_E_NOT_FOUND, E_NOT_FOUND);
SAME(GPUC_E_HANDLE, E_HANDLE);
SAME(GPUC_E_MEMORY, E_MEMORY);
SAME(GPUC_E_LIMIT, E_LIMIT);
SAME(GPUC_E_COMPILE, E_COMPILE);
SAME(GPUC_E_DEVICE, E_DEVICE);
SAME(GPUC_E_DEVICE_LOST, E_DEVICE_LOST);
SAME(GPUC_E_UNSUPPORTED, E_UNSUPPORTED);
SAME(GPUC_E_PROTOCOL, E_PROTOCOL);
SAME(GPUC_E_NO_DAEMON, E_NO_DAEMON);
SAME(GPUC_E_TIMEOUT, E_TIMEOUT);
SAME(GPUC_E_CANCELLED, E_CANCELLED);
SAME(GPUC_E_PERMISSION, E_PERMISSION);
SAME(GPUC_E_IO, E_IO);
SAME(GPUC_E_INTERNAL, E_INTERNAL);
SAME(GPUC_E_ABORTED, E_ABORTED);
SAME(GPUC_E_DEADLINE, E_DEADLINE);
SAME(GPUC_BOOL, TYPE_BOOL);
SAME(GPUC_I8, TYPE_I8);
SAME(GPUC_I16, TYPE_I16);
SAME(GPUC_I32, TYPE_I32);
SAME(GPUC_I64, TYPE_I64);
SAME(GPUC_U8, TYPE_U8);
SAME(GPUC_U16, TYPE_U16);
SAME(GPUC_U32, TYPE_U32);
SAME(GPUC_U64, TYPE_U64);
SAME(GPUC_F16, TYPE_F16);
SAME(GPUC_BF16, TYPE_BF16);
SAME(GPUC_F32, TYPE_F32);
SAME(GPUC_F64, TYPE_F64);
SAME(GPUC_DATE, TYPE_DATE);
SAME(GPUC_TIMESTAMP, TYPE_TIMESTAMP);
SAME(GPUC_STR, TYPE_STR);
SAME(GPUC_DECIMAL, TYPE_DECIMAL);
SAME(GPUC_DURATION, TYPE_DURATION);
SAME(GPUC_TIME, TYPE_TIME);
SAME(GPUC_TIME + 1, TYPE_COUNT);
SAME(GPUC_ARRAY, GPUC__VALUE__KIND__ARRAY);
SAME(GPUC_TABLE, GPUC__VALUE__KIND__TABLE);
SAME(GPUC_PIPELINE, GPUC__VALUE__KIND__PIPELINE);
SAME(GPUC_MODEL, GPUC__VALUE__KIND__MODEL);
SAME(GPUC_KERNEL, GPUC__VALUE__KIND__KERNEL);

const char *gpuc_status_name(gpuc_status status)
{
    static const char *const names[] = {
        [GPUC_OK] = "ok",
        [GPUC_E_INVALID] = "invalid",
        [GPUC_E_SYNTAX] = "syntax",
        [GPUC_E_TYPE] = "type",
        [GPUC_E_SHAPE] = "shape",
        [GPUC_E_RANGE] = "range",
        [GPUC_E_VALUE] = "value",
        [GPUC_E_NOT_FOUND] = "not_found",
        [GPUC_E_HANDLE] = "handle",
        [GPUC_E_MEMORY] = "memory",
        [GPUC_E_LIMIT] = "limit",
        [GPUC_E_COMPILE] = "compile",
        [GPUC_E_DEVICE] = "device",
        [GPUC_E_DEVICE_LOST] = "device_lost",
        [GPUC_E_UNSUPPORTED] = "unsupported",
        [GPUC_E_PROTOCOL] = "protocol",
        [GPUC_E_NO_DAEMON] = "no_daemon",
        [GPUC_E_TIMEOUT] = "timeout",
        [GPUC_E_CANCELLED] = "cancelled",
        [GPUC_E_PERMISSION] = "permission",
        [GPUC_E_IO] = "io",
        [GPUC_E_INTERNAL] = "internal",
        [GPUC_E_ABORTED] = "aborted",
        [GPUC_E_DEADLINE] = "deadline",
    };
    return (size_t)status < sizeof(names) / sizeof(names[0]) ? names[status] : "unknown";
}

const char *gpuc_type_name(gpuc_type type)
{
    return type_name((enum type)type);
}

gpuc_type gpuc_type_from_name(const char *name)
{
    return name ? (gpuc_type)type_from_name(name) : GPUC_TYPE_NONE;
}

size_t gpuc_type_size(gpuc_type type)
{
    return type_size((enum type)type);
}

gpuc_type_label gpuc_array_type(const gpuc_array *array)
{
    struct dtype dtype = {(enum type)array->type, array->precision, array->scale};
    gpuc_type_label label;
    memcpy(label.text, dtype_name(dtype).text, sizeof(label.text));
    return label;
}

bool gpuc_array_set_type(gpuc_array *array, const char *name)
{
    struct dtype dtype = dtype_from_name(name ? name : "");
    array->type = (gpuc_type)dtype.id;
    array->precision = dtype.precision;
    array->scale = dtype.scale;
    return dtype.id != TYPE_NONE;
}
